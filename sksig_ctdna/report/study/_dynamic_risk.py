"""The risk after each draw, beside that from the last value alone."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from ... import plot
from ..._core.types import Bools
from ..._core.words import decimal, percent, span
from ...cohort import is_after
from ...dynamic import DynamicRiskModel
from ...evaluation import LastValueRiskModel, compare, time_dependent_auc_scorer
from .._document import Figure, Flow, Locked, Section, Table
from .._methods import dynamic_risk_methods
from ._comparison import comparison_blocks, comparison_finding, comparison_methods
from ._study import Study
from ._validation import LEGEND, cross_validated, discrimination, validation_cells, validation_methods

_MODEL, _BASELINE = "dynamic model", "last value"


def dynamic_risk_section(study: Study, title: str) -> Section:
    """Fit the model, validate it and its baseline on the same folds, and show one patient."""
    X, y, cause, event_name = study.X, study.y, study.event_of_interest, study.event_name
    horizon = study.horizon or _default_horizon(study)
    study.progress(f"{title}: fitting, and validating in {study.folds} folds")
    baseline = LastValueRiskModel(horizon, event_of_interest=cause)
    models = {_MODEL: DynamicRiskModel(horizon, event_of_interest=cause), _BASELINE: baseline}
    model = clone(models[_MODEL]).fit(X, y)
    validations = {name: cross_validated(study, each, X, y) for name, each in models.items()}
    study.progress(f"{title}: comparing with the last value")
    options = {"scoring": {"AUC": time_dependent_auc_scorer()}, "n_repeats": study.repeats, **study.cross_validation}
    comparison = compare(models, X, y, reference=_BASELINE, **options)

    own, within = validations[_MODEL], f"{event_name} within {span(horizon, study.draws.time_unit)}"
    summary = own.summary
    findings = [
        f"For {within} of a draw, the cross-validated {discrimination(own)}.",
        f"The model expected a risk of {percent(summary.loc['expected risk', 'estimate'])} on average, and "
        f"{percent(summary.loc['observed risk', 'estimate'])} was observed; the calibration slope was "
        f"{decimal(summary.loc['calibration slope', 'estimate'])}.",
        comparison_finding(comparison, _MODEL, "a model of the last value"),
    ]
    caption = (
        f"Cross-validated prediction of {within}, after {len(own.predictions):,} draws of {own.n_patients:,} patients "
        f"({own.n_events:,} with the event in that time), {LEGEND}"
    )
    figures: list[tuple[str, Any, str]] = [
        ("calibration", plot.CalibrationDisplay, f"Observed against predicted risk of {within}, in held-out patients."),
        ("net_benefit", plot.NetBenefitDisplay, "The net benefit of acting on each risk that reaches a threshold."),
    ]
    blocks: list[str | Table | Figure] = [
        Table(caption, validation_cells(validations)),
        *comparison_blocks(comparison, "dynamic_forest"),
        *(Figure(name, text, partial(display.from_validation, own)) for name, display, text in figures),
        _example(study, model),
        "The model, fitted to all patients, is locked in dynamic_risk.json.",
    ]
    methods = (
        f"{dynamic_risk_methods(model, event_name)} "
        f"{'' if study.horizon else 'The horizon was the rounded median time from a draw to the event. '}"
        "The baseline was fitted in the same way to the logarithm of the last value, the time and any covariates. "
        f"Each draw from time zero until the event or censoring was scored, except {own.n_left_out:,} whose horizon "
        f"ended after the cohort's follow-up. {validation_methods(study)} Net benefit came from decision curve "
        f"analysis (Vickers and Elkin, 2006). {comparison_methods(study)}"
    )
    files = {
        "dynamic_validation.csv": pd.concat(
            {name: each.summary for name, each in validations.items()}, names=["model"]
        ),
        "dynamic_comparison.csv": comparison.summary,
        "held_out_risks.csv": own.predictions,
        "calibration.csv": own.calibration,
        "net_benefit.csv": own.net_benefit,
        "dynamic_risk.json": Locked(model, {"event": event_name}),
    }
    flow = Flow(title, len(X), {"with no draw that could be scored": len(X) - own.n_patients})
    return Section(title, findings, flow, blocks, methods, files)


def _before_an_event(study: Study) -> Bools:
    """Return which draws came between time zero and an event of interest."""
    draws, ends = study.draws, study.y[study.draws.owners]
    is_case: Bools = ends["event"] == study.event_of_interest
    return is_case & (draws.times >= 0) & is_after(ends["duration"], draws.times)


def _default_horizon(study: Study) -> float:
    """Return the median time from a draw to the event, to two digits."""
    if not (rows := _before_an_event(study)).any():
        raise ValueError(f"No patient has a draw between time zero and {study.event_name}.")
    return float(f"{np.median((study.y['duration'][study.draws.owners] - study.draws.times)[rows]):.2g}")


def _example(study: Study, model: DynamicRiskModel) -> Figure:
    """Show the patient with the most draws before the event: a choice that does not look at their risks."""
    X, y, row = study.X, study.y, int(study.draws.sum_by_patient(_before_an_event(study)).argmax())
    others = np.arange(len(X)) != row
    draw = partial(
        plot.DynamicRiskDisplay.from_estimator, clone(model).fit(X[others], y[others]), X[~others], y[~others]
    )
    caption = (
        f"The patient with the most draws before {study.event_name}: their {study.draws.markers[0]}, above their risk "
        "after each draw from a model that was fitted without them."
    )
    return Figure("patient_risk", caption, partial(draw, event_name=study.event_name))
