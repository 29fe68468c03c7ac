"""A locked model of risk, or a scorecard, in another cohort."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd
from sklearn.pipeline import Pipeline

from ..._core.messages import in_command_terms
from ..._core.words import interval, listed
from ...cohort import trajectory_columns
from ...evaluation import LastValueRiskModel, final_step, validate, without_marker
from .._card import card_blocks, groups_table
from .._document import Figure, Flow, Locked, Section, Table
from .._methods import dynamic_risk_methods, grouper_methods
from ..applied import Application
from ..study import NO_MARKER, GroupOutcomes, Performance, Study, validate_each

_MODEL, _LAST_VALUE = "locked model", "last value"
_RECALIBRATED = "recalibrated.json"


def risk_sections(application: Application, study: Study) -> Iterator[Section]:
    """Score the risk after each draw, beside a model of the last value that is fitted to this cohort."""
    X, y, title = application.X, study.y, "Risk after each draw"
    model, features = final_step(application.model, X)
    horizon = study.horizon or model.horizon_
    validations = _validations(application, study, X, y, horizon)
    with suppress(ValueError):  # too few events to fit it
        baseline = LastValueRiskModel(model.horizon_, event_of_interest=study.event_of_interest).fit(features, y)
        validations[_LAST_VALUE] = validate(
            baseline, features, y, cv="prefit", horizon=horizon, random_state=study.seed
        )
    performance = Performance(study, validations)
    own, within = performance.own, f"{study.event_name} within {study.clock.span(horizon)}"
    findings = performance.findings(
        f"For {within} of a draw, the", {_LAST_VALUE: "a model of the last value fitted to this cohort"}
    )
    blocks: list[Table | Figure] = [
        performance.table(f"Prediction of {within} of a draw"),
        *performance.calibration_figures(within),
    ]
    methods = f"{dynamic_risk_methods(model, study.event_name, study.clock)} {performance.methods}"
    files = _files(performance) | {"risks.csv": study.clock.columns(own.predictions.drop(columns="fold"), "time")}
    flow = Flow(title, len(X), {"with no draw that could be scored": len(X) - own.n_patients})
    yield Section(title, findings, flow, blocks, methods, files, ["performance"])
    yield _calibration(application, study, performance, X, y)


def groups_sections(application: Application, study: Study) -> Iterator[Section]:
    """Give this cohort's own table and curves of the card's groups."""
    X, y, flow, title = application.X, study.y, None, "Scorecard"
    if trajectory_columns(study.X):
        at_risk, y, flow = study.at_landmark(title)
        X = (
            pd.DataFrame(X)
            .loc[at_risk.index]
            .assign(**{label: at_risk[label] for label in trajectory_columns(at_risk)})
        )
        X = X if isinstance(application.X, pd.DataFrame) else X.iloc[:, 0]
    else:
        study = replace(study, landmark=0.0)
    grouper, features = final_step(application.model, X)
    horizon = study.horizon or grouper.horizon_
    performance = Performance(study, _validations(application, study, X, y, horizon))
    groups = pd.Series(grouper.predict(features), X.index, name="group")
    outcomes = GroupOutcomes(study, groups.map("group {}".format).astype("category").rename("Group"), y, horizon)
    table = grouper.group_table(horizon, new_cohort=(features, y))
    table = table.rename(columns=lambda name: name.removesuffix(f"_{horizon:.10g}"))
    since = study.clock.moment(study.landmark_time)
    within = f"{study.event_name} within {study.clock.span(horizon)} of {since}"

    findings = [outcomes.finding(), *performance.findings("The card's", {})]
    blocks: list[str | Table | Figure] = [
        *card_blocks(grouper),
        groups_table(table, "The groups in this cohort.", within),
        outcomes.incidence("incidence"),
        performance.table(f"Prediction of {within}"),
        *performance.calibration_figures(within),
    ]
    methods = f"The card was made in the training cohort as follows. {grouper_methods(grouper)} {performance.methods}"
    files = _files(performance) | {"groups.csv": table, "patients.csv": groups.to_frame()}
    yield Section(title, findings, flow, blocks, methods, files, ["performance", "model"])
    yield _calibration(application, study, performance, X, y)


def _validations(application: Application, study: Study, X: Any, y: Any, horizon: float) -> dict[str, Any]:
    models = {_MODEL: application.model}
    if trajectory_columns(study.X):
        models[NO_MARKER] = without_marker(application.model)
    return validate_each(models, X, y, cv="prefit", horizon=horizon, random_state=study.seed)


def _files(performance: Performance) -> dict[str, pd.DataFrame]:
    own = performance.own
    return {
        "validation.csv": performance.summaries,
        "calibration.csv": own.calibration,
        "net_benefit.csv": own.net_benefit,
    }


def _calibration(application: Application, study: Study, performance: Performance, X: Any, y: Any) -> Section:
    """Say whether the risks can be taken at face value and, if not, lock a recalibrated model."""
    title, summary = "Calibration", performance.own.summary.loc[["observed / expected", "calibration slope"]]
    sizes = listed(f"{name} was {interval(row, name='95% CI')}" for name, row in summary.iterrows())
    if not ((summary["lower"] > 1) | (summary["upper"] < 1)).any():
        return Section(title, [f"Neither measure is clearly away from 1: {sizes}."])
    findings = [f"The risks are miscalibrated in this cohort: {sizes}, where both should be 1."]
    model, features = final_step(application.model, X)
    try:
        updated = model.recalibrated(features, y)
    except ValueError as refusal:
        return Section(title, [*findings, f"The model could not be recalibrated. {in_command_terms(refusal)}"])
    if isinstance(application.model, Pipeline):
        updated = Pipeline([*application.model.steps[:-1], (application.model.steps[-1][0], updated)])
    protocol = application.protocol
    notes = {**protocol.notes, "recalibrated from": str(protocol.checksum)}
    findings.append(
        f"A model recalibrated to this cohort is locked in {_RECALIBRATED}, with a checksum of its own. These patients "
        "shaped it, so it needs validating in turn, on others."
    )
    methods = (
        "Recalibration kept the model's ranking of patients, and estimated the risks that go with it in this cohort."
    )
    files = {_RECALIBRATED: Locked(updated, replace(protocol, notes=notes, cohort=study.summary))}
    return Section(title, findings, methods=methods, files=files, covers=["updating"])
