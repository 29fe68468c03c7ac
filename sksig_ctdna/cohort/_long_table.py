"""From a long table of draws to one trajectory per patient, and back."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from .._core.types import Floats, Ints
from ._array import TrajectoryDtype, to_series
from ._columns import as_list, show_some
from ._draws import Draws, to_offsets
from ._rows import read_rows
from ._variants import on_consistent_panels


def to_trajectories(
    draws: Any,
    *,
    patient: Hashable,
    time: Hashable,
    values: Hashable | Sequence[Hashable],
    exposure: Hashable | Sequence[Hashable] | None = None,
    origin: Hashable | None = None,
    time_format: str | None = None,
    time_unit: str | None = None,
    values_are: str | None = None,
    variant: Hashable | None = None,
    exclude_variants: Any = None,
    unit: str | Sequence[str | None] | Mapping[Any, str] | None = None,
) -> pd.Series:
    """Gather a long table of blood draws into one trajectory per patient.

    Rows may come in any order. Draws at the same time are pooled: values and exposures are summed, and the level
    is their ratio.

    Parameters
    ----------
    draws : DataFrame
        One row per draw, or per variant at each draw. It may be pandas', polars' or Arrow's.
    patient : column label
        The patient's id.
    time : column label
        Numbers, dates or timedeltas. The last two are counted in days.
    values : column label, or list of them
        One column per marker. An empty cell means that the marker was not measured at that draw.
    exposure : column label, or list with one per marker, optional
        What a count is out of, such as sequencing depth or plasma volume. It is 1 per draw unless given.
    origin : column label, optional
        Each patient's time zero, such as the date of surgery. It need stand on only one of the patient's rows.
        Dates need it before they can be set beside an outcome.
    time_format : str, optional
        The one format of dates that are text, such as ``"%d/%m/%Y"``. Needed only where the column leaves doubt.
    time_unit : {"hours", "days", "weeks", "months", "years"}, optional
        What times that are plain numbers count. They are converted to days.
    values_are : {"counts", "fractions", "percent"}, optional
        What the values are, beside an exposure. Fractions and percentages are multiplied by it, to the nearest whole
        count that keeps a detection. Left out, they are counts, and values that look like fractions are refused.
    variant : column label, optional
        The mutation that each row is about. A patient's draws are then pooled over the variants that all of them
        report, with a warning about the rest.
    exclude_variants : list, optional
        Variants to leave out: names, for every patient, or (patient, name) pairs. See `variant_table`.
    unit : str, or list or dict with one per marker, optional
        The unit of the levels, such as ``"hGE/mL"``. It labels plots, and a fitted model refuses data in another.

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
    rows = read_rows(
        draws,
        patient=patient,
        time=time,
        values=values,
        exposure=exposure,
        values_are=values_are,
        time_format=time_format,
        origin=origin,
        time_unit=time_unit,
    )
    if variant is not None:
        rows = on_consistent_panels(rows, variant, exclude_variants)
    elif exclude_variants is not None:
        raise ValueError("exclude_variants needs variant, the column that names them.")
    markers, kept = rows.markers, slice(None) if rows.measured.all() else np.flatnonzero(rows.measured)
    owners, times = rows.owners[kept], rows.times[kept]
    if len(empty := np.flatnonzero(np.bincount(owners, minlength=len(rows.ids)) == 0)):
        raise ValueError(
            f"Patient {show_some(rows.ids[empty])} has no draws: every cell of {show_some(markers)} is empty. "
            "Drop those rows to leave the patient out."
        )
    order = _by_patient_and_time(owners, times)
    weights = None if rows.exposure is None else rows.exposure[kept][order]
    offsets, times, counts, weights = _pool(owners[order], times[order], rows.values[kept][order], weights)
    cohort = Draws(
        offsets,
        times + 0.0,  # a copy, which later edits to the table cannot reach
        counts,
        tuple(map(str, markers)),
        weights,
        has_exposure=exposure is not None,
        is_calendar=rows.is_calendar,
        is_complete=not np.isnan(counts).any(),
        units=_units(unit, markers),
        time_unit=rows.time_unit,
    )
    return to_series(cohort, rows.ids, name=markers[0] if len(markers) == 1 else "markers")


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


def _units(unit: Any, markers: list[Any]) -> tuple[str | None, ...]:
    units = [unit.get(marker) for marker in markers] if isinstance(unit, Mapping) else as_list(unit)
    if len(units) not in (1, len(markers)) or not all(isinstance(name, str | None) for name in units):
        raise ValueError(f"unit must be text, or a list with one for each of the {len(markers)} markers; got {unit!r}.")
    return tuple(units * (len(markers) // len(units)))


def _by_patient_and_time(owners: Ints, times: Floats) -> Ints | slice:
    """Return the sorting order. Sorting one integer key is several times faster than `lexsort`."""
    next_owner = np.diff(owners)
    if ((next_owner > 0) | ((next_owner == 0) & (np.diff(times) >= 0))).all():
        return slice(None)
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
