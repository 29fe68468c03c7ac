"""Running a signature program over blocks of patients, who share the lanes of the processor's vectors."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from .._core.compilation import kernel
from .._core.types import Array, Floats, Ints
from ..cohort import Draws
from ._chen import RUN, extend, horner_rows
from ._lanes import LANES, aligned_rows, load, multiply, multiply_add, store
from ._program import Program
from ._transfer import increment_rows, read_increments, write_features

# Patients are sorted by length only among this many neighbours, so that reads stay in cache.
_NEIGHBOURS = 512
# Starting a thread costs about as much as this many multiply-adds.
_WORK_FOR_A_THREAD = 1_000_000


def run_program(
    program: Program, draws: Draws, *, basepoint: bool = False, scale_time: bool = True, n_threads: int = 1
) -> Floats:
    """Return patients × features, for draws that `without_gaps` has completed."""
    if program.n_channels > len(draws.markers) + 1:  # the kernel cannot check the bounds of its vectors
        raise ValueError(f"A word reads {program.n_channels - 1} markers, but there are {len(draws.markers)}.")
    features, order = np.empty((len(draws), len(program.outputs))), like_lengths_together(draws.lengths)

    def run(patients: Ints) -> None:
        # The last patient fills the last block, and one more for the kernel to look ahead to.
        patients = np.concatenate([patients, patients[-1:].repeat(-len(patients) % LANES + LANES)], dtype=np.int64)
        slots = increment_rows(len(draws.markers))
        path = draws.offsets, draws.times, draws.values, int(basepoint), bool(scale_time), patients
        workspace = program.workspace(), horner_rows(program.depth), aligned_rows(len(slots) + 1 + LANES)
        spans = np.empty((4, LANES), np.int64)
        _run(program.passes, program.finish, program.outputs, *path, *workspace, slots, spans, features)

    work = len(draws.times) * (len(program.words) + LANES)
    if (n_threads := min(n_threads, work // _WORK_FOR_A_THREAD)) <= 1:
        run(order)
    else:  # joblib polls its workers every 10 ms, which is longer than most of these calls
        with ThreadPoolExecutor(n_threads - 1) as pool:
            own, *others = np.array_split(order, n_threads)
            running = pool.map(run, others)
            run(own)
            list(running)
    return features


def like_lengths_together(lengths: Ints) -> Ints:
    """Return an order of the patients in which few lanes idle."""
    if not len(lengths) or lengths.min() == lengths.max():
        return np.arange(len(lengths))
    keys = np.full((-(-len(lengths) // _NEIGHBOURS), _NEIGHBOURS), 255, np.uint8)  # bytes get a radix sort
    keys.reshape(-1)[: len(lengths)] = np.minimum(lengths, 255)
    order = np.argsort(keys, kind="stable") + _NEIGHBOURS * np.arange(len(keys))[:, None]
    return order.reshape(-1)[: len(lengths)]


@kernel
def _run(
    passes: Array,
    finish: Ints,
    outputs: Ints,
    offsets: Ints,
    times: Floats,
    levels: Floats,
    basepoint: int,
    scale_time: bool,
    patients: Ints,
    rows: Floats,
    horner: Floats,
    increments: Floats,
    slots: Ints,
    spans: Ints,
    features: Floats,
) -> None:
    terms, index = rows.ctypes.data, np.uint64  # unsigned indices spare the check for negative ones
    # After the increments come a row for each patient's pace of time, and the rows that reading works in.
    steps, pace = np.int64(increments.ctypes.data), len(slots)
    staging = steps + increments.strides[0] * (pace + 1)
    for block in range(0, len(patients) - LANES, LANES):
        longest = 1
        for lane in range(LANES):
            patient, coming = index(patients[index(block + lane)]), index(patients[index(block + LANES + lane)])
            first, last = offsets[patient], offsets[patient + index(1)] - 1
            spans[0, lane], spans[1, lane], spans[2, lane] = first - basepoint, first, last
            spans[3, lane], longest = offsets[coming], max(longest, last - first + basepoint)
            is_scaled = scale_time and last > first
            increments[index(pace), lane] = 1 / (times[index(last)] - times[index(first)]) if is_scaled else 1.0
        for done in range(0, longest, RUN):
            n_segments, own_slots = min(RUN, longest - done), np.int64(slots.ctypes.data)
            for points, width in ((times.ctypes.data, np.int64(1)), (levels.ctypes.data, levels.shape[1])):
                read_increments(np.int64(points), width, spans, done, n_segments, staging, steps, own_slots)
                own_slots += 8 * RUN
            for segment in range(n_segments):
                store(steps, segment, multiply(load(steps, segment), load(steps, pace)))
            if basepoint and not done:  # the rise from the basepoint takes no time
                store(steps, 0, load(terms, 0))
            extend(passes, terms, horner.ctypes.data, increments.ctypes.data, n_segments, done == 0)
        for line in range(len(finish)):
            base, left, right = finish[line, 1], finish[line, 2], finish[line, 3]
            store(terms, finish[line, 0], multiply_add(load(terms, base), load(terms, left), load(terms, right)))
        write_features(rows, outputs, patients, block, features)
