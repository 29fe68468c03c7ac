"""The upper tail of a weighted sum of negative-binomial counts, given their total.

Small totals are enumerated. In larger ones only the coarse draws are: those in which a single count moves the sum so
far that no smooth curve fits its distribution. The other draws get an approximation.
"""

import math

import numpy as np

from ..._core.compilation import borrowed, inlined, kernel
from ..._core.types import Floats, Ints
from ._count_enumeration import exact_tail
from ._count_saddlepoint import smooth_tail

MAX_EXACT_TOTAL = 40
#: Branches that the enumeration of one coefficient may visit: above the mean, and below it.
MAX_EXACT_WORK = 20_000, 2_000

# A draw is coarse if one count in it moves the sum by more than a third of its standard deviation. That needs a mean
# count under 9.
_COARSE = 9.0
# The most combinations of counts in the coarse draws. More are needed only far out in the tail.
_MAX_COMBINATIONS = 2_000


def log_count_tails(offsets: Ints, counts: Floats, exposure: Floats, weights: Floats, dispersion: float) -> Floats:
    """Return patients × coefficients: log P(Σ weight × count / exposure >= observed | total)."""
    log_p, workspace = np.zeros((len(offsets) - 1, len(weights))), np.empty((4, np.diff(offsets).max(initial=0)))
    _fill(offsets, counts, exposure, weights, float(dispersion), workspace, log_p)
    return log_p


@kernel
def _fill(
    offsets: Ints,
    counts: Floats,
    exposure: Floats,
    weights: Floats,
    dispersion: float,
    workspace: Floats,
    log_p: Floats,
) -> None:
    all_counts, all_exposure, rows = borrowed(counts), borrowed(exposure), borrowed(workspace)
    means, shares, slopes, scratch = rows[0], rows[1], rows[2], rows[3]
    for patient in range(len(log_p)):
        first, stop = offsets[patient], offsets[patient + 1]
        n, total = (
            stop - first,
            _fit_steady(all_counts[first:stop], all_exposure[first:stop], dispersion, means, shares),
        )
        if total == 0:
            continue
        least = np.inf
        for i in range(n):
            least = min(least, means[i])
        for coefficient in range(len(weights)):
            excess, size, tail = 0.0, 0.0, np.nan
            for i in range(n):
                slopes[i] = weights[coefficient, first + i] / means[i]
                excess += slopes[i] * (counts[first + i] - means[i])
                size += abs(weights[coefficient, first + i])
            if size < 1e-12:
                continue
            if total <= MAX_EXACT_TOTAL:
                work = MAX_EXACT_WORK[0 if excess > 0 else 1]
                tail = exact_tail(slopes[:n], means[:n], int(total), excess, dispersion, work)
            if np.isnan(tail) and least < _COARSE:
                tail = _coarse_tail(slopes[:n].copy(), means[:n].copy(), shares[:n].copy(), excess, dispersion)
            if np.isnan(tail):
                tail = smooth_tail(n, slopes, means, shares, excess, dispersion, scratch)
            log_p[patient, coefficient] = min(tail, 0.0)


@kernel
def _coarse_tail(slopes: Floats, means: Floats, shares: Floats, excess: float, dispersion: float) -> float:
    """Average the tail of the other draws over the counts in the coarse ones. Return NaN if none is coarse."""
    n, combinations, sizes = len(slopes), 1, np.empty(len(slopes), np.int64)
    while n > 1:
        variance, top = 0.0, 0
        for i in range(n):
            variance += slopes[i] ** 2 * means[i] * (1 + dispersion * means[i])
            top = i if abs(slopes[i]) > abs(slopes[top]) else top
        # The range takes in the count that would reach the observed sum alone, and the bulk of the tail beyond it.
        reach = means[top] + (max(excess, 0.0) / slopes[top] if slopes[top] > 0 else 0.0)
        size = reach + 4 * math.sqrt(means[top] * (1 + dispersion * means[top])) + 5
        if _COARSE * slopes[top] ** 2 <= variance or combinations * size > _MAX_COMBINATIONS:
            break
        n -= 1
        for part in (slopes, means, shares):
            part[top], part[n] = part[n], part[top]
        sizes[n] = int(size)
        combinations *= sizes[n]
    if n == len(slopes):
        return np.nan

    total = variance = mean_sum = 0.0
    for i in range(n):
        total += shares[i] * means[i]
        variance += shares[i] ** 2 * means[i] * (1 + dispersion * means[i])
        mean_sum += slopes[i] * means[i]
    rest_slopes, rest_means, scratch = np.empty(n), np.empty(n), np.empty(n)
    tail = whole = 0.0
    for combination in range(combinations):
        mass, left, short, digits = 1.0, total, excess, combination
        for i in range(n, len(slopes)):
            digits, count = divmod(digits, sizes[i])
            for earlier in range(count):
                mass *= means[i] * (1 + dispersion * earlier) / (1 + dispersion * means[i]) / (earlier + 1)
            left -= shares[i] * (count - means[i])
            short -= slopes[i] * (count - means[i])
        if left < -1e-9 * total:
            continue
        # The chance that the other draws hold what is left of the total, by Efron's double Poisson density.
        ratio = max(left / total, 1e-9)
        mass *= math.exp((ratio - 1 - ratio * math.log(ratio)) * total**2 / variance) / math.sqrt(left + 1 / 6)
        for i in range(n):
            rest_slopes[i], rest_means[i] = slopes[i], means[i] * ratio
        short -= mean_sum * (ratio - 1) + 1e-8 * (abs(excess) + abs(mean_sum))  # rounding must not break a tie
        tail += mass * math.exp(min(smooth_tail(n, rest_slopes, rest_means, shares, short, dispersion, scratch), 0.0))
        whole += mass
    return math.log(tail / whole) if tail > 0 else np.nan


@inlined
def _fit_steady(counts: Floats, exposure: Floats, dispersion: float, means: Floats, shares: Floats) -> float:
    """Fill in the means of a steady level, and how much each count weighs in the total. Return the plain total.

    Under biological noise a deep draw tells little more than a shallow one, so its counts weigh less. With Poisson
    counts or equal exposures they all weigh the same.
    """
    total = rate = 0.0
    shares[: len(counts)] = 1.0
    for refinement in range(4):
        weighted_total = weighted_exposure = 0.0
        for i in range(len(counts)):
            if refinement:
                shares[i] = (1 + dispersion * rate * exposure[0]) / (1 + dispersion * rate * exposure[i])
            weighted_total += shares[i] * counts[i]
            weighted_exposure += shares[i] * exposure[i]
        previous, rate = rate, weighted_total / weighted_exposure
        total = total if refinement else weighted_total
        if total <= MAX_EXACT_TOTAL or not dispersion or rate == previous:
            break
    for i in range(len(counts)):
        means[i] = rate * exposure[i]
    return total
