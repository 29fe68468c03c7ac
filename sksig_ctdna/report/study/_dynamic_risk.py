"""The risk after each draw, beside that from the last value and that with no marker."""

from functools import partial

import numpy as np
from sklearn.base import clone

from ...cohort import is_after
from ...dynamic import DynamicRiskModel
from ...evaluation import LastValueRiskModel
from ...plot import DynamicRiskDisplay
from .._document import Figure, Flow, Section, Table
from .._equation import equation_blocks, equation_files
from .._methods import dynamic_risk_methods
from ._performance import NO_MARKER, Performance
from ._study import Study

_LAST_VALUE = "last value"


def dynamic_risk_section(study: Study, title: str) -> Section:
    """Fit the model, validate it and its baselines on the same folds, write it out, and show one patient."""
    X, y, cause, event_name = study.X, study.y, study.event_of_interest, study.event_name
    horizon = study.horizon_after_draw
    study.progress(f"{title}: fitting, and validating in {study.folds} folds beside its baselines")
    kinds = {"dynamic model": DynamicRiskModel, _LAST_VALUE: LastValueRiskModel}
    models = {name: kind(horizon, event_of_interest=cause) for name, kind in kinds.items()}
    model = DynamicRiskModel(horizon, event_of_interest=cause).fit(X, y)
    performance = Performance.cross_validated(study, models, X, y, horizon)

    own, within = performance.own, f"{event_name} within {study.clock.span(horizon)}"
    findings = performance.findings(
        f"For {within} of a draw, the cross-validated", {_LAST_VALUE: "a model of the last value"}
    )
    blocks: list[str | Table | Figure] = [
        performance.table(f"Cross-validated prediction of {within} of a draw"),
        *performance.calibration_figures(within),
        _example(study, model),
        "The model, fitted to all patients, is locked in dynamic_risk.json.",
        *equation_blocks(model),
    ]
    methods = (
        f"{dynamic_risk_methods(model, event_name, study.clock)} "
        f"{'' if study.horizon else 'The horizon was the median time from a draw to the event, rounded up. '}"
        "The model of the last value was fitted in the same way to its logarithm, the time and any covariates. "
        "Each draw from time zero until the event or censoring was scored, unless its horizon ended after the cohort's "
        f"follow-up. {performance.methods} Net benefit came from decision curve analysis (Vickers and Elkin, 2006)."
    )
    files = {
        "dynamic_validation.csv": performance.summaries,
        "dynamic_comparison.csv": performance.gains[NO_MARKER].summary,
        "held_out_risks.csv": study.clock.columns(own.predictions, "time"),
        "calibration.csv": own.calibration,
        "net_benefit.csv": own.net_benefit,
        "dynamic_risk.json": study.locked(model),
        **equation_files(model),
    }
    flow = Flow(title, len(X), {"with no draw that could be scored": len(X) - own.n_patients})
    return Section(title, findings, flow, blocks, methods, files, ["performance", "model"])


def _example(study: Study, model: DynamicRiskModel) -> Figure:
    """Show the patient with the most draws before the event: a choice that does not look at their risks."""
    X, y, draws = study.X, study.y, study.draws
    precedes_event = (
        study.is_case[draws.owners] & (draws.times >= 0) & is_after(y["duration"][draws.owners], draws.times)
    )
    others = np.arange(len(X)) != draws.sum_by_patient(precedes_event).argmax()
    caption = (
        f"The patient with the most draws before {study.event_name}: their {study.marker}, above their risk after "
        "each draw from a model that was fitted without them."
    )
    draw = partial(DynamicRiskDisplay.from_estimator, event_name=study.event_name, time_unit=study.clock.unit)
    fitted = clone(model).fit(X[others], y[others])
    return Figure("patient_risk", caption, partial(draw, fitted, X[~others], y[~others]))
