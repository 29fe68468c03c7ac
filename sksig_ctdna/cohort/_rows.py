"""Reading the rows of a long table: whose each draw is, when it was taken, and what was measured."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from .._core.messages import argument
from .._core.types import Array, Bools, Floats, Ints
from ._columns import Owner, find_column, refuse, show, show_some
from ._frames import as_pandas
from ._ids import read_ids, totals_rows
from ._results import Marker, failed_tests, read_results
from ._times import Times, parse_times, question_serial_dates
from ._words import check_declared, without_missing


@dataclass(frozen=True)
class Rows:
    """The checked columns of a long table, in its own order. They may share its memory."""

    table: pd.DataFrame
    ids: pd.Index
    #: Each row's position among the ids, -1 in an empty row.
    owners: Ints
    owner: Owner
    times: Floats
    #: If the table has dates, each row's on the local clock, with its time of day.
    dates: Array | None
    #: Whether `times` are dates too, for want of an origin.
    is_calendar: bool
    time_unit: str | None
    markers: list[Marker]
    #: Rows × markers, NaN where a marker was not measured.
    values: Floats
    #: Shaped like `values`, with 1 for a marker that has none. None if no marker has one.
    exposure: Floats | None
    #: Shaped like `values`: the laboratory's positive calls. None if no marker has calls.
    called: Bools | None

    @property
    def labels(self) -> list[Any]:
        """The labels of the markers' columns."""
        return [marker.values for marker in self.markers]

    @property
    def measured(self) -> Bools:
        """Whether any marker has a value in the row."""
        return np.asarray(~np.isnan(self.values).all(axis=1))


def read_rows(
    draws: Any,
    markers: list[Marker],
    *,
    patient: Hashable,
    time: Hashable,
    origin: Hashable | None = None,
    time_format: str | None = None,
    time_unit: str | None = None,
    not_detected: Any = None,
    missing: Any = None,
    failed: Any = None,
) -> Rows:
    """Read the columns that the arguments of `to_trajectories` name."""
    if not isinstance(table := as_pandas(draws), pd.DataFrame):
        raise TypeError(f"draws must be a DataFrame with one row per draw, got {type(draws).__name__}.")
    for name, declared in {"not_detected": not_detected, "missing": missing}.items():
        check_declared(name, declared, table.columns)
    owners, ids = read_ids(find_column(table, "patient", patient))
    if patient not in table.index.names and (totals := totals_rows(owners, ids)).any():
        table = table[~totals]
        owners, ids = read_ids(find_column(table, "patient", patient))

    def owner(row: int) -> str:
        # The commands name a table's index "line" or "row", after the place in the user's file.
        is_numbered = table.index.name in ("line", "row")
        place = f"{table.index.name if is_numbered else 'row'} {show(table.index[row])}"
        return place if owners[row] < 0 else f"patient {show(ids[owners[row]])}" + f" in {place}" * is_numbered

    results = [
        read_results(table, marker, has_failed, owner, not_detected, missing)
        for marker, has_failed in zip(markers, failed_tests(table, failed, markers), strict=True)
    ]
    values = np.column_stack([result.values for result in results])
    measured = np.asarray(~np.isnan(values).all(axis=1))
    if not measured.any():
        raise ValueError(f"The table has no draws: there is no value in {show_some([m.values for m in markers])}.")
    if (nameless := measured & (owners < 0)).any():
        refuse(nameless, find_column(table, "patient", patient), patient, owner, "every draw needs a patient.")

    def read_clock(parameter: str, label: Hashable) -> Times:
        column = find_column(table, parameter, label)
        column = column if missing is None else without_missing(column, missing)
        times = parse_times(column, owner, time_format, time_unit)
        if parameter == "origin":
            times = _one_for_each_patient(times, column, owners, owner)
        if (unknown := measured & times.missing).any():
            refuse(unknown, column, label, owner, f"every draw needs its {parameter}.")
        return times

    clock = read_clock("time", time)
    if origin is None and time_unit in (None, "days"):
        advice = "Name each patient's time zero in " + argument("origin") + ", or save the column as dates."
        question_serial_dates(clock, owner, advice)
    return Rows(
        table,
        ids,
        owners,
        owner,
        times=clock.as_floats() if origin is None else clock.since(read_clock("origin", origin)),
        dates=clock.values if clock.is_calendar else None,
        is_calendar=clock.is_calendar and origin is None,
        time_unit=clock.unit,
        markers=markers,
        values=values,
        exposure=_side_by_side([result.exposure for result in results], np.ones(len(table))),
        called=_side_by_side([result.called for result in results], np.zeros(len(table), bool)),
    )


def one_visit_a_day(rows: Rows) -> Rows:
    """Give a patient's results of one calendar day the time of the last of them, so that they are pooled."""
    if rows.dates is None or not (rows.dates > (days := rows.dates.astype("datetime64[D]"))).any():
        return rows
    times = pd.Series(np.where(rows.measured, rows.times, np.nan))
    return replace(rows, times=times.groupby([rows.owners, days.view(np.int64)]).transform("max").to_numpy())


def _side_by_side(columns: list[Array | None], default: Array) -> Array | None:
    if all(column is None for column in columns):
        return None
    return np.column_stack([default if column is None else column for column in columns])


def _one_for_each_patient(origin: Times, column: pd.Series, owners: Ints, owner: Owner) -> Times:
    """Let an origin on any of a patient's rows serve them all."""
    stated = ~origin.missing & (owners >= 0)
    source = np.full(owners.max() + 1, np.argmin(stated))  # a patient with none gets an empty cell
    rows = np.flatnonzero(stated)
    source[owners[rows]] = rows
    shared = origin.take(source[owners])
    if (differs := stated & (shared.since(origin) != 0)).any():
        other = show(column.iloc[source[owners[np.argmax(differs)]]])
        refuse(differs, column, column.name, owner, f"another row has {other}, and a patient has one origin.")
    return shared
