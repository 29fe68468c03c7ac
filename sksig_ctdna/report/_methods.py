"""Sentences of methods, read off a fitted model so that they describe what it does."""

import pandas as pd

from .._core.words import count, listed
from ..detection import SkellamNullDetector
from ..dynamic import DynamicRiskModel
from ..evaluation import LastValueRiskModel
from ..patterns import PatternRiskGrouper
from ._clock import Clock

_CORRECTIONS = {
    "bh": "Benjamini and Hochberg's method",
    "by": "Benjamini and Yekutieli's method",
    "holm": "Holm's method",
    "bonferroni": "Bonferroni's method",
    "split": "tests on held-out patients",
    "preselected_bonferroni": "Bonferroni's method over the pre-selected descriptions, which does not hold alpha",
}


def detector_methods(detector: SkellamNullDetector) -> str:
    """Describe a fitted detector."""
    nulls = listed(f"the {null} null distribution for {marker}" for marker, null in detector.nulls_.items())
    text = (
        f"The detector tested the signature coefficients {listed(detector.coefficients)} of each patient's path "
        f"(Vaucher and Chrétien, 2025) against {nulls}"
    )
    if detector.null != "skellam" and len(detector.windows):
        text += f", and coefficient 12 also on the latest {listed(detector.windows)} draws"
    text += f". The tests were combined within the patient by {_CORRECTIONS[detector.correction]}. "
    if detector.n_references_:
        source = "patients without the event" if detector.labelled_ else "training patients with no rising trend"
        text += (
            f"The score was calibrated by its rank among those of {detector.n_references_:,} reference series from "
            f"{source} (Bates et al., 2023). "
        )
    else:
        text += "There were no reference series for a rise, so its false-alarm rate rests on the null distribution. "
    if share := detector.level_share_["monitor"]:
        text += f"A high level counted as well as a rise, and got {share:.0%} of the false-alarm rate in monitoring. "
    text += f"That rate was set at {100 * detector.alpha:g}% over a patient's whole follow-up."
    if detector.n_looks_:
        text += (
            f" Of it, {detector.planned_share_:.0%} went to {count(detector.n_looks_, 'planned draw')} after time "
            "zero, which shared one threshold, and the rest to any later ones."
        )
    return text


def beyond_plan(detector: SkellamNullDetector, results: pd.DataFrame) -> list[str]:
    """Say how many patients in the results of `monitor` or `test` had more draws than were planned, if any did."""
    sentence = (
        f"{count(results['beyond_plan'].sum(), 'patient')} had more than the {detector.n_looks_} draws that monitoring "
        "was planned for. At their later draws an alarm needs much more evidence, so an event is more easily missed."
    )
    return [sentence] if results["beyond_plan"].any() else []


def dynamic_risk_methods(model: DynamicRiskModel, event_name: str, clock: Clock) -> str:
    """Describe a fitted model of the risk after each draw."""
    features = [f"the {'last value' if isinstance(model, LastValueRiskModel) else 'level'} of {listed(model.markers_)}"]
    if model.history and not isinstance(model, LastValueRiskModel):
        features.append("the history so far (signature terms, and the first, previous, lowest and highest levels)")
    features += ["the time", *(covariate.name for covariate in model.covariates_)]
    hazards = "the event and for competing events" if model.has_competing_events_ else "the event (none competed)"
    return (
        f"The risk of {event_name} within {clock.span(model.horizon_)} of each draw came "
        "from a landmark supermodel (van Houwelingen, 2007; Nicolaie et al., 2013), fitted to "
        f"{count(model.n_draws_, 'draw')} that preceded the event or censoring. Its predictors were "
        f"{listed(features)}. A ridge Poisson regression for {hazards} gave hazards that were recalibrated by a "
        "spline and turned into a cumulative incidence."
    )


def grouper_methods(grouper: PatternRiskGrouper) -> str:
    """Describe a fitted grouper."""
    search = grouper.result_.search
    size = "any number of" if search.max_conditions is None else f"up to {search.max_conditions}"
    correction = _CORRECTIONS.get(search.correction) or (
        f"{search.n_permutations:,} permutations of the whole search (Westfall and Young, 1993)"
    )
    text = (
        f"In all, {count(search.n_descriptions, 'description')} of patients, each of {size} conditions (Korepanova and "
        f"Kuznetsov, 2017), were tested by Gray's score (Gray, 1988) at a level of {100 * search.alpha:g}%, corrected "
        f"by {correction}. "
    )
    if grouper.method is None and search.correction == "permutation":
        text += "A score test of all the variables together was judged with them. "
    if grouper.n_groups_ == 1:
        return f"{text}No groups were formed."
    if grouper.method is not None:
        return f"{text}The groups were formed by that paper's procedure, as set in the model's file."
    return (
        f"{text}A subdistribution hazards model (Fine and Gray, 1999) chose the variables and gave their bands whole "
        "points (Austin et al., 2016). Interactions were sought only if one test of them all was significant. "
        f"The total was cut into as many groups as differed, up to {grouper.n_groups}."
    )
