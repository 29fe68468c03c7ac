"""The worked study: screen a simulated ctDNA cohort, then run the parts of `study` on the real pbcseq cohort."""

from argparse import Namespace
from dataclasses import replace
from functools import partial

import pandas as pd

from .. import evaluation, plot
from ..datasets import load_pbcseq, make_ctdna
from ..detection import SkellamNullDetector
from ..report import Clock, Figure, Flow, Section, Table, detector_methods
from ..report.study import (
    Study,
    comparison_blocks,
    dynamic_risk_section,
    prognosis_section,
    scorecard_section,
    surveillance_section,
)
from ..signature import LevyAreaTransformer
from ._run import Run

_TWO_YEARS, _DEATH = 730, 2
# The usual upper limit of normal for total bilirubin, in mg/dL.
_NORMAL_BILIRUBIN = 1.2


def execute(options: Namespace, run: Run) -> None:
    """Run the study, and end by printing the surveillance table."""
    run.progress("Screening a simulated ctDNA cohort")
    sections = [_screening()]
    study = Study(*load_pbcseq(), _DEATH, "death", run.progress, Clock("days"), horizon=_TWO_YEARS, landmark=_TWO_YEARS)
    X, y = load_pbcseq("bili")
    bilirubin = replace(study, X=X, y=y, detected_above={"bili": _NORMAL_BILIRUBIN})
    sections += [
        prognosis_section(bilirubin, "Raised bilirubin and death in pbcseq"),
        scorecard_section(study, "Scorecard in pbcseq"),
        dynamic_risk_section(study, "Risk after each draw in pbcseq"),
        surveillance_section(bilirubin, "Surveillance by bilirubin in pbcseq"),
    ]
    title = "The worked study: simulated ctDNA, and the Mayo Clinic's pbcseq from R's survival package"
    run.finish(title, sections, tables=True)


def _screening() -> Section:
    """Test simulated patients for a rise, with no labels, and compare the detector with simple rules."""
    X, y = make_ctdna(
        1000, n_draws=(4, 8), spacing=(90, 270), cv=0.2, depth_sd=0.4, lesion_size=20_000_000, random_state=0
    )
    detector = SkellamNullDetector().fit(X)
    calls = detector.test(X)
    counts = pd.crosstab(pd.Series(y, X.index, name="Truth").map({0: "benign", 1: "malignant"}), calls["call"])
    baselines = evaluation.detection_baselines()
    estimators = {
        name: baselines[name] for name in ("last value", "slope", "empirical Bayes", "logistic on signatures")
    }
    scoring = {"sensitivity at 95% specificity": evaluation.sensitivity_scorer()}
    comparison = evaluation.compare(estimators | {"detector": SkellamNullDetector()}, X, y, scoring=scoring)

    flagged, sizes = counts["malignant"], counts.sum(axis=1)
    finding = (
        f"Fitted without labels, the detector flagged {flagged['malignant']} of {sizes['malignant']} malignant "
        f"patients and {flagged['benign']} of {sizes['benign']} benign ones."
    )
    rising = calls["p(levy)"].idxmin()
    blocks: list[Table | Figure] = [
        Table("The calls, against the truth.", counts.reset_index()),
        Figure(
            "trajectories", "Trajectories and their calls.", partial(plot.TrajectoryDisplay.from_estimator, detector, X)
        ),
        Figure(
            "levy_area",
            "The patient whose Lévy area is the most significant.",
            partial(plot.LevyAreaDisplay.from_estimator, LevyAreaTransformer().fit(X), X, patient=rising),
        ),
        Figure(
            "null_fit",
            "One coefficient in benign patients outside the calibration, beside its null distribution.",
            partial(plot.NullFitDisplay.from_estimator, detector, X[y == 0], coefficient="12"),
        ),
        *comparison_blocks(comparison, "detection_forest"),
    ]
    methods = (
        f"The ctDNA cohort was simulated by make_ctdna. {detector_methods(detector)} In the comparison, every "
        "method was fitted with labels, in 3 rounds of 5-fold cross-validation, and intervals were corrected for the "
        "overlap of the training sets (Nadeau and Bengio, 2003)."
    )
    title, files = "Screening simulated ctDNA", {"calls.csv": calls, "detection_comparison.csv": comparison.summary}
    return Section(title, [finding], Flow(title, len(X), {}), blocks, methods, files)
