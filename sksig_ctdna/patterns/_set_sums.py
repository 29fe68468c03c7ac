"""Sums over sets of patients, and the score statistic built on them.

Neighbouring descriptions differ by few patients, so each sum is reached from the one before.
"""

import numpy as np

from .._core.compilation import inlined, kernel
from .._core.types import Array, Bits, Floats, Ints
from ._bits import popcount

#: In events. Added to every variance, it keeps a set with almost no information from standing out by chance.
DAMPING = 1.0


def set_sums(extents: Bits, columns: Floats) -> Floats:
    """Return sets × columns: the sums of patients × columns over each set."""
    return _all_sums(extents, np.vstack([columns, np.zeros(columns.shape[1])]))


@kernel
def _all_sums(extents: Bits, table: Floats) -> Floats:
    sums, running = np.empty((len(extents), table.shape[1])), np.zeros(table.shape[1])
    changes = np.empty((2, len(table) + 4), np.uint32)
    for row in range(len(extents) - 1, -1, -1):
        _move(extents, row, table, changes, running)
        for column in range(len(running)):
            sums[row, column] = running[column]
    return sums


@kernel
def permutation_maxima(extents: Bits, penalties: Floats, tables: Ints, total: float, event: float) -> Floats:
    """Return the largest penalised statistic of any set, for blocks × permutations.

    `tables` is blocks × (patients + 1) × (residuals, then variances, of each permutation). Its last row is zero.
    """
    lanes = tables.shape[2] // 2
    maxima, running = np.full((len(tables), lanes), -np.inf, np.float32), np.zeros(2 * lanes, np.int32)
    changes, residuals, variances = np.empty((2, tables.shape[1] + 4), np.uint32), running[:lanes], running[lanes:]
    for block in range(len(tables)):
        table, best = tables[block], maxima[block]
        for row in range(len(extents) - 1, -1, -1):
            _move(extents, row, table, changes, running)
            penalty = penalties[row]
            for lane in range(lanes):
                statistic = _statistic(residuals[lane], variances[lane], total, event) - penalty
                best[lane] = statistic if statistic > best[lane] else best[lane]
    return maxima


@kernel
def statistics_of(sums: Floats, total: float, event: float) -> Floats:
    """Return the statistic for each row of (residual, variance), exactly as `permutation_maxima` computes it."""
    statistics = np.empty(len(sums), np.float32)
    for row in range(len(sums)):
        statistics[row] = _statistic(sums[row, 0], sums[row, 1], total, event)
    return statistics


@inlined
def _statistic(residual: float, variance: float, total: float, event: float) -> np.float32:
    """Return the squared score over its variance, in units where one event counts `event`.

    A count of few events has a long upper tail. On that side a third of the score is added to the variance, as in
    Bernstein's inequality, so that small sets and large ones have tails of like weight.
    """
    score, share = np.float32(residual), np.float32(variance) * np.float32(1 / total)
    spread = np.float32(variance) * (np.float32(1) - share)
    skew = score * (np.float32(1) - share - share) * np.float32(1 / 3)
    zero = np.float32(0)
    spread = (spread if spread > zero else zero) + (skew if skew > zero else zero) + np.float32(DAMPING * event)
    return score * score / (spread * np.float32(event))


@inlined
def _move(extents: Bits, row: int, table: Array, changes: Ints, running: Array) -> None:
    """Turn the sums of the set in the next row into those of this row, or start afresh if that is less work.

    Rows run from the last to the first, because a chain of conditions then grows patient by patient.
    """
    previous, size, distance = min(row + 1, len(extents) - 1), 0, 0
    for word in range(extents.shape[1]):
        size += popcount(extents[row, word])
        distance += popcount(extents[row, word] ^ extents[previous, word])
    keep = ~np.uint64(0)
    if previous == row or size <= distance:
        keep = np.uint64(0)
        for lane in range(len(running)):
            running[lane] = 0

    for side in range(2):
        count = np.uint64(0)
        for word in range(extents.shape[1]):
            before, now = extents[previous, word] & keep, extents[row, word]
            changed = before & ~now if side else now & ~before
            while changed:
                changes[side, count] = 64 * word + popcount(~changed & (changed - np.uint64(1)))
                changed &= changed - np.uint64(1)
                count += np.uint64(1)
        for padding in range(np.uint64(3)):
            changes[side, count + padding] = len(table) - 1
        for first in range(np.uint64(0), count, np.uint64(4)):  # four at a time spare the running sums most traffic
            a, b = changes[side, first], changes[side, first + np.uint64(1)]
            c, d = changes[side, first + np.uint64(2)], changes[side, first + np.uint64(3)]
            if side:
                for lane in range(len(running)):
                    running[lane] -= table[a, lane] + table[b, lane] + table[c, lane] + table[d, lane]
            else:
                for lane in range(len(running)):
                    running[lane] += table[a, lane] + table[b, lane] + table[c, lane] + table[d, lane]
