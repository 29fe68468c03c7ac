"""The pandas extension array that lets a whole series of draws sit in one cell."""

from collections.abc import Callable, Iterable, Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray, ExtensionDtype, register_extension_dtype, take
from pandas.api.indexers import check_array_indexer

from .._core.types import Array, Bools
from ._draws import Draws, concatenate
from ._trajectory import Trajectory, is_trajectory

_NO_DRAWS = Draws(np.zeros(2, np.int64), np.empty(0), np.empty((0, 1)), ("value",))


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

    _readonly = False

    def __init__(self, draws: Draws) -> None:
        self._shared = [draws]  # draws never change, so setting a cell replaces them, here and in every view

    @property
    def draws(self) -> Draws:
        """The draws of all the patients."""
        return self._shared[0]

    @classmethod
    def _from_sequence(cls, scalars: Iterable[Any], *, dtype: Any = None, copy: bool = False) -> Self:
        if isinstance(scalars, cls):
            return scalars.copy()
        parts = [_draws_in(cell) for cell in scalars]
        return cls(concatenate(parts) if parts else _NO_DRAWS.take(np.empty(0, np.int64)))

    @classmethod
    def _from_sequence_of_strings(cls, strings: Iterable[Any], *, dtype: Any = None, copy: bool = False) -> Self:
        return cls._from_sequence(strings)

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
            patient = self.draws.take(np.array([self._position(int(key))]))
            return Trajectory(patient) if len(patient.times) else np.nan
        if isinstance(key, slice):
            rows = range(len(self))[key]
            if rows == range(len(self)):
                view = self.copy()
                view._shared, view._readonly = self._shared, self._readonly
                return view
            return type(self)(self.draws.take(np.arange(rows.start, rows.stop, rows.step)))
        return type(self)(self.draws.take(np.arange(len(self))[check_array_indexer(self, key)]))

    def __setitem__(self, key: Any, value: Any) -> None:
        if self._readonly:
            raise ValueError("Cannot modify read-only array")
        new = self._from_sequence(value if pd.api.types.is_list_like(value) else [value])
        sources = np.arange(len(self))
        sources[check_array_indexer(self, key)] = len(self) + np.arange(len(new)).squeeze()
        self._shared[0] = concatenate([self.draws, new.draws]).take(sources)

    def __eq__(self, other: object) -> Any:
        if isinstance(other, pd.Series | pd.DataFrame | pd.Index):
            return NotImplemented
        return np.asarray(self) == np.asarray(other, dtype=object)

    def __ne__(self, other: object) -> Any:
        equal = self.__eq__(other)
        return equal if equal is NotImplemented else ~equal

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        if dtype is not None and np.dtype(dtype).kind in "fiu":
            raise TypeError("Trajectories are not numbers. Pass the column through SignatureTransformer first.")
        if copy is False:
            raise ValueError("Trajectories cannot become a NumPy array without a copy.")
        return np.fromiter(self, dtype=object, count=len(self))

    def isna(self) -> Bools:
        return np.equal(self.draws.lengths, 0)

    def copy(self) -> Self:
        return type(self)(self.draws)  # the buffers are read-only, so sharing them is safe

    def take(self, indices: Any, *, allow_fill: bool = False, fill_value: Any = None) -> Self:
        draws, filler = self.draws, -1
        if allow_fill and not pd.isna(fill_value):
            draws, filler = concatenate([draws, _draws_in(fill_value)]), len(self)
        return type(self)(draws.take(take(np.arange(len(self)), indices, allow_fill=allow_fill, fill_value=filler)))

    def _formatter(self, boxed: bool = False) -> Callable[[Any], str]:
        return repr

    def _values_for_json(self) -> Array:
        return np.array([str(cell) if isinstance(cell, Trajectory) else None for cell in self], object)

    def _position(self, key: int) -> int:
        if not -len(self) <= key < len(self):
            raise IndexError(f"index {key} is out of bounds for axis 0 with size {len(self)}")
        return key % len(self)


def to_series(draws: Draws, ids: pd.Index | None, name: Any = None) -> pd.Series:
    """Wrap draws as the column that users handle."""
    return pd.Series(TrajectoryArray(draws), index=ids, name=name)


def trajectory_columns(frame: pd.DataFrame) -> list[Any]:
    """Return the labels of the columns that hold trajectories."""
    return [label for label, dtype in frame.dtypes.items() if isinstance(dtype, TrajectoryDtype)]


def _draws_in(cell: Any) -> Draws:
    if isinstance(cell, Trajectory):
        return cell.draws
    if isinstance(cell, str) and is_trajectory(cell):
        return Trajectory.from_text(cell).draws
    if pd.api.types.is_scalar(cell) and pd.isna(cell):
        return _NO_DRAWS
    raise TypeError(f"Expected a trajectory, got {cell!r}. Build trajectories with to_trajectories.")
