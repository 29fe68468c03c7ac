"""Moving numbers between a block of patients, whose own numbers lie together, and the lanes. Both ways transpose."""

from functools import cache

import numpy as np

from .._core.compilation import subroutine
from .._core.types import Floats, Ints
from ._chen import RUN
from ._lanes import LANES, ROW_BYTES, load_between, prefetch, store, subtract, transpose

_LANE_NUMBERS = np.arange(LANES, dtype=np.int64)


@cache
def increment_rows(n_markers: int) -> Ints:
    """Return the row that `extend` reads for each increment of a run: those of time, then those of levels by draw."""
    rows = np.arange((n_markers + 1) * RUN, dtype=np.int64).reshape(-1, RUN)
    return np.concatenate([rows[0], rows[1:].T.ravel()])


@subroutine
def read_increments(
    points: np.int64,
    width: np.int64,
    spans: Ints,
    done: int,
    n_segments: int,
    staging: np.int64,
    increments: np.int64,
    rows: np.int64,
) -> None:
    """Fill some `rows` of `increments` from a table of `points` × `width`, for the segments after the first `done`.

    All four are addresses, as is `staging`, which has LANES rows to work in. For each lane, `spans` has the point where
    its path starts, its patient's first and last point, and the first point of the next block. A path is at zero
    before the first point, and stays where it is after the last.
    """
    lane_numbers, end = np.int64(_LANE_NUMBERS.ctypes.data), int((done + n_segments) * width)
    for position in range(done * width, end, LANES):
        for lane in range(LANES):
            start = spans[0, lane] * width + position
            first, stop = spans[1, lane] * width - start, spans[2, lane] * width - start
            after = load_between(points + 8 * (start + width), 0, stop)
            store(staging, lane, subtract(after, load_between(points + 8 * start, first, stop)))
            prefetch(points + 8 * (spans[3, lane] * width + position))  # too many streams for the processor to follow
        own_rows = rows + 8 * (position - done * width)
        transpose((staging, ROW_BYTES, lane_numbers), (increments, ROW_BYTES, own_rows))


@subroutine
def write_features(terms: Floats, outputs: Ints, patients: Ints, block: int, features: Floats) -> None:
    """Copy the `outputs` among the rows of `terms` to the features of the patients from position `block`."""
    if len(outputs) < LANES:
        for lane in range(LANES):
            patient = np.uint64(patients[np.uint64(block + lane)])
            for feature in range(len(outputs)):
                features[patient, feature] = terms[np.uint64(outputs[feature]), lane]
        return
    source, rows = np.int64(terms.ctypes.data), np.int64(outputs.ctypes.data)
    target, owners = np.int64(features.ctypes.data), np.int64(patients.ctypes.data) + 8 * block
    for square in range(0, len(outputs), LANES):
        column = min(square, len(outputs) - LANES)  # the last square overlaps the one before it
        transpose((source, ROW_BYTES, rows + 8 * column), (target + 8 * column, features.strides[0], owners))
