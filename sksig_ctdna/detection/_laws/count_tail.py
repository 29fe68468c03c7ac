"""The upper tail of a weighted sum of negative-binomial counts, given their total.

Three methods share the work. Small totals are enumerated. Otherwise a skewness-corrected normal law serves for
p-values above 0.1, and Skovgaard's double saddlepoint for the rest.
"""

import math

import numpy as np

from ..._core.compilation import kernel
from ..._core.types import Floats, Ints
from .count_enumeration import exact_tail
from .count_saddlepoint import log_normal_tail, saddlepoint_tail

MAX_EXACT_TOTAL = 40
#: Branches that the enumeration of one coefficient may visit: in the upper tail, and elsewhere.
MAX_EXACT_WORK = 20_000, 2_000

# The normal quantile of p = 0.1. A very skewed law needs the saddlepoint sooner.
_TAIL_BEGINS = 1.28
_TIE = 1e-9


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
                tail = saddlepoint_tail(n, slopes, means, shares, step, spread, skewness, excess, dispersion, scratch)
            elif np.isnan(tail):
                tail = log_normal_tail(_without_skew(z - step / (2 * spread), skewness))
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
