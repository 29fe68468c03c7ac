"""Running a signature program over blocks of patients, who share the lanes of the processor's vectors."""

import numpy as np

from .._core.compilation import inlined, kernel
from .._core.types import Floats, Ints
from ..cohort import Draws
from ._lanes import LANES, aligned_rows, multiply_add
from ._program import Program

_NEIGHBOURS = 16 * LANES
# Longer series count as one length.
_LONGEST = 255


def run_program(program: Program, draws: Draws, *, basepoint: bool = False, scale_time: bool = True) -> Floats:
    """Return patients × features, for draws that `without_gaps` has completed."""
    order = _like_lengths_together(draws.offsets)
    rows, features = aligned_rows(len(program.initial)), np.empty((len(draws), len(program.outputs)))
    rows[:] = program.initial[:, None]
    _run(program, draws.offsets, draws.times, draws.values, order, bool(basepoint), bool(scale_time), rows, features)
    return features


@kernel
def _like_lengths_together(offsets: Ints) -> Ints:
    """Order patients by length, so that few lanes idle, but only among neighbours, so that reads stay in cache."""
    order, places = np.empty(len(offsets) - 1, np.int64), np.empty(_LONGEST + 2, np.int64)
    for first in range(0, len(order), _NEIGHBOURS):
        patients = range(first, min(first + _NEIGHBOURS, len(order)))
        places[:], places[0] = 0, first
        for patient in patients:
            places[min(offsets[patient + 1] - offsets[patient], _LONGEST) + 1] += 1
        for length in range(_LONGEST):
            places[length + 1] += places[length]
        for patient in patients:
            length = min(offsets[patient + 1] - offsets[patient], _LONGEST)
            order[places[length]] = patient
            places[length] += 1
    return order


@kernel
def _run(
    program: Program,
    offsets: Ints,
    times: Floats,
    levels: Floats,
    order: Ints,
    basepoint: bool,
    scale_time: bool,
    rows: Floats,
    features: Floats,
) -> None:
    workspace, outputs, cells = rows.ctypes.data, program.outputs, rows.reshape(-1)
    written = features.reshape(-1)
    here, last, pace = np.zeros(LANES, np.uint64), np.zeros(LANES, np.uint64), np.zeros(LANES)
    for block in range(0, len(order), LANES):
        if block % _NEIGHBOURS == 0:
            # One sweep in memory order brings the neighbours into cache, far sooner than scattered access would.
            stop = min(block + _NEIGHBOURS, len(order))
            for cell in range(block * len(outputs), stop * len(outputs), 8):
                written[cell] = 0
            for row in range(offsets[block], offsets[stop], 2):
                pace[0] += times[row] + levels[row, 0]  # read for the cache's sake, and overwritten below
        used, n_steps = min(LANES, len(order) - block), 0
        for lane in range(LANES):
            patient = order[block + min(lane, used - 1)]
            start, end = offsets[patient], offsets[patient + 1] - 1
            here[lane], last[lane], n_steps = start, end, max(n_steps, end - start)
            pace[lane] = 1 / (times[end] - times[start]) if scale_time and end > start else 1.0
        _execute(program.start, workspace)
        if basepoint:
            for lane in range(LANES):
                rows[0, lane] = 0
                for marker in range(levels.shape[1]):
                    rows[marker + 1, lane] = levels[here[lane], marker]
            _execute(program.step, workspace)
        for _ in range(n_steps):
            for lane in range(LANES):
                # A path that has ended stays at its last point, which changes nothing.
                point, following = here[lane], min(here[lane] + np.uint64(1), last[lane])
                rows[0, lane] = (times[following] - times[point]) * pace[lane]
            for marker in range(levels.shape[1]):
                for lane in range(LANES):
                    point, following = here[lane], min(here[lane] + np.uint64(1), last[lane])
                    rows[marker + 1, lane] = levels[following, marker] - levels[point, marker]
            for lane in range(LANES):
                here[lane] = min(here[lane] + np.uint64(1), last[lane])
            _execute(program.step, workspace)
        _execute(program.finish, workspace)
        for lane in range(used):
            patient = np.uint64(order[block + lane])
            for feature in range(len(outputs)):
                features[patient, feature] = cells[np.uint64(outputs[feature] * LANES + lane)]


@inlined
def _execute(instructions: Ints, workspace: int) -> None:
    for line in range(len(instructions)):
        target, base = instructions[line, 0], instructions[line, 1]
        multiply_add(workspace, target, base, instructions[line, 2], instructions[line, 3])
