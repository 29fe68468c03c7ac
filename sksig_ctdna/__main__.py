"""The worked study: screen a simulated ctDNA cohort, then find risk groups in the real pbcseq cohort."""

import argparse
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline

import sksig_ctdna as sg

_LANDMARK_DAY = 730
_DEATH = 2

#: By file name: tables, text, and functions that draw a Display.
Results = dict[str, pd.DataFrame | str | Callable[[], Any]]


def screen() -> Results:
    """Test simulated patients for a rise, and compare the detector with simple rules."""
    print("1. Screening a simulated ctDNA cohort\n")
    X, y = sg.datasets.make_ctdna(
        1000, n_draws=(4, 8), spacing=(90, 270), cv=0.2, depth_sd=0.4, lesion_size=20_000_000, random_state=0
    )
    detector = sg.SkellamNullDetector().fit(X)
    calls = detector.test(X)
    print(f"Fitted without labels: the {detector.null_} law, at alpha = {detector.alpha}.\n")
    print(calls.filter(regex=r"^[^S]").head().to_string(float_format="{:.3g}".format), end="\n\n")
    truth = pd.Series(y, X.index, name="truth").map({0: "benign", 1: "malignant"})
    print(pd.crosstab(truth, calls["call"]), end="\n\n")

    baselines = sg.evaluation.detection_baselines()
    estimators = {
        name: baselines[name] for name in ("last value", "slope", "empirical Bayes", "logistic on signatures")
    }
    scoring = {"sensitivity at 95% specificity": sg.evaluation.sensitivity_scorer()}
    comparison = sg.evaluation.compare(estimators | {"detector": detector}, X, y, scoring=scoring)
    print(comparison, end="\n\n")

    areas, rising = sg.LevyAreaTransformer(), calls["p(levy)"].idxmin()
    return {
        "calls": calls,
        "detection_comparison": comparison.summary,
        "trajectories": lambda: sg.plot.TrajectoryDisplay.from_estimator(detector, X),
        "levy_area": lambda: sg.plot.LevyAreaDisplay.from_estimator(areas.fit(X), X, patient=rising),
        "null_fit": lambda: sg.plot.NullFitDisplay.from_estimator(detector, X[y == 0], coefficient="12"),
        "detection_forest": lambda: sg.plot.ComparisonDisplay.from_comparison(comparison),
    }


def stratify() -> Results:
    """Turn two years of laboratory values into risk groups for death, with transplant competing."""
    print(f"2. Risk of death after day {_LANDMARK_DAY} in pbcseq (Mayo Clinic trial, from R's survival package)\n")
    X, y = sg.datasets.load_pbcseq()
    X, y = sg.landmark(X, y, _LANDMARK_DAY)
    signatures = sg.LogSignatureTransformer(basepoint=True)
    features = make_column_transformer((signatures, "labs"), remainder="passthrough", verbose_feature_names_out=False)
    model = make_pipeline(features, sg.PatternRiskGrouper(event_of_interest=_DEATH, random_state=0))
    grouper = model.set_output(transform="pandas").fit(X, y)[-1]
    print(grouper.summary(), end="\n\n")

    cox = partial(sg.evaluation.CauseSpecificModel, event_of_interest=_DEATH)
    estimators = {"Cox in 3 groups": cox(n_groups=3), "Cox": cox(), "signature rules": model}
    scoring = {"cross-validated concordance": sg.evaluation.concordance_scorer()}
    comparison = sg.evaluation.compare(estimators, X, y, scoring=scoring, n_repeats=1)
    print(comparison)
    return {
        "summary": grouper.summary(),
        "rules": grouper.descriptions_,
        "groups": grouper.groups_,
        "risk_comparison": comparison.summary,
        "incidence": lambda: sg.plot.CumulativeIncidenceDisplay.from_estimator(model, X, y),
        "risk_forest": lambda: sg.plot.ComparisonDisplay.from_comparison(comparison, differences=False),
    }


def save(results: Results, folder: Path) -> None:
    """Write tables as CSV, text as it is, and figures as PNG and PDF."""
    for name, result in results.items():
        if isinstance(result, str):
            (folder / f"{name}.txt").write_text(result + "\n", encoding="utf-8")
        elif isinstance(result, pd.DataFrame):
            result.to_csv(folder / f"{name}.csv", index=result.index.name is not None)
        else:
            figure = result().figure_
            for suffix in ("png", "pdf"):
                figure.savefig(folder / f"{name}.{suffix}", dpi=200)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the study."""
    parser = argparse.ArgumentParser(prog="python -m sksig_ctdna", description=__doc__)
    parser.add_argument("--out", type=Path, metavar="DIR", help="save the figures and tables in this folder")
    folder = parser.parse_args(arguments).out
    if folder is not None:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            parser.error(f"--out: {error}")
    results = screen() | stratify()
    if folder is not None:
        save(results, folder)
        print(f"\nSaved the figures and tables in {folder}.")


if __name__ == "__main__":
    main()
