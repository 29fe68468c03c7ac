"""The exact tail of a weighted sum of counts, for small totals."""

import math

import numpy as np

from ..._core.compilation import kernel
from ..._core.types import Floats

_TIE = 1e-9


@kernel
def exact_tail(slopes: Floats, means: Floats, total: int, excess: float, dispersion: float, work: int) -> float:
    """Return the log tail by a search over the ways to share out the total, or NaN if that takes too long."""
    values, masses, n = _merged_draws(slopes, means, total, dispersion)
    # From draw j on: the mass of each remaining total, and the least and greatest slope.
    rest, low, high = masses.copy(), values.copy(), values.copy()
    for j in range(n - 2, -1, -1):
        _convolve(rest[j], rest[j + 1])
        low[j], high[j] = min(low[j], low[j + 1]), max(high[j], high[j + 1])

    needed, mass, left, taken = np.zeros(n), np.ones(n), np.zeros(n, np.int64), np.zeros(n, np.int64)
    needed[0], left[0] = excess - _TIE * (high[0] - low[0]), total
    for i in range(len(slopes)):
        needed[0] += slopes[i] * means[i]
    tail, j = 0.0, 0
    for _ in range(work):
        while taken[j] > left[j]:
            if j == 0:
                return math.log(max(tail / rest[0, total], 1e-300))
            j -= 1
        count = taken[j]
        taken[j] += 1
        remaining, short, branch = left[j] - count, needed[j] - count * values[j], mass[j] * masses[j, count]
        if remaining * low[j + 1] >= short:
            tail += branch * rest[j + 1, remaining]
        elif remaining * high[j + 1] >= short:
            j += 1
            needed[j], mass[j], left[j], taken[j] = short, branch, remaining, 0
    return np.nan


@kernel
def _merged_draws(slopes: Floats, means: Floats, total: int, dispersion: float) -> tuple[Floats, Floats, int]:
    """Pool draws of equal slope. Return the slopes, largest in size first, their counts' masses, and how many."""
    values, masses, n = np.zeros(len(slopes)), np.zeros((len(slopes), total + 1)), 0
    own, used = np.ones(total + 1), np.zeros(len(slopes), np.bool_)
    for _ in range(len(slopes)):
        i = -1
        for other in range(len(slopes)):
            if not used[other] and (i < 0 or abs(slopes[other]) > abs(slopes[i])):
                i = other
        used[i] = True
        for count in range(total):
            own[count + 1] = (
                own[count] * means[i] * (1 + dispersion * count) / (1 + dispersion * means[i]) / (count + 1)
            )
        place = 0
        while place < n and abs(values[place] - slopes[i]) > 1e-12 * abs(values[0]):
            place += 1
        if place == n:
            values[n], masses[n, 0] = slopes[i], 1.0
            n += 1
        _convolve(masses[place], own)
    return values, masses, n


@kernel
def _convolve(masses: Floats, other: Floats) -> None:
    """Convolve in place."""
    for part in range(len(masses) - 1, -1, -1):
        mass, higher = masses[part], masses[part:]
        if mass:
            higher[0] = 0
            for rest in range(len(higher)):
                higher[rest] += mass * other[rest]
