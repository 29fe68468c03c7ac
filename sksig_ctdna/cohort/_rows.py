"""Reading the rows of a long table: whose each draw is, when it was taken, and what was measured."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._core.parameters import check_choice
from .._core.types import Bools, Floats, Ints
from ._columns import Owner, as_list, find_column, read_ids, read_numbers, refuse, show, show_some
from ._frames import as_pandas
from ._times import Times, parse_times

_WHOLE_OF = {"fractions": 1, "percent": 100}
# An exposure this large is a depth in reads, and not a volume in millilitres.
LEAST_DEPTH = 100


@dataclass(frozen=True)
class Rows:
    """The checked columns of a long table, in its own order. They may share its memory."""

    table: pd.DataFrame
    ids: pd.Index
    #: Each row's position among the ids, -1 in an empty row.
    owners: Ints
    owner: Owner
    times: Floats
    is_calendar: bool
    time_unit: str | None
    markers: list[Any]
    #: Rows × markers.
    values: Floats
    exposure: Floats | None
    #: Whether any marker has a value in the row.
    measured: Bools


def read_rows(
    draws: Any,
    *,
    patient: Hashable,
    time: Hashable,
    values: Any,
    exposure: Any,
    values_are: str | None,
    time_format: str | None,
    origin: Hashable | None = None,
    time_unit: str | None = None,
) -> Rows:
    """Read the columns that the arguments of `to_trajectories` name."""
    if not isinstance(table := as_pandas(draws), pd.DataFrame):
        raise TypeError(f"draws must be a DataFrame with one row per draw, got {type(draws).__name__}.")
    values_are = as_list(values_are)[0]
    check_choice("values_are", values_are, (None, "counts", *_WHOLE_OF))
    if values_are in _WHOLE_OF and exposure is None:
        raise ValueError(f"values_are={values_are!r} needs the depth as exposure. Without one, leave values_are out.")
    markers = as_list(values)
    if not markers or len(set(map(str, markers))) < len(markers):
        raise ValueError(f"values must name one or more different columns, got {values!r}.")
    id_column = find_column(table, "patient", patient)
    owners, ids = read_ids(id_column)

    def owner(row: int) -> str:
        return f"patient {show(ids[owners[row]])}" if owners[row] >= 0 else f"row {show(table.index[row])}"

    readings = np.column_stack([read_numbers(find_column(table, "values", marker), owner) for marker in markers])
    measured = np.asarray(~np.isnan(readings).all(axis=1))
    if not measured.any():
        raise ValueError(f"The table has no draws: there is no value in {show_some(markers)}.")
    if (nameless := measured & (owners < 0)).any():
        refuse(nameless, id_column, patient, owner, "every draw needs a patient.")

    def read_clock(parameter: str, label: Hashable) -> Times:
        column = find_column(table, parameter, label)
        times = parse_times(column, owner, time_format, time_unit)
        if parameter == "origin":
            times = _one_for_each_patient(times, column, owners, owner)
        if (missing := measured & times.missing).any():
            refuse(missing, column, label, owner, f"every draw needs its {parameter}.")
        return times

    clock = read_clock("time", time)
    times = clock.as_floats() if origin is None else clock.since(read_clock("origin", origin))
    weights = None if exposure is None else _read_exposure(table, exposure, readings, owner)
    if weights is not None:
        for place, marker in enumerate(markers):
            _make_counts(readings[:, place], weights[:, place], values_are, marker, owner)
    is_calendar = clock.is_calendar and origin is None
    return Rows(table, ids, owners, owner, times, is_calendar, clock.unit, markers, readings, weights, measured)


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


def _read_exposure(table: pd.DataFrame, exposure: Any, readings: Floats, owner: Owner) -> Floats:
    labels, n_markers = as_list(exposure), readings.shape[1]
    if len(labels) not in (1, n_markers):
        raise ValueError(f"exposure must name one column, or one for each of the {n_markers} markers.")
    weights = np.empty_like(readings)
    for place in range(n_markers):
        column = find_column(table, "exposure", labels[place % len(labels)])
        weights[:, place] = read_numbers(column, owner)
        if (
            not weights[:, place].min() > 0
            and (unusable := ~np.isnan(readings[:, place]) & ~(weights[:, place] > 0)).any()
        ):
            refuse(unusable, column, column.name, owner, "exposure must be present and above zero.")
    return weights


def _make_counts(values: Floats, exposure: Floats, values_are: str | None, marker: Any, owner: Owner) -> None:
    """Turn one marker's fractions into counts, in place, and refuse fractions that pass for counts."""
    if np.fmin.reduce(values) < 0:
        refuse(values < 0, values, marker, owner, "a count cannot be negative.")
    largest = np.fmax.reduce(values)
    if values_are in _WHOLE_OF:
        if largest > (whole := _WHOLE_OF[values_are]):
            advice = f"{values_are} cannot be above {whole}. See the other choices of values_are: 'percent', 'counts'."
            refuse(values > whole, values, marker, owner, advice)
        counts = values * exposure / whole
        values[:] = np.where(counts > 0.5, np.rint(counts), counts)  # rounding must not undo a detection
    elif values_are is None and largest <= _WHOLE_OF["percent"]:
        broken = values > np.floor(values)
        if broken.any() and (largest <= 1 or np.median(exposure[broken]) >= LEAST_DEPTH):
            advice = (
                "that looks like an allele fraction, which would be divided by the depth a second time. Pass "
                "values_are='fractions' or values_are='percent'; or values_are='counts' if it is a count after all."
            )
            refuse(broken, values, marker, owner, advice)
