"""Who would have been warned, how early, and at what cost in false alarms."""

import warnings
from functools import partial
from typing import Any

import pandas as pd

from ..._core.words import count, interval, number, percent
from ...cohort import before_event
from ...detection import SkellamNullDetector
from ...evaluation import cross_validated_alarms, summarise_alarms
from ...plot import SwimmerDisplay
from .._document import Figure, Flow, Locked, Section, Table
from .._methods import detector_methods
from ._study import Study

_SHARES = {"Sensitivity": "sensitivity", "Specificity": "specificity", "PPV": "ppv", "NPV": "npv"}
_REASONS = {"competing event": "with a competing event", "no draw in follow-up": "with no draw during follow-up"}


def surveillance_section(study: Study, title: str) -> Section:
    """Cross-validate monitoring by the detector and by the simple rules, and fit the detector to everyone."""
    study.progress(f"{title}: the detector and the simple rules, in {study.folds} folds")
    cause, detector = study.event_of_interest, SkellamNullDetector(alpha=study.alpha, random_state=study.seed)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Left out")  # the report counts them
        series, labels = before_event(study.series, study.y, event_of_interest=cause)
    if (fewest := min(labels.sum(), (1 - labels).sum())) < study.folds:
        kind = "with" if fewest == labels.sum() else "without"
        raise ValueError(
            f"It needs a patient {kind} {study.event_name} in each of the {study.folds} folds, and there are {fewest}."
        )
    y = study.y[study.X.index.get_indexer(series.index)]
    alarms = cross_validated_alarms(detector, series, y, event_of_interest=cause, **study.cross_validation)
    table, unit = summarise_alarms(alarms), study.draws.time_unit or "time units"
    detector.fit(series, labels)

    left_out = {_REASONS[reason]: patients for reason, patients in labels.attrs["left_out"].items()}
    options: dict[str, Any] = {
        "event_of_interest": cause,
        "event_name": study.event_name,
        "detected_above": study.detected_above,
    }
    blocks: list[str | Figure | Table] = [
        "The detector, fitted to all patients, is locked in detector.json. It is for draws from time zero on.",
        Figure(
            "swimmer",
            f"Each patient's follow-up, with the draws that were monitored and the first alarm of a detector that was "
            f"fitted to other patients. Patients with {study.event_name} come first.",
            partial(SwimmerDisplay.from_alarms, series, y, alarms["detector"], **options),
        ),
        Table(
            f"Surveillance for {study.event_name}, cross-validated, with 95% confidence intervals. PPV and NPV are the "
            "positive and negative predictive values, which depend on this cohort's share of events. Lead time runs "
            f"from the first alarm to the event, in {unit}: median (quartiles).",
            _cells(table),
        ),
    ]
    methods = (
        f"Surveillance used the draws from time zero until the event or the last contact. {detector_methods(detector)} "
        f"These settings describe the fit to all patients. Performance came from {study.folds}-fold cross-validation "
        "stratified by outcome, which repeated the whole fit. On the same folds it was compared with any positive draw "
        "and, calibrated to the same false-alarm rate, a threshold on the level and the parametric empirical Bayes "
        "rule (McIntosh and Urban, 2003). An alarm in a censored patient counted as false. Intervals are Wilson's "
        "(Wilson, 1927), and treat the fitted methods as fixed."
    )
    locked = Locked(detector, {"event": study.event_name, "start": 0})
    files = {"surveillance.csv": table, "alarms.csv": alarms, "detector.json": locked}
    findings = _findings(table, study.event_name, unit, study.alpha)
    return Section(title, findings, Flow(title, len(study.X), left_out), blocks, methods, files)


def _findings(table: pd.DataFrame, event_name: str, unit: str, alpha: float) -> list[str]:
    own, rules = table.loc["detector"], table.drop(index="detector")
    sensitivity = interval(own[["sensitivity", "sensitivity_lower", "sensitivity_upper"]], percent, "95% CI")
    lead = f", a median of {number(own['lead_time'])} {unit} ahead" if own["found"] else ""
    findings = [
        f"In cross-validation the detector raised an alarm before {event_name} in {own['found']:,.0f} of "
        f"{own['events']:,.0f} patients, a sensitivity of {sensitivity}{lead}.",
        f"It raised a false alarm in {own['false_alarms']:,.0f} of {own['event_free']:,.0f} patients without the event "
        f"({percent(1 - own['specificity'])}; the rate was set at {100 * alpha:g}%).",
    ]
    if own["event_free"] * alpha < 1:
        findings.append("So few patients without the event can neither set nor confirm that rate.")
    for kind in ("level threshold", "empirical Bayes", "any positive draw"):
        rows = rules[rules.index.str.startswith(kind)]
        best = (rows["sensitivity"] + rows["specificity"]).idxmax()
        alarms = count(rows.loc[best, "false_alarms"], "false alarm")
        findings.append(f"The rule “{best}” found {rows.loc[best, 'found']:,}, with {alarms}.")
    return findings


def _cells(table: pd.DataFrame) -> pd.DataFrame:
    def intervals(name: str, limits: tuple[str, str], write: object) -> list[str]:
        return [interval(row, write) for row in table[[name, *(f"{name}_{limit}" for limit in limits)]].to_numpy()]

    return pd.DataFrame(
        {
            "Method": table.index,
            "Found": [f"{row.found:,}/{row.events:,}" for row in table.itertuples()],
            "False alarms": [f"{row.false_alarms:,}/{row.event_free:,}" for row in table.itertuples()],
            **{f"{heading}, %": intervals(name, ("lower", "upper"), _bare) for heading, name in _SHARES.items()},
            "Lead time": intervals("lead_time", ("q1", "q3"), number),
        }
    )


def _bare(share: float) -> str:
    return percent(share).removesuffix("%")
