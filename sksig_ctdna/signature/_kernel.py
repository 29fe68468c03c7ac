"""Running a signature program over blocks of patients, who share the lanes of the processor's vectors."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from .._core.compilation import kernel
from .._core.types import Floats, Ints
from ..cohort import Draws
from ._chen import RUN, extend, horner_rows
from ._lanes import LANES, aligned_rows, load, multiply_add, prefetch, store
from ._program import Program

# Patients are sorted by length only among this many neighbours, so that reads stay in cache.
_NEIGHBOURS = 32 * LANES
# Features written at a time: their rows stay in cache while each lane takes its own.
_TILE = 64
_CACHE_LINE = 64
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
        rows, horner = program.workspace(), horner_rows(program.depth)
        increments = aligned_rows((len(draws.markers) + 1) * RUN)
        path = draws.offsets, draws.times, draws.values, int(basepoint), bool(scale_time), patients
        _run(program.tree, program.depth, program.finish, program.outputs, *path, rows, horner, increments, features)

    work = len(draws.times) * (len(program.tree) + LANES)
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
    tree: Ints,
    depth: int,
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
    features: Floats,
) -> None:
    terms, index = rows.ctypes.data, np.uint64  # unsigned indices spare the check for negative ones
    cells, points, n_markers = increments.reshape(-1), levels.reshape(-1), levels.shape[1]
    for block in range(0, len(patients), LANES):
        used, longest = min(LANES, len(patients) - block), 1
        for lane in range(used):
            patient = index(patients[block + lane])
            longest = max(longest, offsets[patient + index(1)] - offsets[patient] - 1 + basepoint)
        for done in range(0, longest, RUN):
            n_segments = min(RUN, longest - done)
            for lane in range(LANES):
                patient = index(patients[block + min(lane, used - 1)])
                first, last = offsets[patient], offsets[patient + index(1)] - 1
                pace = 1 / (times[last] - times[first]) if scale_time and last > first else 1.0
                start = min(first + done - basepoint, last)
                if longest > RUN:  # the processor cannot follow this many streams by itself
                    coming = offsets[index(patients[min(block + LANES + lane, len(patients) - 1)])] + done
                    for line in range(0, 8 * RUN, _CACHE_LINE):
                        prefetch(np.int64(times.ctypes.data) + 8 * coming + line)
                    for line in range(0, levels.strides[0] * RUN, _CACHE_LINE):
                        prefetch(np.int64(levels.ctypes.data) + levels.strides[0] * coming + line)
                own, before = min(n_segments, last - start), times[index(max(start, first))]
                for segment in range(own):
                    after = times[index(start + segment + 1)]
                    cells[index(segment * LANES + lane)], before = (after - before) * pace, after
                for marker in range(n_markers):
                    before = 0.0 if start < first else points[index(start * n_markers + marker)]
                    for segment in range(own):
                        after = points[index((start + segment + 1) * n_markers + marker)]
                        cells[index(((marker + 1) * RUN + segment) * LANES + lane)], before = after - before, after
                for segment in range(own, n_segments):  # a path that has ended stays where it is
                    for channel in range(n_markers + 1):
                        cells[index((channel * RUN + segment) * LANES + lane)] = 0.0
            extend(tree, depth, terms, horner.ctypes.data, increments.ctypes.data, n_segments, done == 0)
        for line in range(len(finish)):
            base, left, right = finish[line, 1], finish[line, 2], finish[line, 3]
            store(terms, finish[line, 0], multiply_add(load(terms, base), load(terms, left), load(terms, right)))
        for tile in range(0, len(outputs), _TILE):
            for lane in range(used):
                patient = index(patients[block + lane])
                for feature in range(tile, min(tile + _TILE, len(outputs))):
                    features[patient, index(feature)] = rows[outputs[index(feature)], index(lane)]
