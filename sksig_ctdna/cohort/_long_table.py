"""From a long table of draws to one trajectory per patient, and back."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from .._core.parameters import check_choice
from .._core.types import Floats, Ints
from ._array import TrajectoryDtype, to_series
from ._columns import DAYS_IN, Owner, parse_numbers, read_ids, read_numbers, read_times, refuse, show, show_some
from ._draws import Draws, to_offsets
from ._frames import as_pandas


def to_trajectories(
    draws: pd.DataFrame,
    *,
    patient: Hashable,
    time: Hashable,
    values: Hashable | Sequence[Hashable],
    exposure: Hashable | Sequence[Hashable] | None = None,
    origin: Hashable | None = None,
    time_unit: str | None = None,
    unit: str | Sequence[str | None] | Mapping[Any, str] | None = None,
) -> pd.Series:
    """Gather a long table of blood draws into one trajectory per patient.

    Rows may come in any order. Draws at the same time are pooled: values and exposures are summed, and the level
    is their ratio.

    Parameters
    ----------
    draws : DataFrame
        One row per draw.
    patient : column label
        The patient's id.
    time : column label
        Numbers, dates or timedeltas. The last two are counted in days.
    values : column label, or list of them
        One column per marker. An empty cell means that the marker was not measured at that draw.
    exposure : column label, or list with one per marker, optional
        What a count is out of, such as sequencing depth or plasma volume. It is 1 per draw unless given.
    origin : column label, optional
        Each patient's time zero, such as the date of surgery. `landmark` needs it when the times are dates.

    Returns
    -------
    Series
        Indexed by sorted patient id.

    Examples
    --------
    >>> import pandas as pd, sksig_ctdna as sg
    >>> draws = pd.DataFrame({"id": ["B", "A", "A"], "day": [0, 90, 0], "count": [4, 30, 12]})
    >>> sg.to_trajectories(draws, patient="id", time="day", values="count")
    id
    A    <2 draws>
    B     <1 draw>
    Name: count, dtype: trajectory
    """
    draws = as_pandas(draws)
    check_choice("time_unit", time_unit, (None, *DAYS_IN))
    if not isinstance(draws, pd.DataFrame):
        raise TypeError(f"draws must be a pandas DataFrame with one row per draw, got {type(draws).__name__}.")
    markers = _as_list(values)
    if not markers or len(set(map(str, markers))) < len(markers):
        raise ValueError(f"values must name one or more different columns, got {values!r}.")
    id_column = _column(draws, "patient", patient)
    owners, ids = read_ids(id_column)

    def owner(row: int) -> str:
        return f"patient {show(ids[owners[row]])}" if owners[row] >= 0 else f"row {show(draws.index[row])}"

    readings = np.column_stack([read_numbers(_column(draws, "values", marker), owner) for marker in markers])
    measured = ~np.isnan(readings).all(axis=1)
    times, is_calendar = _read_clock(draws, time, origin, measured, owner)
    if _column(draws, "time", time).dtype.kind not in "fiu" or is_calendar:
        time_unit = "days" if parse_numbers(_column(draws, "time", time))[1].any() or is_calendar else time_unit
    times = times * DAYS_IN[time_unit] if time_unit else times
    if (nameless := measured & (owners < 0)).any():
        refuse(nameless, id_column, patient, owner, "every draw needs a patient.")
    weights = None if exposure is None else _read_exposure(draws, exposure, markers, readings, owner)

    rows = np.flatnonzero(measured)
    if not len(rows):
        raise ValueError(f"The table has no draws: there is no value in {show_some(markers)}.")
    if len(empty := np.flatnonzero(np.bincount(owners[rows], minlength=len(ids)) == 0)):
        raise ValueError(
            f"Patient {show_some(ids[empty])} has no draws: every cell of {show_some(markers)} is empty. "
            "Drop those rows to leave the patient out."
        )
    rows = rows[_by_patient_and_time(owners[rows], times[rows])]
    pooled = _pool(owners[rows], times[rows], readings[rows], None if weights is None else weights[rows])
    flags = exposure is not None, is_calendar, not np.isnan(pooled[2]).any()
    cohort = Draws(
        *pooled[:3], tuple(map(str, markers)), pooled[3], *flags, _units(unit, markers), time_unit and "days"
    )
    return to_series(cohort, ids, name=markers[0] if len(markers) == 1 else "markers")


def to_long(trajectories: pd.Series) -> pd.DataFrame:
    """Spread trajectories into a long table with one row per pooled draw.

    Parameters
    ----------
    trajectories : Series
        As `to_trajectories` returns.

    Returns
    -------
    DataFrame
        The patient, ``time`` and a column per marker. If an exposure was given, each marker has a column
        ``"<marker> exposure"`` too; if not, pooled draws show their mean.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, _ = sg.datasets.make_ctdna(10, random_state=0)
    >>> sg.to_long(X).columns.tolist()
    ['patient', 'time', 'ctdna']
    """
    if not isinstance(getattr(trajectories, "dtype", None), TrajectoryDtype):
        raise TypeError("trajectories must be a Series from to_trajectories.")
    draws: Draws = trajectories.array.draws
    parts = [
        trajectories.index.take(draws.owners).to_frame(index=False).rename(columns={0: "patient"}),
        pd.Series(draws.shown(draws.times), name="time"),
        pd.DataFrame(draws.values if draws.has_exposure else draws.levels, columns=list(draws.markers)),
    ]
    if draws.has_exposure:
        parts.append(pd.DataFrame(draws.exposure, columns=[f"{marker} exposure" for marker in draws.markers]))
    return pd.concat(parts, axis=1).copy()


def _as_list(labels: Any) -> list[Any]:
    return list(labels) if pd.api.types.is_list_like(labels) else [labels]


def _units(unit: Any, markers: list[Any]) -> tuple[str | None, ...]:
    units = [unit.get(marker) for marker in markers] if isinstance(unit, Mapping) else _as_list(unit)
    if len(units) not in (1, len(markers)) or not all(isinstance(name, str | None) for name in units):
        raise ValueError(f"unit must be text, or a list with one for each of the {len(markers)} markers; got {unit!r}.")
    return tuple(units * (len(markers) // len(units)))


def _column(table: pd.DataFrame, parameter: str, label: Any) -> pd.Series:
    if not isinstance(label, Hashable):
        raise TypeError(f"{parameter} must be the label of a column, got a {type(label).__name__}.")
    if label not in table.columns and label is not None and label in table.index.names:
        return pd.Series(table.index.get_level_values(label))
    found = [name for name in table.columns if name == label]
    found = found or [name for name in table.columns if isinstance(name, str) and name.strip() == label]
    if len(found) != 1:
        problem = "names several columns" if found else "is not a column"
        raise ValueError(f"{parameter}={label!r} {problem} of the table, which has {show_some(table.columns, 20)}.")
    return table[found[0]].rename(label)


def _read_clock(table: pd.DataFrame, time: Any, origin: Any, measured: Any, owner: Owner) -> tuple[Floats, bool]:
    def read(parameter: str, label: Any) -> tuple[Floats, bool]:
        column = _column(table, parameter, label)
        times, is_calendar = read_times(column, owner)
        if (missing := measured & np.isnan(times)).any():
            refuse(missing, column, label, owner, f"every draw needs its {parameter}.")
        return times, is_calendar

    times, is_calendar = read("time", time)
    if origin is None:
        return times, is_calendar
    zero, zero_is_calendar = read("origin", origin)
    if zero_is_calendar != is_calendar:
        raise ValueError(f"time={time!r} and origin={origin!r} must both be dates, or both be numbers.")
    return times - zero, False


def _read_exposure(table: pd.DataFrame, exposure: Any, markers: list[Any], readings: Floats, owner: Owner) -> Floats:
    labels = _as_list(exposure)
    if len(labels) not in (1, len(markers)):
        raise ValueError(f"exposure must name one column, or one for each of the {len(markers)} markers.")
    weights = np.empty_like(readings)
    for place, marker in enumerate(markers):
        column, counts = _column(table, "exposure", labels[place % len(labels)]), readings[:, place]
        weights[:, place] = read_numbers(column, owner)
        if (unusable := ~np.isnan(counts) & ~(weights[:, place] > 0)).any():
            refuse(unusable, column, column.name, owner, "exposure must be present and above zero.")
        if (negative := counts < 0).any():
            refuse(negative, counts, marker, owner, "a count cannot be negative.")
    return weights


def _by_patient_and_time(owners: Ints, times: Floats) -> Ints:
    """Return the sorting order. Sorting one integer key is several times faster than `lexsort`."""
    next_owner = np.diff(owners)
    if ((next_owner > 0) | ((next_owner == 0) & (np.diff(times) >= 0))).all():
        return np.arange(len(owners))
    ranks, distinct = pd.factorize(times + 0.0, sort=True)  # adding zero makes -0.0 and 0.0 one time
    return np.argsort(owners * len(distinct) + ranks)


def _pool(
    owners: Ints, times: Floats, values: Floats, exposure: Floats | None
) -> tuple[Ints, Floats, Floats, Floats | None]:
    first = np.append(True, (owners[1:] != owners[:-1]) | (times[1:] != times[:-1]))
    offsets = to_offsets(np.bincount(owners[first]))
    missing = np.isnan(values)
    if first.all():
        return offsets, times, values, None if exposure is None else np.where(missing, 1, exposure)
    starts = np.flatnonzero(first)
    values = np.add.reduceat(np.where(missing, 0, values), starts)
    exposure = np.add.reduceat(np.where(missing, 0, 1.0 if exposure is None else exposure), starts)
    unmeasured = exposure == 0
    return offsets, times[starts], np.where(unmeasured, np.nan, values), np.where(unmeasured, 1, exposure)
