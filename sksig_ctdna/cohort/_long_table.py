"""From a long table of draws to one trajectory per patient, and back."""

import warnings
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._core.messages import argument
from .._core.parameters import check_choice
from .._core.types import Bools, Floats, Ints
from ._array import TrajectoryDtype, to_series
from ._columns import as_list, show_some
from ._draws import Draws, to_offsets
from ._panels import on_first_panels
from ._results import describe_markers
from ._rows import Rows, one_visit_a_day, read_rows


def to_trajectories(
    draws: Any,
    *,
    patient: Hashable,
    time: Hashable,
    values: Hashable | Sequence[Hashable],
    exposure: Hashable | Sequence[Hashable] | None = None,
    detected: Hashable | Sequence[Hashable] | None = None,
    origin: Hashable | None = None,
    time_format: str | None = None,
    time_unit: str | None = None,
    values_are: str | Sequence[str | None] | None = None,
    variant: Hashable | None = None,
    exclude_variants: Any = None,
    unit: str | Sequence[str | None] | Mapping[Any, str] | None = None,
    not_detected: Any = None,
    missing: Any = None,
    failed: Mapping[Any, Any] | None = None,
    unmeasured: str = "raise",
) -> pd.Series:
    """Gather a long table of blood draws into one trajectory per patient.

    Rows may come in any order. Results at the same time, or on the same date, are pooled: values and exposures are
    summed, and the level is their ratio.

    Parameters
    ----------
    draws : DataFrame
        One row per draw, or per variant at each draw. It may be pandas', polars' or Arrow's.
    patient : column label
        The patient's id.
    time : column label
        Numbers, dates or timedeltas. The last two are counted in days.
    values : column label, or list of them
        One column per marker. An empty cell means that the marker was not measured at that draw. ``<0.01``,
        ``not detected`` and ``negative`` are 0. A column of calls alone is read as 1 and 0.
    exposure : column label, or list with one per marker, optional
        What a count is out of, such as sequencing depth or plasma volume. It is 1 per draw unless given. In a
        list, None stands for a marker that has none.
    detected : column label, or list with one per marker, optional
        The laboratory's call, as booleans or words. A draw that is called negative has level 0, and one that is
        called positive counts as detected even if its level is zero or missing. In a list, None stands for no calls.
    origin : column label, optional
        Each patient's time zero, such as the date of surgery. It need stand on only one of the patient's rows.
        Dates need it before they can be set beside an outcome.
    time_format : str, optional
        The one format of dates that are text, such as ``"%d/%m/%Y"``. Needed only where the column leaves doubt.
    time_unit : {"hours", "days", "weeks", "months", "years"}, optional
        What times that are plain numbers count. They are converted to days.
    values_are : {"counts", "fractions", "percent"}, or list with one per marker, optional
        What the values are, beside an exposure. Fractions and percentages are multiplied by it, to the nearest whole
        count that keeps a detection. Left out, they are counts, and values that look like fractions are refused.
    variant : column label, optional
        The mutation that each row is about. A patient's draws are then pooled over the variants of their first draw.
        Where a later draw lacks some, its exposure is scaled by the others' share in earlier draws.
    exclude_variants : list, optional
        Variants to leave out: names, for every patient, or (patient, name) pairs.
    unit : str, or list or dict with one per marker, optional
        The unit of the levels, such as ``"hGE/mL"``. It labels plots, and a fitted model refuses data in another.
    not_detected, missing : word or code, list of them, or dict of such by column, optional
        What the table's own words mean, as in ``not_detected="ND"`` and ``missing={"ldh": 999}``. Case is ignored.
    failed : dict, optional
        The tests to leave out, by a column and its words or codes, as in ``{"depth": 0, "qc": "fail"}``. A marker's own
        exposure or calls speak for that marker, and any other column for the whole row.
    unmeasured : {"raise", "drop"}
        What to do about patients who have rows but no result: report them in an error, or leave them out.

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
    check_choice("unmeasured", unmeasured, ("raise", "drop"))
    rows = read_rows(
        draws,
        describe_markers(values, exposure, detected, values_are),
        patient=patient,
        time=time,
        origin=origin,
        time_format=time_format,
        time_unit=time_unit,
        not_detected=not_detected,
        missing=missing,
        failed=failed,
    )
    rows = one_visit_a_day(rows)
    if variant is not None:
        rows = on_first_panels(rows, variant, exclude_variants)
    elif exclude_variants is not None:
        raise ValueError(
            argument("exclude_variants") + " needs " + argument("variant") + ", the column that names them."
        )
    cohort = replace(gather(rows), units=_units(unit, rows.labels))
    if variant is None and cohort.has_exposure and len(cohort.times) < len(rows.times):
        _question_copies(rows)
    if cohort.unquantified is not None:
        patients = rows.ids[np.unique(cohort.owners[cohort.unquantified.any(axis=1)])]
        warnings.warn(
            f"Some results of patient {show_some(patients)} are called positive, but their level is zero or missing "
            f"({cohort.unquantified.sum():,}). They count as detected, and as 0 in models of the level.",
            stacklevel=2,
        )
    series = to_series(cohort, rows.ids, name=rows.labels[0] if len(rows.labels) == 1 else "markers")
    if (has_draws := cohort.lengths > 0).all():
        return series
    if unmeasured == "raise":
        raise ValueError(
            f"Patient {show_some(rows.ids[~has_draws])} has no draws: there is no result in {show_some(rows.labels)}. "
            "Pass unmeasured='drop' to leave such patients out."
        )
    return series[has_draws]


def gather(rows: Rows) -> Draws:
    """Sort the rows that hold a result, and pool those of one patient and time."""
    measured = rows.measured
    kept = slice(None) if measured.all() else np.flatnonzero(measured)
    order, owners, times = _by_patient_and_time(rows.owners[kept], rows.times[kept])
    values = rows.values[kept][order]
    exposure = None if rows.exposure is None else rows.exposure[kept][order]
    called = None if rows.called is None else rows.called[kept][order]
    is_first = np.append(True, (owners[1:] != owners[:-1]) | (times[1:] != times[:-1]))
    values, exposure, called = _pool(is_first, values, exposure, called)
    unquantified = None if called is None else called & (values == 0)
    unexposed = tuple(str(marker.values) for marker in rows.markers if marker.exposure is None)
    has_exposure = len(unexposed) < len(rows.markers)
    visits = slice(None) if is_first.all() else is_first
    return Draws(
        to_offsets(np.bincount(owners[visits], minlength=len(rows.ids))),
        times[visits] + 0.0,  # a copy, which later edits to the table cannot reach
        values,
        tuple(map(str, rows.labels)),
        exposure,
        has_exposure=has_exposure,
        is_calendar=rows.is_calendar,
        is_complete=not np.isnan(values).any(),
        time_unit=rows.time_unit,
        unexposed=unexposed if has_exposure else (),
        unquantified=unquantified if unquantified is not None and unquantified.any() else None,
    )


def to_long(trajectories: pd.Series) -> pd.DataFrame:
    """Spread trajectories into a long table with one row per pooled draw.

    Parameters
    ----------
    trajectories : Series
        As `to_trajectories` returns.

    Returns
    -------
    DataFrame
        The patient, ``time`` and a column per marker. A marker that was given an exposure has a column
        ``"<marker> exposure"`` too; for the others, pooled draws show their mean. If some positive calls have no level,
        the marker's calls are in ``"<marker> detected"``.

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
        pd.DataFrame(np.where(draws.exposed, draws.values, draws.levels), columns=list(draws.markers)),
    ]
    for place in np.flatnonzero(draws.exposed):
        parts.append(pd.Series(draws.exposure_or_ones[:, place], name=f"{draws.markers[place]} exposure"))
    for place in np.flatnonzero(draws.unquantified_or_false.any(axis=0)):
        calls = pd.Series(draws.is_positive()[:, place], dtype="boolean", name=f"{draws.markers[place]} detected")
        parts.append(calls.mask(np.isnan(draws.values[:, place])))
    return pd.concat(parts, axis=1).copy()


def _units(unit: Any, markers: list[Any]) -> tuple[str | None, ...]:
    units = [unit.get(marker) for marker in markers] if isinstance(unit, Mapping) else as_list(unit)
    if len(units) not in (1, len(markers)) or not all(isinstance(name, str | None) for name in units):
        problem = f" must be text, or a list with one for each of the {len(markers)} markers; got {unit!r}."
        raise ValueError(argument("unit") + problem)
    return tuple(units * (len(markers) // len(units)))


def _by_patient_and_time(owners: Ints, times: Floats) -> tuple[Ints | slice, Ints, Floats]:
    """Return the stable sorting order, and the owners and times in that order."""
    next_owner = np.diff(owners)
    if ((next_owner > 0) | ((next_owner == 0) & (np.diff(times) >= 0))).all():
        return slice(None), owners, times
    ranks, distinct = pd.factorize(times + 0.0, sort=True)  # adding zero makes -0.0 and 0.0 one time
    time_bits, row_bits = len(distinct).bit_length(), len(owners).bit_length()
    keys = owners << time_bits | ranks
    if int(keys.max()).bit_length() + row_bits < 64:
        # Sorting plain integers reads memory in order, where `argsort` jumps about. So each key carries its own row.
        packed = np.sort(keys << row_bits | np.arange(len(keys)))
        keys, order = packed >> row_bits, packed & ((1 << row_bits) - 1)
    else:
        order = np.argsort(keys, kind="stable")
        keys = keys[order]
    return order, keys >> time_bits, distinct[keys & ((1 << time_bits) - 1)]


def _pool(
    is_first: Bools, values: Floats, exposure: Floats | None, called: Bools | None
) -> tuple[Floats, Floats | None, Bools | None]:
    """Add up each run of rows, from one that `is_first` to the next."""
    missing = np.isnan(values)
    if is_first.all():
        return values, None if exposure is None else np.where(missing, 1, exposure), called
    starts = np.flatnonzero(is_first)
    values = np.add.reduceat(np.where(missing, 0, values), starts)
    exposure = np.add.reduceat(np.where(missing, 0, 1.0 if exposure is None else exposure), starts)
    called = None if called is None else np.logical_or.reduceat(called & ~missing, starts)
    unmeasured = exposure == 0
    return np.where(unmeasured, np.nan, values), np.where(unmeasured, 1, exposure), called


def _question_copies(rows: Rows) -> None:
    """Warn of a count that is listed twice. Pooled, it would seem twice as precise, but it may be a true replicate."""
    counted = np.flatnonzero((rows.values > 0).any(axis=1))
    cells = np.column_stack([rows.owners, rows.times, rows.values, np.asarray(rows.exposure)])[counted]
    if len(copies := counted[pd.DataFrame(cells).duplicated()]):
        warnings.warn(
            f"Identical rows at one draw were added up as replicates ({len(copies):,}), the first for "
            f"{rows.owner(copies[0])}. If they are copies, remove them. If each is a mutation, name its column in "
            + argument("variant")
            + ".",
            stacklevel=3,
        )
