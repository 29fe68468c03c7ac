"""The upper tail of a weighted sum of negative-binomial counts, given their total.

Three methods share the work. Small totals are enumerated. Otherwise a skewness-corrected normal law serves for
p-values above 0.1, and Skovgaard's double saddlepoint for the rest.
"""

import math

import numpy as np

from ..._compile import kernel
from ..._typing import Floats, Ints
from .count_enumeration import exact_tail

MAX_EXACT_TOTAL = 40
#: Branches that the enumeration of one coefficient may visit: in the upper tail, and elsewhere.
MAX_EXACT_WORK = 20_000, 2_000

# The normal quantile of p = 0.1. A very skewed law needs the saddlepoint sooner.
_TAIL_BEGINS = 1.28
_TIE = 1e-9
_MAX_NEWTON_STEPS = 200


@kernel
def log_count_tails(offsets: Ints, counts: Floats, exposure: Floats, weights: Floats, dispersion: float) -> Floats:
    """Return patients × coefficients: log P(Σ weight × count / exposure >= observed | total)."""
    log_p = np.zeros((len(offsets) - 1, len(weights)))
    longest = 0
    for patient in range(len(log_p)):
        longest = max(longest, offsets[patient + 1] - offsets[patient])
    means, shares, slopes = np.empty(longest), np.empty(longest), np.empty(longest)
    variances, inverses, scratch = np.empty(longest), np.empty(longest), np.empty(longest)

    for patient in range(len(log_p)):
        first, stop = offsets[patient], offsets[patient + 1]
        n, total = stop - first, _fit_steady(counts[first:stop], exposure[first:stop], dispersion, means, shares)
        if total == 0:
            continue
        total_variance = 0.0
        for i in range(n):
            inverses[i], variances[i] = 1 / means[i], means[i] * (1 + dispersion * means[i])
            total_variance += shares[i] ** 2 * variances[i]

        for coefficient in range(len(weights)):
            # Given the total, any multiple of it may be taken off the sum. This one leaves the two uncorrelated.
            centre = excess = second = third = drift = 0.0
            for i in range(n):
                slopes[i] = weights[coefficient, first + i] * inverses[i]
                centre += slopes[i] * shares[i] * variances[i]
            centre /= total_variance
            for i in range(n):
                slope = slopes[i] = slopes[i] - centre * shares[i]
                skew = variances[i] * (1 + 2 * dispersion * means[i])
                excess += slope * (counts[first + i] - means[i])
                second += slope * slope * variances[i]
                third += slope * slope * slope * skew
                drift += slope * shares[i] ** 2 * skew
            if second * total < 1e-24:  # every weight is zero
                continue
            # The sum lies on a lattice. Its step is the least change when one count moves to a neighbouring draw.
            step, negligible = np.inf, _TIE * (abs(slopes[0]) + abs(slopes[n // 2]) + abs(slopes[n - 1]))
            for i in range(1, n):
                gap = abs(slopes[i] - slopes[i - 1])
                step = gap if negligible < gap < step else step
            spread = math.sqrt(second)
            z = (excess + drift / (2 * total_variance)) / spread * math.sqrt(1 + dispersion / n)

            skewness, tail = third / (second * spread), np.nan
            in_tail = max(z, _without_skew(z, skewness)) > (_TAIL_BEGINS if abs(skewness) < 1 else _TAIL_BEGINS / 2)
            if total <= MAX_EXACT_TOTAL:
                tail = exact_tail(
                    slopes[:n], means[:n], int(total), excess, dispersion, MAX_EXACT_WORK[0 if in_tail else 1]
                )
            if np.isnan(tail) and in_tail:
                tail = _saddlepoint(n, slopes, means, shares, step, spread, excess, dispersion, scratch)
            elif np.isnan(tail):
                tail = _log_normal_tail(_without_skew(z - step / (2 * spread), skewness))
            log_p[patient, coefficient] = min(tail, 0.0)
    return log_p


@kernel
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


@kernel
def _without_skew(z: float, skewness: float) -> float:
    """Hall's cubic form of the Cornish-Fisher correction, which never turns back."""
    return z - skewness * (z * z - 1) / 6 + skewness**2 * z**3 / 108


@kernel
def _log_normal_tail(z: float) -> float:
    if z < 30:
        return math.log(0.5 * math.erfc(z / math.sqrt(2)))
    return -z * z / 2 - math.log(z * math.sqrt(2 * math.pi)) - 1 / (z * z)


@kernel
def _expm1(x: float) -> float:
    """Away from zero the plain exponential is as accurate, and twice as fast."""
    return math.exp(x) - 1 if abs(x) > 1e-4 else x * (1 + x / 2 * (1 + x / 3 * (1 + x / 4)))


@kernel
def _log1p(x: float) -> float:
    return math.log(1 + x) if abs(x) > 1e-4 else x * (1 - x * (1 / 2 - x * (1 / 3 - x / 4)))


@kernel
def _saddlepoint(
    n: int,
    slopes: Floats,
    means: Floats,
    shares: Floats,
    step: float,
    spread: float,
    excess: float,
    dispersion: float,
    growths: Floats,
) -> float:
    """Return the log tail, where `excess` is the observed sum less its mean."""
    total = mean_sum = null_variance = 0.0
    top, drop = 0, np.inf
    for i in range(n):
        total += shares[i] * means[i]
        mean_sum += slopes[i] * means[i]
        null_variance += shares[i] ** 2 * means[i] * (1 + dispersion * means[i])
        top = i if slopes[i] * shares[top] > slopes[top] * shares[i] else top
        growths[i] = 0.0
    for i in range(n):
        loss = slopes[top] - slopes[i] * shares[top] / shares[i]
        drop = min(drop, loss if loss > _TIE * slopes[top] else np.inf)
    # Aim half a lattice step below the observed sum, and below the greatest sum, where `top` has every count.
    target = min(excess - step / 2, slopes[top] / shares[top] * total - mean_sum - drop / 2)

    along = across = determinant = 0.0
    for _ in range(_MAX_NEWTON_STEPS):
        miss_sum, miss_total = -target, 0.0
        sum_sum = sum_total = total_total = 0.0
        for i in range(n):
            gain = growths[i] * (1 + dispersion * means[i]) / (1 - dispersion * growths[i])
            variance = (means[i] + gain) * (1 + dispersion * (means[i] + gain))
            miss_sum += slopes[i] * gain
            miss_total += shares[i] * gain
            sum_sum += slopes[i] * slopes[i] * variance
            sum_total += slopes[i] * shares[i] * variance
            total_total += shares[i] * shares[i] * variance
        curvature = sum_sum * total_total - sum_total * sum_total
        if not curvature > 1e-14 * sum_sum * total_total:
            break
        determinant = curvature
        move_along = (sum_total * miss_total - total_total * miss_sum) / determinant
        move_across = (sum_total * miss_sum - sum_sum * miss_total) / determinant
        stride = 1.0
        for i in range(n):  # keep each tilt modest, and short of the pole of its generating function
            move = slopes[i] * move_along + shares[i] * move_across
            room = 1.6 * (1 - dispersion * growths[i])
            move *= 1 + dispersion * (2 * means[i] + growths[i])
            stride = room / move if stride * move > room else stride
        along += stride * move_along
        across += stride * move_across
        for i in range(n):
            growths[i] = means[i] * _expm1(slopes[i] * along + shares[i] * across)
        depth = 1 + along * target  # about z². Far out, only the leading digits of log p matter
        if -(move_along * miss_sum + move_across * miss_total) < 1e-4 * depth * min(1 + depth / 10, 30.0):
            break

    half_deviance, pending = along * (target + mean_sum) + across * total, 0.0
    for i in range(n):
        # The cumulants are logarithms. `pending` gathers their product, less 1, while that keeps its digits.
        pending += growths[i] * (1 - dispersion * pending)
        if i == n - 1 or not -1e6 < dispersion * pending < 0.999:
            half_deviance += _log1p(-dispersion * pending) / dispersion if dispersion else -pending
            pending = 0.0
    root = math.sqrt(2 * max(half_deviance, 0.0))
    if along <= 0 or root < 0.05:
        return _log_normal_tail(target / spread)
    score = (_expm1(along * step / 2) - _expm1(-along * step / 2)) / step * math.sqrt(determinant / null_variance)
    return _log_normal_tail(root + math.log(score / root) / root)
