"""Approximate tails of a weighted sum of negative-binomial counts, given their total.

A skewness-corrected normal distribution serves for p-values above 0.1, and Skovgaard's double saddlepoint for the rest.
"""

import math

import numpy as np

from ..._core.compilation import subroutine
from ..._core.types import Floats

# The normal quantile of p = 0.1. A very skewed distribution needs the saddlepoint sooner.
_TAIL_BEGINS = 1.28
# Given the total, z cannot pass about √(n (n - 1) / dispersion). Under this, it cannot tell large rises apart.
_LEAST_RANGE = 4.0
_TIE = 1e-9
_MAX_NEWTON_STEPS = 200


@subroutine
def smooth_tail(
    n: int,
    slopes: Floats,
    means: Floats,
    shares: Floats,
    excess: float,
    dispersion: float,
    scratch: Floats,
    rough: bool,
) -> float:
    """Return the log tail of the first n draws, and alter `slopes`. `excess` is the observed sum less its mean.

    If `rough`, the normal distribution serves in the tail too, wherever it still puts patients in the right order.
    """
    # Given the total, any multiple of it may be taken off the sum. This one leaves the two uncorrelated.
    centre = total_variance = second = third = drift = size = 0.0
    for i in range(n):
        weighted = shares[i] * means[i] * (1 + dispersion * means[i])
        centre += slopes[i] * weighted
        total_variance += shares[i] * weighted
        size = max(size, abs(slopes[i]))
    centre /= total_variance
    # The sum lies on a lattice. Its step is the least change when one count moves to a neighbouring draw.
    step = np.inf
    for i in range(n):
        slope = slopes[i] = slopes[i] - centre * shares[i]
        variance = means[i] * (1 + dispersion * means[i])
        skew = variance * (1 + 2 * dispersion * means[i])
        second += slope * slope * variance
        third += slope * slope * slope * skew
        drift += slope * shares[i] ** 2 * skew
        gap = abs(slope - slopes[max(i - 1, 0)])
        step = gap if _TIE * size < gap < step else step
    if step == np.inf:  # the total fixes the sum
        return 0.0 if excess <= 0 else -np.inf
    spread = math.sqrt(second)
    z = (excess + drift / (2 * total_variance)) / spread * math.sqrt(1 + dispersion / n)
    skewness = third / (second * spread)
    normal_serves = rough and abs(skewness) < 1 and n * (n - 1) >= _LEAST_RANGE**2 * dispersion
    if (
        not normal_serves
        and excess > 0
        and max(z, _without_skew(z, skewness)) > (_TAIL_BEGINS if abs(skewness) < 1 else _TAIL_BEGINS / 2)
    ):
        return _saddlepoint_tail(n, slopes, means, shares, step, spread, skewness, excess, dispersion, scratch)
    return _log_normal_tail(_without_skew(z - step / (2 * spread), skewness))


@subroutine
def _without_skew(z: float, skewness: float) -> float:
    """Hall's cubic form of the Cornish-Fisher correction, which never turns back."""
    return z - skewness * (z * z - 1) / 6 + skewness**2 * z**3 / 108


@subroutine
def _saddlepoint_tail(
    n: int,
    slopes: Floats,
    means: Floats,
    shares: Floats,
    step: float,
    spread: float,
    skewness: float,
    excess: float,
    dispersion: float,
    growths: Floats,
) -> float:
    """Return the log tail, where `excess` is the observed sum less its mean, and `growths` is scratch space.

    Newton's method tilts each count by ``along`` × its slope + ``across`` × its share, until the tilted means give the
    observed sum and the observed total.
    """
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
    greatest = slopes[top] / shares[top] * total - mean_sum
    if excess > greatest * (1 + 1e-6):
        return -np.inf
    # Aim half a lattice step below the observed sum, and below the greatest sum, where `top` has every count.
    target = min(excess - step / 2, greatest - drop / 2)

    along = across = determinant = 0.0
    # Steps are divided by `reach`. Under skewness a full first step would overshoot. This one suits a gamma.
    reach = 1 + max(skewness * target / (2 * spread), 0.0)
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
        for i in range(n):  # keep each tilt modest, and short of the pole of its generating function
            move = slopes[i] * move_along + shares[i] * move_across
            needed, room = move * (1 + dispersion * (2 * means[i] + growths[i])), 1.6 * (1 - dispersion * growths[i])
            if needed > reach * room:
                reach = needed / room
        along += move_along / reach
        across += move_across / reach
        reach = 1.0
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


@subroutine
def _log_normal_tail(z: float) -> float:
    """Return log P(Z >= z), without underflow."""
    if z < 30:
        return math.log(0.5 * math.erfc(z / math.sqrt(2)))
    return -z * z / 2 - math.log(z * math.sqrt(2 * math.pi)) - 1 / (z * z)


@subroutine
def _expm1(x: float) -> float:
    """Away from zero the plain exponential is as accurate, and twice as fast."""
    return math.exp(x) - 1 if abs(x) > 1e-4 else x * (1 + x / 2 * (1 + x / 3 * (1 + x / 4)))


@subroutine
def _log1p(x: float) -> float:
    return math.log(1 + x) if abs(x) > 1e-4 else x * (1 - x * (1 / 2 - x * (1 / 3 - x / 4)))
