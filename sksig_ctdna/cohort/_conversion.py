"""Converting series from every accepted container into the one form that estimators read."""

from dataclasses import dataclass, replace
from typing import Any, NoReturn

import numpy as np
import pandas as pd
from sklearn.utils import check_array

from .._core.types import Array, Floats
from ._array import TrajectoryArray, TrajectoryDtype, to_series, trajectory_columns
from ._columns import owner_in, read_numbers, refuse, sep_hint, show_some, tidy
from ._draws import Draws
from ._frames import as_pandas
from ._ids import read_ids
from ._long_table import gather
from ._results import describe_markers
from ._rows import read_rows
from ._times import Times, parse_times
from ._trajectory import is_trajectory

#: What a marker is called when its container has no names.
UNNAMED = "value"


@dataclass(frozen=True)
class Cohort:
    """Checked input: the draws, and whose they are."""

    draws: Draws
    #: None if the container had no labels.
    ids: pd.Index | None = None
    #: The number of columns, if X was a plain 2-D array.
    width: int | None = None

    @property
    def index(self) -> pd.Index:
        """The index for a frame of results."""
        return pd.RangeIndex(len(self.draws)) if self.ids is None else self.ids

    def refuse_values(self, faulty: Array, problem: str) -> NoReturn:
        """Raise an error that names the marker, the patient and the value of the first faulty cell."""
        marker = int(np.argmax(faulty.any(axis=0)))
        owner = owner_in(self.index[self.draws.owners])
        refuse(faulty[:, marker], self.draws.values[:, marker], self.draws.markers[marker], owner, problem)

    def require_non_negative(self, needed_by: str) -> None:
        """Refuse negative values."""
        if (negative := self.draws.values < 0).any():
            self.refuse_values(negative, f"Negative values in data cannot be passed to {needed_by}.")


def as_trajectories(X: Any) -> pd.Series:
    """Convert any container of series that the estimators take into a Series of trajectories.

    Parameters
    ----------
    X : series of any accepted form
        Trajectories, or a frame with one column of them; a 2-D array of patients × evenly spaced draws, with NaN
        for a missed one; a wide frame whose column labels are the draw times; or one of sktime's panels
        (``numpy3D``, ``pd-multiindex``, ``nested_univ``, ``df-list``).

    Returns
    -------
    Series

    Examples
    --------
    >>> import pandas as pd, sksig_ctdna as sg
    >>> wide = pd.DataFrame({0: [5, 7], 30: [6, None], 90: [40, 8]}, index=["A", "B"])
    >>> sg.as_trajectories(wide).tolist()
    [<3 draws>, <2 draws>]
    """
    cohort = to_cohort(X)
    draws = cohort.draws
    is_array = hasattr(X, "__array__") and not isinstance(X, pd.Series | pd.DataFrame | TrajectoryArray)
    if is_array and np.may_share_memory(draws.values, np.asarray(X)):
        draws = replace(draws, values=draws.values.copy())
    return to_series(draws, cohort.ids, X.name if isinstance(X, pd.Series) else None)


def to_cohort(X: Any) -> Cohort:
    """Convert and check series of any accepted form."""
    cohort = _convert(X)
    lengths = cohort.draws.lengths
    if not len(lengths):
        raise ValueError("X has no patients.")
    if not lengths.all():
        raise ValueError(
            f"Patient {show_some(cohort.index[lengths == 0])} has no draws of {show_some(cohort.draws.markers)}. "
            "If trajectories were assigned to a patient table, use join_patients, which matches by id."
        )
    return cohort


def _convert(X: Any) -> Cohort:
    if isinstance(X, pd.DataFrame):
        return _from_frame(X)
    if (converted := as_pandas(X)) is not X:
        return replace(_convert(converted), ids=None)
    if isinstance(X, np.ndarray) and X.dtype.names:
        return replace(_from_frame(pd.DataFrame(X)), ids=None)
    ids = X.index if isinstance(X, pd.Series) else None
    if isinstance(getattr(X, "dtype", None), TrajectoryDtype):
        return Cohort((X if ids is None else X.array).draws, ids)
    if isinstance(X, list | tuple) and X and isinstance(X[0], pd.DataFrame):
        return replace(_from_multiindex(pd.concat(X, keys=range(len(X))), pd.RangeIndex(len(X))), ids=None)
    if ids is not None and ids.nlevels == 2:
        return _from_multiindex(X.to_frame())
    if is_trajectory(_first_cell(X)):
        return Cohort(pd.array(list(np.ravel(X)), dtype=TrajectoryDtype()).draws, ids)
    if ids is not None:
        raise ValueError("X is a Series of plain values. Build one trajectory per patient with to_trajectories.")
    return _from_array(X)


def _first_cell(cells: Any) -> Any:
    """Return what a list, a column or a one-column array of objects starts with, if anything."""
    if isinstance(cells, np.ndarray | pd.Series) and cells.dtype.kind == "O" and cells.shape[1:] in ((), (1,)):
        cells = np.ravel(cells.head(1) if isinstance(cells, pd.Series) else cells[:1]).tolist()
    return cells[0] if isinstance(cells, list | tuple) and cells else None


def _from_frame(X: pd.DataFrame) -> Cohort:
    if X.shape[1] == 1 and (trajectory_columns(X) or is_trajectory(_first_cell(X.iloc[:, 0]))):
        return _convert(X.iloc[:, 0])
    if columns := trajectory_columns(X):
        raise ValueError(
            f"X has {X.shape[1]} columns, and this estimator takes one column of trajectories. Pass "
            f"X[{columns[0]!r}], or select it in a ColumnTransformer. For several markers in one column, give "
            "to_trajectories a list as values."
        )
    if saved := [label for label, cells in X.items() if is_trajectory(_first_cell(cells))]:
        raise ValueError(
            f"Column {saved[0]!r} holds trajectories as text or objects. Convert it with astype('trajectory')."
        )
    if X.index.nlevels == 2:
        return _from_multiindex(X)
    if X.columns.nlevels == 2:  # a pivot: markers, then times
        return _from_multiindex(X.stack(future_stack=True))
    if X.shape[1] and isinstance(_first_cell(X.iloc[:, 0]), pd.Series):
        stacked = {label: pd.concat(list(cells), keys=range(len(X))) for label, cells in X.items()}
        return _from_multiindex(pd.concat(stacked, axis=1), X.index)
    return _from_wide_frame(X)


def _from_multiindex(panel: pd.DataFrame, ids: pd.Index | None = None) -> Cohort:
    """Read a panel indexed by patient and time, in the panel's order. With `ids`, patients are their positions."""
    patients = panel.index.get_level_values(0)
    names = [f"{name} of the index" for name in ("patient", "time")]
    table = panel.set_axis(pd.MultiIndex.from_arrays([patients, panel.index.get_level_values(1)], names=names))
    rows = read_rows(table, describe_markers(list(panel.columns), None, None, None), patient=names[0], time=names[1])
    if ids is not None:
        return Cohort(gather(rows).take(rows.ids.get_indexer(range(len(ids)))), ids)
    found = patients.unique()
    return Cohort(gather(rows).take(read_ids(pd.Series(found))[0]), found)


def _from_wide_frame(X: pd.DataFrame) -> Cohort:
    try:
        clock = parse_times(pd.Series(X.columns), owner_in(None))
        times = clock.as_floats()
    except (TypeError, ValueError):
        times = np.empty(0)
    if not len(times) or np.isnan(times).any() or len(np.unique(times)) < len(times):
        raise ValueError(
            f"X has the columns {show_some(X.columns)}, which are not distinct draw times. If it is a long table "
            "with one row per draw, pass it through to_trajectories. If its columns are evenly spaced draws, "
            f"pass X.to_numpy().{sep_hint(X)}"
        )
    order = np.argsort(times)
    grid = np.column_stack([read_numbers(X.iloc[:, column], owner_in(X.index)) for column in order])
    return _from_grid(grid[:, :, None], times[order], X.index, clock)


def _from_array(X: Any) -> Cohort:
    if np.ma.isMaskedArray(X):
        X = np.ma.filled(X.astype(np.float64), np.nan)
    if isinstance(X, np.ndarray) and X.ndim == 2 and X.dtype.kind in "OUS" and _has_text_or_gaps(X):
        X = np.column_stack([read_numbers(cells, owner_in(None)) for _, cells in pd.DataFrame(X).items()])
    grid = check_array(X, dtype=np.float64, ensure_all_finite=False, allow_nd=True, input_name="X")
    if grid.ndim == 2:
        return replace(_from_grid(grid[:, :, None], np.arange(grid.shape[1], dtype=float)), width=grid.shape[1])
    if grid.ndim > 3:
        raise ValueError(f"X has {grid.ndim} dimensions. A panel has three: patients × markers × draws.")
    return _from_grid(grid.transpose(0, 2, 1), np.arange(grid.shape[2], dtype=float))


def _has_text_or_gaps(cells: Array) -> bool:
    return any(isinstance(cell, str | bytes) or cell is pd.NA for cell in cells.flat)


def _from_grid(grid: Floats, times: Floats, ids: pd.Index | None = None, clock: Times | None = None) -> Cohort:
    """Read patients × draws × markers on a schedule that all patients share."""
    n_patients, n_draws, n_markers = grid.shape
    markers = (UNNAMED,) if n_markers == 1 else tuple(f"{UNNAMED} {place}" for place in range(n_markers))
    offsets = np.arange(0, n_patients * n_draws + 1, n_draws)
    values, has_gaps, has_infinity = tidy(grid.reshape(-1, n_markers))
    draws = Draws(offsets, np.tile(times, n_patients), values, markers, is_complete=not has_gaps)
    if clock is not None:
        draws = replace(draws, is_calendar=clock.is_calendar, time_unit=clock.unit)
    if has_infinity:
        Cohort(draws, ids).refuse_values(np.isinf(values), "values must be finite.")
    return Cohort(draws.without_empty_rows() if has_gaps else draws, ids)
