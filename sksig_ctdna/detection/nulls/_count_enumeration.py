"""The exact tail of a weighted sum of counts, for small totals."""

import math

import numpy as np

from ..._core.compilation import subroutine
from ..._core.types import Floats

_TIE = 1e-9


@subroutine
def exact_tail(
    n_draws: int, slopes: Floats, means: Floats, total: int, excess: float, dispersion: float, work: int
) -> float:
    """Return the log tail by a search over the ways to share out the total, or NaN if that takes too long."""
    masses, rest, vectors = np.zeros((n_draws, total + 1)), np.zeros((n_draws, total + 1)), np.zeros((6, n_draws))
    values, low, high, needed, mass = vectors[0], vectors[1], vectors[2], vectors[3], vectors[4]
    left, taken = np.zeros(n_draws, np.int64), np.zeros(n_draws, np.int64)
    n = _merge_draws(slopes, means, dispersion, values, masses, vectors[5], rest[0])
    # From draw j on: the mass of each remaining total, and the least and greatest slope.
    for j in range(n - 1, -1, -1):
        for count in range(total + 1):
            rest[j, count] = masses[j, count]
        low[j] = high[j] = values[j]
        if j < n - 1:
            _convolve(rest[j], rest[j + 1])
            low[j], high[j] = min(low[j], low[j + 1]), max(high[j], high[j + 1])

    needed[0], mass[0], left[0] = excess - _TIE * (high[0] - low[0]), 1.0, total
    for i in range(n_draws):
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


@subroutine
def _merge_draws(
    slopes: Floats, means: Floats, dispersion: float, values: Floats, masses: Floats, used: Floats, own: Floats
) -> int:
    """Pool draws of equal slope. Fill in the slopes, largest first, and their counts' masses. Return how many."""
    n, own[0] = 0, 1.0
    for _ in range(len(values)):
        i = -1
        for other in range(len(values)):
            if not used[other] and (i < 0 or abs(slopes[other]) > abs(slopes[i])):
                i = other
        used[i] = 1.0
        for count in range(len(own) - 1):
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
    return n


@subroutine
def _convolve(masses: Floats, other: Floats) -> None:
    """Convolve in place."""
    for part in range(len(masses) - 1, -1, -1):
        mass, higher = masses[part], masses[part:]
        if mass:
            higher[0] = 0
            for rest in range(len(higher)):
                higher[rest] += mass * other[rest]
