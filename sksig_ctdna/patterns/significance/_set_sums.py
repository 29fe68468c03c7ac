"""Sums over sets of patients, and the score statistic built on them.

Neighbouring descriptions differ by few patients, so each sum is reached from the one before. The terms are whole
numbers, which makes sums exact: ties are true ties, and the order of the work cannot matter.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..._core.compilation import kernel
from ..._core.types import Bits, Floats, Ints
from ..search import lowest_bit, popcount
from ._vectors import ROWS, WIDTH, add_rows

#: In events. Added to every variance, it keeps a set with almost no information from standing out by chance.
DAMPING = 1.0


def whole_number_scale(largest: Any, n_patients: int) -> Any:
    """Return the factor after which `ROWS` terms add up within 16 bits, and all of them within 32."""
    return min(2**15 // ROWS - 1, 2**30 / n_patients) / np.maximum(largest, 1e-12)


def set_sums(chunks: Iterable[Bits], columns: Floats) -> Floats:
    """Return sets × columns: the sums of patients × columns over each set, each term rounded to about four digits."""
    scales = whole_number_scale(np.abs(columns).max(axis=0), len(columns))
    table = np.zeros((len(columns) + 1, -(-columns.shape[1] // WIDTH) * WIDTH), np.int16)
    table[:-1, : len(scales)] = np.rint(columns * scales)
    runs = (_run(sets, table, np.arange(len(scales)), np.zeros(len(sets), np.float32), 0, 1, 1) for sets in chunks)
    sums: Floats = np.vstack([part for part, _ in runs]) / scales
    return sums


def permutation_maxima(extents: Bits, costs: Floats, table: Ints, total: float, event: float) -> tuple[Floats, Floats]:
    """Return each set's statistic in the first lane, and in every lane the largest of any set less its cost.

    `table` is (patients + 1) × (the residuals of each lane, then their variances). Its last row is zero, and
    its width a multiple of `WIDTH`.
    """
    lanes = table.shape[1] // 2
    sums, maxima = _run(extents, table, np.array([0, lanes]), costs, lanes, total, event)
    scores, variances = sums.T.astype(np.float32)
    return score_statistic(scores, variances, np.float32(1 / total), np.float32(event)), maxima


def score_statistic(score: Any, variance: Any, per_total: Any, event: Any) -> Any:
    """Return the squared score over its variance, in units where one event counts `event`.

    A count of few events has a long upper tail. On that side a third of the score is added to the variance, as in
    Bernstein's inequality, so that small sets and large ones have tails of like weight.
    """
    share = variance * per_total
    rest = np.float32(1) - share
    spread, skew = variance * rest, score * (rest - share) * np.float32(1 / 3)
    positive_parts = ((spread + abs(spread)) + (skew + abs(skew))) * np.float32(0.5)
    return score * score / ((positive_parts + np.float32(DAMPING) * event) * event)


_compiled_statistic = kernel(score_statistic)


def _run(
    extents: Bits, table: Ints, kept: Ints, costs: Floats, lanes: int, total: float, event: float
) -> tuple[Ints, Floats]:
    sums, maxima = np.empty((len(extents), len(kept)), np.int32), np.full(lanes, -np.inf, np.float32)
    scratch = np.zeros(table.shape[1], np.int32), np.empty(len(table) + ROWS, np.int64)
    _walk(extents, table, kept, sums, costs, np.float32(1 / total), np.float32(event), maxima, *scratch)
    return sums, maxima


@kernel
def _walk(
    extents: Bits,
    table: Ints,
    kept: Ints,
    sums: Ints,
    costs: Floats,
    per_total: np.float32,
    event: np.float32,
    maxima: Floats,
    running: Ints,
    changes: Ints,
) -> None:
    """Fill `sums` with the `kept` columns of each set's sum, and raise `maxima`.

    Rows run from the last to the first, because a chain of conditions then grows patient by patient.
    """
    n_rows, n_words = extents.shape
    previous, lanes = np.uint64(n_rows - 1), np.uint64(len(maxima))
    for step in range(n_rows):
        row, size, distance, lost = np.uint64(n_rows - 1 - step), 0, 0, np.uint64(0)
        for word in range(n_words):
            size += popcount(extents[row, word])
            distance += popcount(extents[row, word] ^ extents[previous, word])
            lost |= extents[previous, word] & ~extents[row, word]
        keep = ~np.uint64(0)
        if step == 0 or size <= distance:  # starting afresh is less work
            keep = lost = np.uint64(0)
            for column in range(len(running)):
                running[column] = 0

        for leaving in range(2 if lost else 1):
            count = np.uint64(0)
            for word in range(n_words):
                before, now = extents[previous, word] & keep, extents[row, word]
                changed = before & ~now if leaving else now & ~before
                while changed:
                    changes[count] = (64 * word + lowest_bit(changed)) * len(running)
                    changed &= changed - np.uint64(1)
                    count += np.uint64(1)
            for padding in range(ROWS - 1):
                changes[count + np.uint64(padding)] = (len(table) - 1) * len(running)
            for first in range(0, np.int64(count), ROWS):
                starts = changes[first], changes[first + 1], changes[first + 2], changes[first + 3]
                for column in range(0, len(running), WIDTH):
                    add_rows(running, table, starts, column, 1 - 2 * leaving)

        cost = costs[row]
        for lane in range(len(maxima)):
            score, variance = np.float32(running[lane]), np.float32(running[lanes + np.uint64(lane)])
            statistic = _compiled_statistic(score, variance, per_total, event) - cost
            maxima[lane] = statistic if statistic > maxima[lane] else maxima[lane]
        for place in range(len(kept)):
            sums[row, place] = running[kept[place]]
        previous = row
