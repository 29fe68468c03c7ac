"""Round numbers near a feature's quantiles, at which it may be cut."""

import math

import numpy as np

from ..._core.types import Floats

# Values this close differ by rounding only, and no bound goes between them.
_SAME = 1e-12
# A bound may move this far towards the next quantile, or at most a decile, to find a round number. No two can meet.
_LEEWAY = 0.49
# In smaller cohorts, bounds finer than deciles add noise and no accuracy.
_LARGE_COHORT, _DECILES, _FINE_BINS = 1000, 10, 16
_FLOAT_DIGITS = 18


def finest_bins(n_patients: int) -> int:
    """Return the most bins that ``n_bins="auto"`` makes."""
    return _FINE_BINS if n_patients >= _LARGE_COHORT else _DECILES


def round_bounds(values: Floats, n_bins: int | None) -> Floats:
    """Return a bound in every gap between the values, or one near each of the quantiles that make `n_bins` bins."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) < 2:
        return np.empty(0)
    error = _SAME * np.maximum(np.abs(distinct[1:]), np.median(np.abs(distinct)))
    gaps = np.flatnonzero(np.diff(distinct) > error)
    shares, below, above = np.cumsum(counts)[gaps] / len(values), distinct[gaps], (distinct[1:] - error)[gaps]
    if n_bins is None or len(gaps) < n_bins:
        return _roundest(below, above)
    nearest = np.unique(np.searchsorted((shares[:-1] + shares[1:]) / 2, np.arange(1, n_bins) / n_bins))
    leeway = _LEEWAY * np.minimum(np.diff(shares[nearest], prepend=0, append=1), 1 / _DECILES)
    first = np.searchsorted(shares, shares[nearest] - leeway[:-1])
    last = np.searchsorted(shares, shares[nearest] + leeway[1:], side="right") - 1
    bounds = _roundest(below[first], above[last])
    # A round number can fall among values that differ by rounding only. It then moves to the gap above them.
    gap = np.searchsorted(above, bounds, side="right")
    return _roundest(np.maximum(below[gap], bounds), above[gap])


def _roundest(lows: Floats, highs: Floats) -> Floats:
    return np.array(list(map(roundest_between, lows.tolist(), highs.tolist())))


def roundest_between(low: float, high: float) -> float:
    """Return a number from `low` up to, but not including, `high`: a multiple of 10, or else 5, 1, 0.5, and so on."""
    coarsest = -math.floor(math.log10(max(abs(low), abs(high)))) - 1
    for digits in range(coarsest, coarsest + _FLOAT_DIGITS):
        for parts in (1, 2):
            for near in (low / 2 + high / 2, low):
                if low <= (bound := round(near * parts, digits) / parts) < high:
                    return bound + 0.0
    return low
