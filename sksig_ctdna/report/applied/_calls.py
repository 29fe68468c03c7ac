"""A detector's calls, with the draws of each flagged patient."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..._core.words import count, number, pvalue, with_units
from ...cohort import Protocol, Trajectory, as_trajectories, to_series
from ...detection import SkellamNullDetector
from ...evaluation import final_step
from .._clock import Clock
from .._document import PatientCard, Section, Table
from .._methods import beyond_plan, detector_methods
from ._application import Application, listing
from ._sketch import sketch

_NO_ALARM = (
    "The call is one test of the series as it stands, while monitoring allows for a test at every draw, and so asks "
    "for more evidence."
)
_LEADING = ["call", "reason", "p_adjusted", "alarm_time", "alarm_draw", "alarm_reason", "n_draws"]


def calls_section(application: Application) -> Section:
    """Test each patient at their last draw, and monitor them at every draw."""
    detector, X = final_step(application.model, application.X)
    series, alarms = (
        _labelled(X, detector, application.protocol),
        detector.monitor(X).rename(columns={"reason": "alarm_reason"}),
    )
    calls = detector.test(X).join(alarms[["alarm_time", "alarm_draw", "alarm_reason"]])
    calls, clock = calls[[*_LEADING, *calls.columns.drop(_LEADING)]], application.clock
    malignant, alarmed = calls["call"] == "malignant", calls["alarm_draw"].notna()
    flagged, rest = listing(calls[malignant | alarmed].sort_values("p_adjusted", kind="stable"), "calls.csv")
    usual = "event-free patients" if detector.labelled_ else "patients with a steady level"
    findings = [
        f"At their last draw, {malignant.sum():,} of {count(len(calls), 'patient')} had the call “malignant”, "
        f"{np.sum(calls['call'] == 'not flagged'):,} “not flagged” and {np.sum(calls['call'] == 'untestable'):,} "
        "“untestable” (calls.csv says why).",
        f"Monitoring at every draw raised an alarm in {count(alarmed.sum(), 'patient')}, "
        f"{np.sum(alarmed & ~malignant):,} of them no longer flagged at the last draw.",
        f"Each of the two checks is set to flag up to {100 * detector.alpha:g}% of {usual} by chance.",
        "A flag is no diagnosis, and “not flagged” does not rule out disease.",
    ]
    if n_unmonitored := np.sum(malignant & ~alarmed):
        findings.insert(2, f"{count(n_unmonitored, 'patient')} had the call but no alarm. {_NO_ALARM}")
    findings += beyond_plan(detector, calls)
    blocks: list[str | Table | PatientCard] = []
    if len(flagged):
        caption = f"The flagged patients, with the strongest evidence first. ▲ marks a first alarm below.{rest}"
        blocks.append(Table(caption, _overview(flagged, clock), n_labels=5))
        blocks += [_card(series.loc[flagged.index[k]], flagged.iloc[[k]], clock) for k in range(len(flagged))]
    methods = f"{detector_methods(detector)} The call is a single test of the whole series, at the same rate."
    return Section(
        "Calls", findings, blocks=blocks, methods=methods, files={"calls.csv": clock.columns(calls, "alarm_time")}
    )


def _labelled(X: Any, detector: SkellamNullDetector, protocol: Protocol) -> pd.Series:
    """Return the draws that the detector is given, with the units that it takes them to be in."""
    series = as_trajectories(X)
    draws = protocol.window(series.array.draws)
    units = tuple(given or fitted for given, fitted in zip(draws.units, detector.units_, strict=True))
    return to_series(replace(draws, units=units), series.index, None)


def _overview(flagged: pd.DataFrame, clock: Clock) -> pd.DataFrame:
    cells = {
        "Patient": flagged.index,
        "Call at last draw": flagged["call"],
        "Reason": flagged["reason"],
        "First alarm": [clock.when(time) for time in flagged["alarm_time"]],
        "Reason for alarm": flagged["alarm_reason"],
        "Adjusted p": flagged["p_adjusted"].map(pvalue),
    }
    return pd.DataFrame(cells)


def _card(trajectory: Trajectory, result: pd.DataFrame, clock: Clock) -> PatientCard:
    row, draws, levels = result.iloc[0], trajectory.draws, trajectory.to_frame()
    alarm = None if pd.isna(row["alarm_time"]) else levels.index.get_loc(row["alarm_time"])
    facts = [f"Call at the last draw: {row['call']}{f' ({reason})' if (reason := row['reason']) else ''}."]
    if alarm is None:
        facts.append(f"No alarm in monitoring. {_NO_ALARM}")
    else:
        facts.append(f"First alarm: {clock.when(row['alarm_time'])} ({row['alarm_reason']}).")
    if row["beyond_plan"]:
        facts.append("This patient has had more draws than monitoring was planned for.")
    columns = [("Draw", [clock.when(time) for time in levels.index])]
    for place, name in enumerate(with_units(draws.markers, draws.units)):
        cells = [number(level, 4) for level in draws.levels[:, place]]
        if draws.exposed[place]:
            counts = zip(cells, draws.values[:, place], draws.exposure_or_ones[:, place], strict=True)
            cells = [cell if np.isnan(n) else f"{cell} ({number(n)} in {number(total)})" for cell, n, total in counts]
        columns.append((name, cells))
    columns.append(("", ["alarm" * (place == alarm) for place in range(len(levels))]))
    table = pd.concat([pd.Series(cells, name=name) for name, cells in columns], axis=1)
    reason = row["reason"] or row["alarm_reason"]
    place = max(range(len(draws.markers)), key=lambda k: reason.endswith(draws.markers[k]) * len(draws.markers[k]))
    name, when = columns[1 + place][0], columns[0][1]
    picture = sketch(name, draws.times, draws.levels[:, place], when, alarm)
    return PatientCard(str(result.index[0]), facts, table, alarm, picture)
