"""Who would have been warned, how early, and at what cost in false alarms."""

import warnings
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from ..._core.words import count, decimal, interval, number, percent
from ...cohort import before_event
from ...detection import SkellamNullDetector
from ...evaluation import cross_validated_alarms, summarise_alarms
from ...plot import SwimmerDisplay
from .._document import Figure, Flow, Section, Table
from .._methods import beyond_plan, detector_methods
from ._comparison import gain_finding
from ._performance import NO_MARKER
from ._study import Study

_SHARES = {"Sensitivity": "sensitivity", "Specificity": "specificity", "PPV": "ppv", "NPV": "npv"}
_REASONS = {"competing event": "with a competing event", "no draw in follow-up": "with no draw during follow-up"}
_GAIN, _LEAD_TIME = ["gain", "gain_lower", "gain_upper"], ["lead_time", "lead_time_q1", "lead_time_q3"]


def surveillance_section(study: Study, title: str) -> Section:
    """Cross-validate monitoring by the detector and by the simple rules, and fit the detector to everyone."""
    study.progress(f"{title}: the detector and the simple rules, in {study.folds} folds")
    detector = SkellamNullDetector(alpha=study.alpha, random_state=study.seed)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Left out")  # the flow counts them
        series, labels = before_event(study.series, study.y, event_of_interest=study.event_of_interest)
    if (fewest := min(labels.sum(), (1 - labels).sum())) < study.folds:
        kind = "with" if fewest == labels.sum() else "without"
        raise ValueError(
            f"It needs a patient {kind} {study.event_name} in each of the {study.folds} folds, and there are {fewest}."
        )
    section = alarms_section(study, title, detector.fit(series, labels), study.folds)
    locked = "The detector, fitted to all patients, is locked in detector.json. It is for draws after time zero."
    files = {**section.files, "detector.json": study.locked(detector, start=0)}
    return replace(section, blocks=[*section.blocks, locked], files=files)


def alarms_section(study: Study, title: str, detector: SkellamNullDetector, cv: int | str) -> Section:
    """Measure a fitted detector's monitoring, as it is with "prefit", or else by fitting it again in each fold."""
    shared: dict[str, Any] = {"event_of_interest": study.event_of_interest}
    limits = {marker: study.detected_above.get(marker, 0) for marker in study.draws.markers}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Left out")
        options: dict[str, Any] = study.cross_validation | {"cv": cv, "detected_above": limits}
        alarms = cross_validated_alarms(detector, study.series, study.y, **shared, **options)
        monitored = before_event(study.series, study.y, horizon=0, **shared)[0]
    table, clock, is_locked = summarise_alarms(alarms), study.clock, cv == "prefit"
    table = clock.columns(table, *_LEAD_TIME)
    alarms = clock.columns(alarms, "duration", "resolved_until", *table.index)

    shared |= {"event_name": study.event_name, "detected_above": study.limit}
    swimmer = partial(
        SwimmerDisplay.from_alarms, clock.series(study.series), clock.outcome(study.y), alarms["detector"], **shared
    )
    source = "the locked detector" if is_locked else "a detector that was fitted to other patients"
    unresolved = clock.span(table.attrs["horizon"])
    blocks: list[str | Figure | Table] = [
        Figure(
            "swimmer",
            f"Each patient's follow-up, with their draws and the first alarm of {source}. Patients with "
            f"{study.event_name} come first.",
            swimmer,
        ),
        Table(
            f"Surveillance for {study.event_name}, with 95% confidence intervals. An alarm in a censored patient's "
            f"last {unresolved} is unresolved: neither true nor false. PPV and NPV, the positive and negative "
            "predictive values, depend on this cohort's share of events. Lead time runs from the first alarm to the "
            f"event, in {clock.units}: median (quartiles).",
            _cells(table),
        ),
    ]
    design = (
        "The detector was used as locked, and the simple rules were cross-validated in this cohort."
        if is_locked
        else f"Performance came from {study.folds}-fold cross-validation, which repeated the whole fit."
    )
    methods = (
        "Surveillance used the draws after time zero, until the event or the last contact. A censored patient's draws "
        f"counted as benign only if {unresolved} of follow-up came after them, the median time from a draw to the "
        f"event. {detector_methods(detector)} {design} The baselines were a threshold on the level, the parametric "
        "empirical Bayes rule (McIntosh and Urban, 2003), the detector on levels picked at random among all draws (“no "
        "marker”) and, where the marker can be negative, any positive draw. Gains in sensitivity are paired (Bonett "
        "and Price, 2012), with the baseline's threshold moved to the detector's number of false alarms. Other "
        "intervals are Wilson's (Wilson, 1927)"
        f"{'' if is_locked else ', widened for the error of the estimated threshold'}."
    )
    left_out = {_REASONS.get(reason, f"with {reason}"): n for reason, n in table.attrs["left_out"].items()}
    files = {"surveillance.csv": table, "alarms.csv": alarms}
    findings = _findings(table, study, detector.alpha, "The locked" if is_locked else "In cross-validation the")
    findings += beyond_plan(detector, detector.monitor(monitored))
    return Section(title, findings, Flow(title, len(study.X), left_out), blocks, methods, files, ["performance"])


def _findings(table: pd.DataFrame, study: Study, alpha: float, opening: str) -> list[str]:
    own = table.loc["detector"]
    sensitivity = interval(own[["sensitivity", "sensitivity_lower", "sensitivity_upper"]], percent, "95% CI")
    lead = f", a median of {number(own['lead_time'])} {study.clock.units} ahead" if own["found"] else ""
    findings = [
        f"{opening} detector raised an alarm before {study.event_name} in {own['found']:,.0f} of "
        f"{own['events']:,.0f} patients, a sensitivity of {sensitivity}{lead}.",
        f"It raised a false alarm in {own['false_alarms']:,.0f} of {own['event_free']:,.0f} patients without the event "
        f"({percent(1 - own['specificity'])}; the rate was set at {100 * alpha:g}%).",
    ]
    if own["event_free"] * alpha < 1:
        findings.append("So few patients without the event can neither set nor confirm that rate.")
    gain = table.loc[NO_MARKER, _GAIN].to_numpy(float)
    verdict = "adds to" if gain[1] > 0 else "shows no clear gain over"
    findings.append(
        f"At equal false alarms, the marker {verdict} the schedule of draws alone: the difference in percentage points "
        f"of sensitivity was {interval(gain, _points, '95% CI')}."
    )
    for kind in ("level threshold", "empirical Bayes"):
        rules = table[table.index.str.startswith(kind)].sort_values("gain")
        findings.append(
            gain_finding(
                rules[_GAIN].iloc[0].tolist(),
                f"the rule “{rules.index[0]}”",
                "percentage points of sensitivity",
                _points,
            )
        )
    for name, rule in table[table.index.str.startswith("any positive")].head(1).iterrows():
        alarms = count(int(rule["false_alarms"]), "false alarm")
        findings.append(f"The rule “{name}” found {rule['found']:,.0f}, with {alarms}.")
    return findings


def _cells(table: pd.DataFrame) -> pd.DataFrame:
    def intervals(names: list[str], write: object) -> list[str]:
        return [interval(row, write) for row in table[names].to_numpy()]

    return pd.DataFrame(
        {
            "Method": table.index,
            "Found": [f"{row.found:,.0f}/{row.events:,.0f}" for row in table.itertuples()],
            "False alarms": [f"{row.false_alarms:,.0f}/{row.event_free:,.0f}" for row in table.itertuples()],
            "Unresolved": table["unresolved_alarms"].to_numpy(),
            **{
                f"{heading}, %": intervals([name, f"{name}_lower", f"{name}_upper"], _bare)
                for heading, name in _SHARES.items()
            },
            "Lead time": intervals(_LEAD_TIME, number),
        }
    )


def _bare(share: float) -> str:
    return percent(share).removesuffix("%")


def _points(difference: float) -> str:
    return decimal(100 * difference, 0)
