"""The pandas extension array that lets a whole series of draws sit in one cell."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray, ExtensionDtype, register_extension_dtype, take
from pandas.api.indexers import check_array_indexer

from .._core.types import Array, Bools
from ._draws import Draws, concatenate

_NO_DRAWS = Draws(np.zeros(2, np.int64), np.empty(0), np.empty((0, 1)), ("value",))


@dataclass(frozen=True, eq=False, repr=False)
class Trajectory:
    """One patient's draws: what a cell of a trajectory column holds."""

    draws: Draws

    def to_frame(self) -> pd.DataFrame:
        """Return the level of each marker, indexed by time."""
        times = pd.Index(self.draws.shown(self.draws.times), name="time")
        return pd.DataFrame(self.draws.levels, index=times, columns=list(self.draws.markers), copy=True)

    def __repr__(self) -> str:
        count = len(self.draws.times)
        return f"<{count} draw{'s' * (count != 1)}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Trajectory) and self._content() == other._content()

    def __hash__(self) -> int:
        return hash(self._content())

    def _content(self) -> tuple[Any, ...]:
        draws = self.draws
        return draws.markers, draws.times.tobytes(), draws.values.tobytes(), draws.exposure_or_ones.tobytes()


class TrajectoryDtype(ExtensionDtype):
    """The dtype of a column of trajectories."""

    name = "trajectory"
    type = Trajectory

    @classmethod
    def construct_array_type(cls) -> Any:
        return TrajectoryArray


register_extension_dtype(TrajectoryDtype)


class TrajectoryArray(ExtensionArray):
    """One trajectory per patient. A patient with no draws counts as missing."""

    def __init__(self, draws: Draws) -> None:
        self.draws = draws

    @classmethod
    def _from_sequence(cls, scalars: Iterable[Any], *, dtype: Any = None, copy: bool = False) -> Self:
        if isinstance(scalars, cls):
            return scalars.copy()
        parts = [_draws_in(cell) for cell in scalars]
        return cls(concatenate(parts) if parts else _NO_DRAWS.take(np.empty(0, np.int64)))

    @classmethod
    def _from_factorized(cls, values: Array, original: Self) -> Self:
        return cls._from_sequence(values)

    @classmethod
    def _concat_same_type(cls, to_concat: Sequence[Self]) -> Self:
        return cls(concatenate([array.draws for array in to_concat]))

    @property
    def dtype(self) -> TrajectoryDtype:
        return TrajectoryDtype()

    @property
    def nbytes(self) -> int:
        buffers = self.draws.offsets, self.draws.times, self.draws.values, self.draws.exposure
        return sum(buffer.nbytes for buffer in buffers if buffer is not None)

    def __len__(self) -> int:
        return len(self.draws)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, tuple):  # scikit-learn and pandas index with (rows, ...)
            (key,) = (part for part in key if part is not Ellipsis)
        if isinstance(key, Integral):
            patient = self.draws.take(np.array([range(len(self))[int(key)]]))
            return Trajectory(patient) if len(patient.times) else np.nan
        if isinstance(key, slice):
            rows = range(len(self))[key]
            if rows == range(len(self)):
                return self.copy()
            return type(self)(self.draws.take(np.arange(rows.start, rows.stop, rows.step)))
        return type(self)(self.draws.take(np.arange(len(self))[check_array_indexer(self, key)]))

    def __setitem__(self, key: Any, value: Any) -> None:
        new = self._from_sequence(value if pd.api.types.is_list_like(value) else [value])
        sources = np.arange(len(self))
        sources[check_array_indexer(self, key)] = len(self) + np.arange(len(new)).squeeze()
        self.draws = concatenate([self.draws, new.draws]).take(sources)

    def __eq__(self, other: object) -> Any:
        if isinstance(other, pd.Series | pd.DataFrame | pd.Index):
            return NotImplemented
        return np.asarray(self) == np.asarray(other, dtype=object)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        if dtype is not None and np.dtype(dtype).kind in "fiu":
            raise TypeError("Trajectories are not numbers. Pass the column through SignatureTransformer first.")
        return np.fromiter(self, dtype=object, count=len(self))

    def isna(self) -> Bools:
        return np.equal(self.draws.lengths, 0)

    def copy(self) -> Self:
        return type(self)(self.draws)  # the buffers are read-only, so sharing them is safe

    def take(self, indices: Any, *, allow_fill: bool = False, fill_value: Any = None) -> Self:
        if not pd.isna(fill_value):
            raise ValueError("A missing trajectory cannot be filled in.")
        patients = take(np.arange(len(self)), indices, allow_fill=allow_fill, fill_value=-1)
        return type(self)(self.draws.take(patients))


def to_series(draws: Draws, ids: pd.Index | None, name: Any = None) -> pd.Series:
    """Wrap draws as the column that users handle."""
    return pd.Series(TrajectoryArray(draws), index=ids, name=name)


def trajectory_columns(frame: pd.DataFrame) -> list[Any]:
    """Return the labels of the columns that hold trajectories."""
    return [label for label, dtype in frame.dtypes.items() if isinstance(dtype, TrajectoryDtype)]


def _draws_in(cell: Any) -> Draws:
    if isinstance(cell, Trajectory):
        return cell.draws
    if pd.api.types.is_scalar(cell) and pd.isna(cell):
        return _NO_DRAWS
    raise TypeError(f"Expected a trajectory, got {cell!r}. Build trajectories with to_trajectories.")
