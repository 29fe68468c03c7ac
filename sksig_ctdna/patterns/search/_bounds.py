"""Round numbers near a feature's quantiles, at which it may be cut."""

import math

import numpy as np

from ..._core.types import Floats

# Values this close differ by rounding only, and no bound goes between them.
_SAME = 1e-12
# A bound may move this far towards the next quantile, or at most a decile, to find a round number. No two can meet.
_LEEWAY = 0.49
# In smaller cohorts, bounds finer than deciles add luck and no accuracy.
_LARGE_COHORT, _DECILES, _FINE_BINS = 1000, 10, 16
_FLOAT_DIGITS = 18


def finest_bins(n_patients: int) -> int:
    """Return the most bins that ``n_bins="auto"`` makes."""
    return _FINE_BINS if n_patients >= _LARGE_COHORT else _DECILES


def round_bounds(values: Floats, n_bins: int | None) -> Floats:
    """Return a bound in every gap between the values, or one near each of the quantiles that make `n_bins` bins."""
    distinct, counts = np.unique(values, return_counts=True)
    gaps = np.flatnonzero(np.diff(distinct) > _SAME * np.abs(distinct[1:]))
    shares, below, above = np.cumsum(counts)[gaps] / len(values), distinct[gaps], distinct[gaps + 1]
    if n_bins is None or len(gaps) < n_bins:
        return np.array(list(map(roundest_between, below.tolist(), above.tolist())))
    nearest = np.unique(np.searchsorted((shares[:-1] + shares[1:]) / 2, np.arange(1, n_bins) / n_bins))
    leeway = _LEEWAY * np.minimum(np.diff(shares[nearest], prepend=0, append=1), 1 / _DECILES)
    first = np.searchsorted(shares, shares[nearest] - leeway[:-1])
    last = np.searchsorted(shares, shares[nearest] + leeway[1:], side="right") - 1
    bounds = np.array(list(map(roundest_between, below[first].tolist(), above[last].tolist())))
    return np.where(np.isin(np.searchsorted(distinct, bounds, side="right") - 1, gaps), bounds, below[nearest])


def roundest_between(low: float, high: float) -> float:
    """Return a number from `low` up to, but not including, `high`: a multiple of 10, or else 5, 1, 0.5, and so on."""
    coarsest = -math.floor(math.log10(max(abs(low), abs(high)))) - 1
    for digits in range(coarsest, coarsest + _FLOAT_DIGITS):
        for parts in (1, 2):
            for near in (low / 2 + high / 2, low):
                if low <= (bound := round(near * parts, digits) / parts) < high:
                    return bound + 0.0
    return low
