"""Risk groups at a landmark, beside those of a Cox model."""

import warnings
from functools import partial

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.pipeline import Pipeline, make_pipeline

from ..._core.words import count, interval, listed, moment, percent, span
from ...cohort import is_after, landmark
from ...evaluation import CauseSpecificModel, compare, concordance_scorer
from ...patterns import PatternRiskGrouper
from ...plot import CumulativeIncidenceDisplay
from ...signature import LogSignatureTransformer
from .._card import card_blocks
from .._document import Figure, Flow, Locked, Section, Table
from .._methods import grouper_methods
from ._comparison import comparison_blocks, comparison_finding, comparison_methods
from ._study import Study
from ._validation import LEGEND, cross_validated, discrimination, validation_cells, validation_methods

_MODEL = "scorecard"
# The default landmark is early, to keep patients at risk, but waits for nearly everyone's first result.
_SHARE_DRAWN = 0.9
# The usual rule asks ten events for one variable.
_FEWEST_EVENTS = 10
# What these terms come to for a path that starts from zero, on a clock scaled to one.
_TERMS = {
    "Levy area of time": "Here the Lévy area of time and a marker is half its last level, less its mean over time by "
    "the trapezoid rule. It is 0 for a single draw.",
    "time span": "The time span is 0 for a patient with a single draw, and otherwise 1.",
}


def scorecard_section(study: Study, title: str) -> Section:
    """Search for a scorecard in what was known at the landmark, and validate the whole search."""
    time = _default_landmark(study) if study.landmark is None else study.landmark
    study.progress(f"{title}: searching at {(when := moment(time, study.draws.time_unit))}")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Left out")  # the report counts them
        X, y = landmark(study.X, study.y, time)
    if (n_events := int(np.sum(y["event"] == study.event_of_interest))) < _FEWEST_EVENTS:
        raise ValueError(
            f"It needs {_FEWEST_EVENTS} patients with {study.event_name} after {when}, and has {n_events}."
        )
    n_at_risk = int(is_after(study.y["duration"], time).sum())
    left_out = {f"not followed beyond {when}": len(study.X) - n_at_risk, f"with no draw by {when}": n_at_risk - len(X)}
    flow, model = Flow(title, len(study.X), left_out), _pipeline(study).fit(X, y)
    grouper = model[-1]
    rule = f" (the {100 * _SHARE_DRAWN:g}th percentile of the first draws from time zero on)" * (study.landmark is None)
    methods = (
        f"Risk groups were sought at a landmark at {when}{rule}. The candidates were "
        f"{listed([*study.covariates, 'the depth-2 log-signature'])} of the path of {listed(study.draws.markers)} up "
        f"to then, which started from zero. {grouper_methods(grouper)}"
    )
    files = {"summary.txt": grouper.summary(), "rules.csv": grouper.descriptions_, "groups.csv": grouper.groups_}
    if grouper.n_groups_ == 1:
        finding = (
            f"What was known at {when} did not separate the {len(X):,} patients ({count(n_events, 'event')}) into "
            "groups beyond chance, so there is no scorecard."
        )
        return Section(title, [finding], flow, methods=methods, files=files)

    study.progress(f"{title}: repeating the search in {study.folds} folds")
    validation = cross_validated(study, model, X, y, grouper.horizon_)
    study.progress(f"{title}: comparing with Cox models")
    cox = partial(CauseSpecificModel, event_of_interest=study.event_of_interest)
    baseline = f"Cox in {grouper.n_groups} groups"
    estimators = {baseline: cox(n_groups=grouper.n_groups), "Cox": cox(), _MODEL: clone(model)}
    options = {"scoring": {"concordance": concordance_scorer()}, "n_repeats": study.repeats, **study.cross_validation}
    comparison = compare(estimators, X, y, **options)

    within = f"{study.event_name} within {span(grouper.horizon_, study.draws.time_unit)}"
    risks, variables = grouper.groups_["incidence"], grouper.scorecard()["variable"].unique()
    findings = [
        f"At {when}, points for {listed(f'“{name}”' for name in variables)} put {len(X):,} patients in "
        f"{grouper.n_groups_} groups.",
        f"The incidence of {within} from then was {percent(risks.iloc[0])} in the lowest and "
        f"{percent(risks.iloc[-1])} in the highest, which is optimistic because these patients defined the groups.",
        f"With the search repeated in each fold, the {discrimination(validation)}.",
        comparison_finding(comparison, _MODEL, f"a Cox model cut into {grouper.n_groups} groups"),
    ]
    blocks: list[str | Table | Figure] = [
        f"The card is locked in scorecard.json. It is for the draws up to {when}, in patients still event-free then.",
        *card_blocks(grouper, within),
        *(definition for term, definition in _TERMS.items() if any(term in name for name in variables)),
        Figure(
            "incidence",
            f"Cumulative incidence of {study.event_name} from {when}, by group, with pointwise 95% intervals.",
            partial(_incidence, study, model, when),
        ),
        Table(
            f"The groups of held-out patients, free of optimism: the incidence of {within} (95% CI). Each fold has a "
            "card of its own, and the number of groups can differ.",
            _held_out_cells(validation.groups),
            n_labels=0,
        ),
        Table(f"Cross-validated prediction of {within}, {LEGEND}", validation_cells({_MODEL: validation})),
        *comparison_blocks(comparison, "risk_forest"),
    ]
    methods += (
        f" Incidence is the Aalen-Johansen estimate (Aalen and Johansen, 1978). {validation_methods(study)} The "
        "baselines were ridge cause-specific Cox models of any covariates and of summaries of the same draws, whole "
        f"and cut at quantiles of risk. Concordance was weighted for censoring. {comparison_methods(study)}"
    )
    files |= {
        "scorecard.csv": grouper.scorecard(),
        "held_out_groups.csv": validation.groups,
        "scorecard_validation.csv": validation.summary,
        "risk_comparison.csv": comparison.summary,
        "scorecard.json": Locked(model, {"event": study.event_name, "landmark": time}),
    }
    return Section(title, findings, flow, blocks, methods, files)


def _pipeline(study: Study) -> Pipeline:
    signatures = LogSignatureTransformer(basepoint=True), study.series.name
    features = make_column_transformer(signatures, remainder="passthrough", verbose_feature_names_out=False)
    grouper = PatternRiskGrouper(event_of_interest=study.event_of_interest, random_state=study.seed)
    return make_pipeline(features, grouper).set_output(transform="pandas")


def _default_landmark(study: Study) -> float:
    draws = study.draws.keep_rows(study.draws.times >= 0)
    firsts = draws.times[draws.ranks == 0]
    return float(np.quantile(firsts, _SHARE_DRAWN, method="higher")) if len(firsts) else 0.0


def _incidence(study: Study, model: Pipeline, when: str) -> CumulativeIncidenceDisplay:
    display = CumulativeIncidenceDisplay.from_estimator(model, event_name=study.event_name)
    display.ax_.set_xlabel(f"Time since {when}" + " (days)" * (study.draws.time_unit == "days"))
    return display


def _held_out_cells(groups: pd.DataFrame) -> pd.DataFrame:
    cells = (
        groups[["patients", "events"]]
        .reset_index()
        .set_axis(["Groups on the card", "Group", "Patients", "Events by then"], axis=1)
    )
    return cells.assign(
        Incidence=[interval(row, percent) for row in groups[["incidence", "lower", "upper"]].to_numpy()]
    )
