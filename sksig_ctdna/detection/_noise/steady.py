"""Finding draws whose level should be steady.

A block that is not steady can only make the estimate of noise larger, which is the safe side.
"""

import numpy as np
from scipy.stats import norm

from ..._core.types import Ints
from ...cohort import Draws
from .model import MIN_DEGREES, NoiseModel, fit_blocks, pairs_at, pearson_of, rows_followed_by, solve

# More patients than this would not change the estimate.
_MAX_PATIENTS = 5_000
# A following draw this many standard deviations below a pair shows that the level is falling.
_FALLING = 3.0
_QUARTILE = 0.1015  # of chi-squared with one degree of freedom


def telling(draws: Draws) -> Draws:
    """Keep patients with two draws or more, not all zero."""
    patients = np.flatnonzero((draws.lengths > 1) & (draws.sum_by_patient(draws.values[:, 0]) > 0))
    return draws.take(patients[:: max(-(-len(patients) // _MAX_PATIENTS), 1)])


def not_falling(draws: Draws) -> Draws:
    """Drop benign patients with a downward trend, who may be responding. Noise looks the same run backwards."""
    lever = draws.ranks - (draws.lengths[draws.owners] - 1) / 2
    trend, scale = draws.sum_by_patient(lever * draws.levels[:, 0]), draws.sum_by_patient(draws.levels[:, 0])
    level = np.abs(trend) <= 1e-9 * scale  # such a series is its own mirror image, so only every other one is kept
    return draws.take(np.flatnonzero(np.where(level, np.cumsum(level) % 2 == 0, trend > 0)))


def fit_on_quiet_pairs(model: NoiseModel, draws: Draws) -> float | None:
    """Use the pairs whose neighbours show neither a rise nor a fall, when set against the pair's mean.

    A pair's mean says nothing of its difference, so this choice leaves the noise of steady patients as it is.
    """
    pairs, rows = _pairs(draws, followers=1)
    if len(pairs) < MIN_DEGREES:
        return None
    levels, exposure = draws.levels[:, 0], draws.exposure_or_ones[:, 0]
    mean = (levels[rows] + levels[rows + 1]) / 2
    # A fall shows in the draw before the pair or, for a first pair, in the two that follow it.
    first, has_fourth = draws.ranks[rows] == 0, draws.lengths[draws.owners[rows]] > 3
    earlier = np.where(first, levels[rows + 2], levels[rows - 1])
    later = np.where(first, levels[rows + 2 + (first & has_fourth)], mean)
    level = (levels[rows + 2] <= mean * (1 + 1e-9)) & (earlier <= later * (1 + 1e-9))

    # Start low, from the smallest steps, so that steep falls do not widen the band that should shut them out.
    moving = np.flatnonzero(level & (levels[rows] != levels[rows + 1]))[:2000]
    if not len(moving):
        return None
    pearson = pearson_of(model, pairs.take(moving))
    parameter: float | None = solve(model, lambda value: float(np.quantile(pearson(value), 0.25)) / _QUARTILE)
    for _ in range(2):
        if parameter is None:
            break
        one, two, three = (model.variance(mean, exposure[rows + step], parameter) for step in range(3))
        quiet = level & (mean - levels[rows + 2] <= _FALLING * np.sqrt((one + two) / 4 + three))
        parameter = fit_blocks(model, pairs.take(np.flatnonzero(quiet)))
    return parameter


def fit_on_all_steps(model: NoiseModel, draws: Draws) -> float | None:
    """For series too short to tell quiet pairs: use all steps, or the downward ones if that gives less."""
    pairs, _ = _pairs(draws, followers=0)
    overall, steps = fit_blocks(model, pairs), np.diff(pairs.levels.reshape(-1, 2))[:, 0]
    if overall is None or not (steps < 0).any():
        return overall
    # Rises shorten the downward steps. They do so most if all steps share one shift, which the signs reveal.
    share = min(np.sum(steps < 0) / np.sum(steps != 0), 0.5)
    shift = norm.isf(share)
    downward = fit_blocks(model, pairs.take(np.flatnonzero(steps < 0)), 1 + shift**2 - shift * norm.pdf(shift) / share)
    return overall if downward is None else min(overall, downward)


def _pairs(draws: Draws, followers: int) -> tuple[Draws, Ints]:
    """Return the pairs of consecutive draws that are not both zero and have so many draws after them."""
    values = draws.values[:, 0]
    rows = rows_followed_by(draws, 1 + followers)
    rows = rows[values[rows] + values[rows + 1] > 0]
    return pairs_at(draws, rows), rows
