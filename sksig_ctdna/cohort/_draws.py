"""The draws of many patients in flat buffers: the form that every kernel reads."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from .._core.types import Array, Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Draws:
    """Read-only draws, sorted by patient and then by time, with at most one row for a time."""

    #: Patient i owns the rows from ``offsets[i]`` up to ``offsets[i + 1]``.
    offsets: Ints
    times: Floats
    #: Rows × markers, NaN where a marker was not measured.
    values: Floats
    markers: tuple[str, ...]
    #: Shaped like `values`. None stands for 1 throughout.
    exposure: Floats | None = None
    #: Whether the user gave an exposure for any marker. Without one, `exposure` counts the draws pooled in a row.
    has_exposure: bool = False
    #: Whether the times are dates, held as days since 1970.
    is_calendar: bool = False
    #: True only if no value is NaN, which spares later steps a pass over them.
    is_complete: bool = False
    #: One for each marker, None where it was not declared.
    units: tuple[str | None, ...] = ()
    #: "days" if the times came from dates or timedeltas, or were declared. None for plain numbers.
    time_unit: str | None = None
    #: Whether `landmark` has restarted the clock of these patients' outcome, which the times do not follow.
    outcome_restarted: bool = False
    #: The markers that have no exposure although others do, such as a concentration beside a count of reads.
    unexposed: tuple[str, ...] = ()
    #: Shaped like `values`: the results that were called positive although their value is 0. None stands for none.
    unquantified: Bools | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "units", self.units or (None,) * len(self.markers))
        # One memory layout and one mutability mean that numba compiles each kernel once.
        object.__setattr__(self, "offsets", read_only(self.offsets, np.int64))
        for name in ("times", "values", "exposure"):
            if (buffer := getattr(self, name)) is not None:
                object.__setattr__(self, name, read_only(buffer, np.float64))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(getattr(self, field.name) for field in fields(self))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> Ints:
        """The number of rows of each patient."""
        return self.offsets[1:] - self.offsets[:-1]

    @property
    def owners(self) -> Ints:
        """The position of the patient that each row belongs to."""
        return np.repeat(np.arange(len(self)), self.lengths)

    @property
    def ranks(self) -> Ints:
        """The place of each row among its patient's rows, from 0."""
        return np.arange(len(self.times)) - np.repeat(self.offsets[:-1], self.lengths)

    @property
    def levels(self) -> Floats:
        """Values per unit of exposure."""
        return self.values if self.exposure is None else read_only(self.values / self.exposure, np.float64)

    @property
    def exposure_or_ones(self) -> Floats:
        """The exposure of every value, spelled out."""
        return read_only(np.ones_like(self.values), np.float64) if self.exposure is None else self.exposure

    @property
    def exposed(self) -> tuple[bool, ...]:
        """For each marker, whether the user gave it an exposure."""
        return tuple(self.has_exposure and marker not in self.unexposed for marker in self.markers)

    @property
    def unquantified_or_false(self) -> Bools:
        """Which results are positive by the laboratory's call alone, spelled out."""
        return np.zeros(self.values.shape, bool) if self.unquantified is None else self.unquantified

    def is_positive(self, above: float = 0) -> Bools:
        """Rows × markers: whether the marker was detected. With a limit, its level must also be `above` that."""
        return np.asarray((self.levels > above) | (self.unquantified_or_false & (above == 0)))

    def with_levels(self, levels: Floats) -> Self:
        """Return the same visits with other levels, and no exposure or calls."""
        return replace(self, values=levels, exposure=None, has_exposure=False, unexposed=(), unquantified=None)

    def take(self, patients: Ints, at_most: int | None = None) -> Self:
        """Return the patients at these positions, with all or only their first draws. Position -1 has no draws."""
        starts = self.offsets[patients]
        lengths = np.where(patients < 0, 0, self.offsets[patients + 1] - starts)
        if at_most is not None:
            lengths = np.minimum(lengths, at_most)
        offsets = to_offsets(lengths)
        return self.with_rows(np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1]), offsets)

    def batches(self, size: int) -> Iterator[tuple[slice, Self]]:
        """Yield runs of patients and their places, without copying."""
        for first in range(0, len(self), size):
            offsets = self.offsets[first : first + size + 1]
            rows = slice(offsets[0], offsets[-1])
            buffers: dict[str, Any] = {name: buffer[rows] for name, buffer in self._cells().items()}
            yield (
                slice(first, first + size),
                replace(self, offsets=offsets - offsets[0], times=self.times[rows], **buffers),
            )

    def keep_rows(self, kept: Bools) -> Self:
        """Return every patient, with only the rows that are marked."""
        return self.with_rows(np.flatnonzero(kept), to_offsets(kept)[self.offsets])

    def select(self, markers: Sequence[int]) -> Self:
        """Return the markers at these positions, on the visits that measured at least one of them."""
        if list(markers) == list(range(len(self.markers))):
            return self
        exposed = self.exposed
        buffers: dict[str, Any] = {name: buffer[:, markers] for name, buffer in self._cells().items()}
        chosen = replace(
            self,
            **buffers,
            has_exposure=any(exposed[marker] for marker in markers),
            markers=tuple(self.markers[marker] for marker in markers),
            units=tuple(self.units[marker] for marker in markers),
        )
        return chosen.without_empty_rows()

    def without_empty_rows(self) -> Self:
        """Drop the visits at which no marker was measured."""
        measured = np.asarray(~np.isnan(self.values).all(axis=1))
        return self if measured.all() else self.keep_rows(measured)

    def sum_by_patient(self, per_row: Array) -> Floats:
        """Add up one number per row into one per patient."""
        sums, filled = np.zeros(len(self)), self.lengths > 0
        sums[filled] = np.add.reduceat(per_row, self.offsets[:-1][filled], dtype=np.float64)
        return sums

    def shown(self, times: Floats) -> Any:
        """Return times as the user gave them: dates, or numbers."""
        if not self.is_calendar:
            return times
        return pd.to_datetime(np.round(times * 86_400_000), unit="ms")

    def with_rows(self, rows: Ints, offsets: Ints) -> Self:
        """Return these rows, divided among patients by these offsets."""
        buffers: dict[str, Any] = {name: buffer.take(rows, axis=0) for name, buffer in self._cells().items()}
        return replace(self, offsets=offsets, times=self.times.take(rows), **buffers)

    def _cells(self) -> dict[str, Array]:
        """Return the buffers of rows × markers that these draws have, by the name of their field."""
        buffers = {"values": self.values, "exposure": self.exposure, "unquantified": self.unquantified}
        return {name: buffer for name, buffer in buffers.items() if buffer is not None}


def concatenate(parts: Sequence[Draws]) -> Draws:
    """Put the patients of several cohorts one after another."""
    filled = [part for part in parts if len(part.times)] or [parts[0]]
    if len({(part.markers, part.exposed, part.is_calendar) for part in filled}) > 1:
        raise ValueError("Trajectories can be combined only if their markers, exposure and kind of time agree.")
    units = [set(declared) - {None} for declared in zip(*(part.units for part in filled), strict=True)]
    if mixed := [sorted(declared) for declared in units if len(declared) > 1]:
        raise ValueError(f"Trajectories in different units cannot be combined: {mixed[0]}.")
    weighted = any(part.exposure is not None for part in filled)
    called = any(part.unquantified is not None for part in filled)
    return replace(
        filled[0],
        units=tuple(next(iter(declared), None) for declared in units),
        time_unit=filled[0].time_unit if all(part.time_unit for part in filled) else None,
        is_complete=all(part.is_complete for part in filled),
        offsets=to_offsets(np.concatenate([part.lengths for part in parts])),
        times=np.concatenate([part.times for part in filled]),
        values=np.concatenate([part.values for part in filled]),
        exposure=np.concatenate([part.exposure_or_ones for part in filled]) if weighted else None,
        unquantified=np.concatenate([part.unquantified_or_false for part in filled]) if called else None,
    )


def to_offsets(lengths: Array) -> Ints:
    """Return where each run of these lengths starts, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def read_only(array: Array, dtype: type) -> Array:
    """Return a contiguous view that cannot be written to, copying only if it must."""
    view: Array = np.ascontiguousarray(array, dtype).view()
    view.flags.writeable = False
    return view
