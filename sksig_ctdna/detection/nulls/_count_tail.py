"""The upper tail of a weighted sum of negative-binomial counts, given their total.

Small totals are enumerated. In larger ones only the coarse draws are: those in which a single count moves the sum so
far that no smooth curve fits its distribution. The other draws get an approximation.
"""

import math

import numpy as np

from ..._core.compilation import borrowed, inlined, kernel, subroutine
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
# Steps towards the maximum-likelihood level under unequal exposures.
_REFINEMENTS = 3


def log_count_tails(
    offsets: Ints, counts: Floats, exposure: Floats, weights: Floats, dispersion: float, rough: bool, enumerated: bool
) -> Floats:
    """Return patients × coefficients: log P(Σ weight × count / exposure >= observed | total).

    If `rough`, the normal distribution serves further into the tail. Unless `enumerated`, no count is enumerated.
    """
    log_p, workspace = np.full((len(offsets) - 1, len(weights)), np.nan), np.empty((4, np.diff(offsets).max(initial=0)))
    patients = offsets, counts, exposure, weights, float(dispersion), workspace, log_p
    # Many cohorts never need the second pass, and so never wait for it to compile.
    if _fill_smooth_or_exact(*patients, rough, enumerated):
        _fill_coarse(*patients)
    return log_p.clip(max=0)


@kernel
def _fill_smooth_or_exact(
    offsets: Ints,
    counts: Floats,
    exposure: Floats,
    weights: Floats,
    dispersion: float,
    workspace: Floats,
    log_p: Floats,
    rough: bool,
    enumerated: bool,
) -> bool:
    """Return whether any tail is left as NaN, because a draw may be coarse."""
    all_counts, all_exposure, all_weights, rows = (
        borrowed(counts),
        borrowed(exposure),
        borrowed(weights),
        borrowed(workspace),
    )
    means, shares, slopes, scratch, any_left = rows[0], rows[1], rows[2], rows[3], False
    for patient in range(len(log_p)):
        first, n = offsets[patient], offsets[patient + 1] - offsets[patient]
        total, least = _fit_steady(all_counts, all_exposure, first, n, dispersion, means, shares)
        for coefficient in range(len(weights)):
            excess, tail = _weigh(all_counts, all_weights[coefficient], first, n, means, slopes), np.nan
            if np.isnan(excess):
                tail = 0.0
            elif enumerated and total <= MAX_EXACT_TOTAL:
                work = MAX_EXACT_WORK[0] if excess > 0 else MAX_EXACT_WORK[1]
                tail = exact_tail(n, slopes, means, int(total), excess, dispersion, work)
            elif not enumerated or least >= _COARSE:
                tail = smooth_tail(n, slopes, means, shares, excess, dispersion, scratch, rough)
            log_p[patient, coefficient], any_left = tail, any_left or np.isnan(tail)
    return any_left


@kernel
def _fill_coarse(
    offsets: Ints,
    counts: Floats,
    exposure: Floats,
    weights: Floats,
    dispersion: float,
    workspace: Floats,
    log_p: Floats,
) -> None:
    means, shares, slopes, scratch = workspace[0], workspace[1], workspace[2], workspace[3]
    for patient in range(len(log_p)):
        first, n = offsets[patient], offsets[patient + 1] - offsets[patient]
        for coefficient in range(len(weights)):
            if np.isnan(log_p[patient, coefficient]):
                _fit_steady(counts, exposure, first, n, dispersion, means, shares)
                excess = _weigh(counts, weights[coefficient], first, n, means, slopes)
                tail = _coarse_tail(slopes[:n], means[:n], shares[:n], excess, dispersion)
                if np.isnan(tail):
                    tail = smooth_tail(n, slopes, means, shares, excess, dispersion, scratch, False)
                log_p[patient, coefficient] = tail


@inlined
def _weigh(counts: Floats, weights: Floats, first: int, n: int, means: Floats, slopes: Floats) -> float:
    """Fill in what one count of each draw adds to the sum. Return the sum less its mean, or NaN if it cannot vary."""
    excess = size = 0.0
    for i in range(n):
        slopes[i] = weights[first + i] / means[i]
        excess += slopes[i] * (counts[first + i] - means[i])
        size += abs(weights[first + i])
    return excess if size > 1e-12 and means[0] > 0 else np.nan


@subroutine
def _coarse_tail(slopes: Floats, means: Floats, shares: Floats, excess: float, dispersion: float) -> float:
    """Average the tail of the other draws over the counts in the coarse ones, which it moves to the end.

    Return NaN if none is coarse.
    """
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
        tail += mass * math.exp(
            min(smooth_tail(n, rest_slopes, rest_means, shares, short, dispersion, scratch, False), 0.0)
        )
        whole += mass
    return math.log(tail / whole) if tail > 0 else np.nan


@inlined
def _fit_steady(
    counts: Floats, exposure: Floats, first: int, n: int, dispersion: float, means: Floats, shares: Floats
) -> tuple[float, float]:
    """Fill in the means of a steady level, and how much each count weighs in the total.

    Under biological noise a deep draw tells little more than a shallow one, so its counts weigh less. With Poisson
    counts or equal exposures they all weigh the same. Return the plain total, and the least mean.
    """
    total = whole = 0.0
    least, most = np.inf, 0.0
    for i in range(n):
        shares[i], total, whole = 1.0, total + counts[first + i], whole + exposure[first + i]
        least, most = min(least, exposure[first + i]), max(most, exposure[first + i])
    rate = total / whole
    for _ in range(_REFINEMENTS if total > MAX_EXACT_TOTAL and dispersion and least < most else 0):
        weighted_total = weighted_exposure = 0.0
        for i in range(n):
            shares[i] = (1 + dispersion * rate * exposure[first]) / (1 + dispersion * rate * exposure[first + i])
            weighted_total += shares[i] * counts[first + i]
            weighted_exposure += shares[i] * exposure[first + i]
        rate = weighted_total / weighted_exposure
    for i in range(n):
        means[i] = rate * exposure[first + i]
    return total, rate * least
