"""Learning how much a steady patient's draws scatter, from a cohort in which others rise or fall.

The noise is fitted on blocks of draws whose level should be steady. A block that is not steady can only make the
estimate larger, which is the safe side.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, reduce

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr, owens_t
from scipy.stats import binom, norm, poisson

from .._typing import Bools, Floats, Ints
from ..cohort._draws import Draws

#: The fewest degrees of freedom from which noise is learned.
MIN_DEGREES = 20
# More patients than this would not change the estimate.
_MAX_PATIENTS = 5_000
_USUAL_LEAST, _LARGEST_PARAMETER = 1e-5, 100.0
# A following draw this many standard deviations below a pair shows that the level is falling.
_FALLING = 3.0
# How rarely a model that fits is taken for one with too many excursions.
_CHANCE = 0.01
_HARMLESS_DROPOUTS = 0.01
_QUARTILE = 0.1015  # of chi-squared with one degree of freedom


@dataclass(frozen=True)
class NoiseModel:
    """How the variance of a level depends on one parameter."""

    #: Of the level, the exposure and the parameter.
    variance: Callable[[Floats, Floats, float], Floats]
    #: Of a block's length and the parameter: makes up for having estimated the block's level.
    correction: Callable[[Ints, float], Floats | float]
    smallest: float


COUNTS = NoiseModel(lambda level, exposure, phi: level / exposure + phi * level**2, lambda n, phi: 1 + phi / n, 0.0)
LOG_LEVELS = NoiseModel(lambda level, _, variance: np.full_like(level, variance), lambda n, _: 1.0, 1e-12)


@dataclass(frozen=True)
class Noise:
    """A model's parameter, by marker. Repeated looks reach further into the tail, and may need a larger one."""

    single: Floats
    monitored: Floats

    def for_monitoring(self) -> "Noise":
        """Return the noise that each of many looks is tested with."""
        return Noise(self.monitored, self.monitored)


def learn_noise(model: NoiseModel, draws: Draws, benign: Bools | None, alpha: float) -> tuple[float, float] | None:
    """Return one marker's parameter for a single test and for monitoring, or None if there is too little data."""
    parameter = None
    if benign is not None:
        steady = _telling(draws.take(np.flatnonzero(benign)))
        parameter = _fit(model, _not_falling(steady))
    if parameter is None:
        steady = _telling(draws)
        parameter = _fit_on_quiet_pairs(model, steady)
    if parameter is None and (parameter := _fit_on_all_steps(model, steady)) is None:
        return None
    return _covering_excursions(model, steady, parameter, alpha)


def _covering_excursions(model: NoiseModel, draws: Draws, parameter: float, alpha: float) -> tuple[float, float]:
    """Raise the parameter until large spikes and dips are no commoner than the model says.

    A draw above or below both its neighbours is noise, whether the level is steady, rising or falling. Blips and
    dropouts show here even where they hardly change the variance.
    """
    levels, rows = draws.levels[:, 0], np.flatnonzero(draws.ranks + 2 < draws.lengths[draws.owners])
    turns = np.sign(levels[rows + 1] - levels[rows]) * np.sign(levels[rows + 2] - levels[rows + 1])
    n_chances, rows = np.count_nonzero(turns <= 0), rows[turns < 0]  # a trend hides excursions, so it is no chance
    pearson = cache(_pearson(model, _pairs_at(draws, np.append(rows, rows + 1))))

    def covering(least: float, share: float) -> float:
        allowed = int(binom.isf(_CHANCE, n_chances, share))
        if len(rows) <= allowed:
            return least

        def ratio(value: float) -> float:
            sizes = pearson(value).reshape(2, -1).min(axis=0)
            return float(np.partition(sizes, -allowed - 1)[-allowed - 1]) / _excursion_quantile(share)

        return least if ratio(least) <= 1 else _solve(model, ratio)

    single = reduce(covering, (min(alpha, 0.05), min(alpha, 0.05) / 2), parameter)
    return single, reduce(covering, (min(alpha, 0.05) / 5, min(alpha, 0.05) / 12), single)


@cache
def _excursion_quantile(share: float) -> float:
    """Return the chi-squared that the smaller step of this share of excursions exceeds, under normal noise."""
    return float(brentq(lambda z: 3 * (ndtr(-z) - 2 * owens_t(z, 3**-0.5)) - share, 0, 10) ** 2)


def has_dropouts(draws: Draws, dispersion: float) -> bool:
    """Whether zeros between two positive counts are far commoner than a negative-binomial law allows."""
    draws = _telling(draws)
    levels, rows = draws.levels[:, 0], np.flatnonzero(draws.ranks + 2 < draws.lengths[draws.owners])
    means = np.minimum(levels[rows], levels[rows + 2]) * draws.exposure_or_ones[rows + 1, 0]
    rows, means = rows[means > 0], means[means > 0]
    expected = np.exp(-np.log1p(dispersion * means) / dispersion if dispersion else -means).sum()
    allowed = 1.5 * expected + _HARMLESS_DROPOUTS * len(rows)
    return bool(poisson.sf(np.count_nonzero(levels[rows + 1] == 0) - 1, allowed) < _CHANCE)


def _telling(draws: Draws) -> Draws:
    """Keep patients with two draws or more, not all zero."""
    patients = np.flatnonzero((draws.lengths > 1) & (draws.sum_by_patient(draws.values[:, 0]) > 0))
    return draws.take(patients[:: max(-(-len(patients) // _MAX_PATIENTS), 1)])


def _not_falling(draws: Draws) -> Draws:
    """Drop benign patients with a downward trend, who may be responding. Noise looks the same run backwards."""
    lever = draws.ranks - (draws.lengths[draws.owners] - 1) / 2
    trend, scale = draws.sum_by_patient(lever * draws.levels[:, 0]), draws.sum_by_patient(draws.levels[:, 0])
    level = np.abs(trend) <= 1e-9 * scale  # such a series is its own mirror image, so only every other one is kept
    return draws.take(np.flatnonzero(np.where(level, np.cumsum(level) % 2 == 0, trend > 0)))


def _pairs(draws: Draws, followers: int) -> tuple[Draws, Ints]:
    """Return the pairs of consecutive draws that are not both zero and have so many draws after them."""
    values = draws.values[:, 0]
    rows = np.flatnonzero(draws.ranks + 1 + followers < draws.lengths[draws.owners])
    rows = rows[values[rows] + values[rows + 1] > 0]
    return _pairs_at(draws, rows), rows


def _pairs_at(draws: Draws, rows: Ints) -> Draws:
    singles = replace(draws, offsets=np.arange(len(draws.times) + 1)).take((rows[:, None] + np.arange(2)).ravel())
    return replace(singles, offsets=singles.offsets[::2])


def _fit_on_quiet_pairs(model: NoiseModel, draws: Draws) -> float | None:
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
    pearson = _pearson(model, pairs.take(moving))
    parameter: float | None = _solve(model, lambda value: float(np.quantile(pearson(value), 0.25)) / _QUARTILE)
    for _ in range(2):
        if parameter is None:
            break
        one, two, three = (model.variance(mean, exposure[rows + step], parameter) for step in range(3))
        quiet = level & (mean - levels[rows + 2] <= _FALLING * np.sqrt((one + two) / 4 + three))
        parameter = _fit(model, pairs.take(np.flatnonzero(quiet)))
    return parameter


def _fit_on_all_steps(model: NoiseModel, draws: Draws) -> float | None:
    """For series too short to tell quiet pairs: use all steps, or the downward ones if that gives less."""
    pairs, _ = _pairs(draws, followers=0)
    overall, steps = _fit(model, pairs), np.diff(pairs.levels.reshape(-1, 2))[:, 0]
    if overall is None or not (steps < 0).any():
        return overall
    # Rises shorten the downward steps. They do so most if all steps share one shift, which the signs reveal.
    share = min(np.sum(steps < 0) / np.sum(steps != 0), 0.5)
    shift = norm.isf(share)
    downward = _fit(model, pairs.take(np.flatnonzero(steps < 0)), 1 + shift**2 - shift * norm.pdf(shift) / share)
    return overall if downward is None else min(overall, downward)


def _fit(model: NoiseModel, blocks: Draws, expected: float = 1.0) -> float | None:
    """Return the least parameter that covers the scatter, overall and at low, middle and high levels."""
    degrees = blocks.lengths - 1
    if degrees.sum() < MIN_DEGREES:
        return None
    levels = blocks.sum_by_patient(blocks.levels[:, 0]) / blocks.lengths
    # The factor keeps tied levels together, whatever their unit.
    thirds = np.searchsorted(np.quantile(levels, [1 / 3, 2 / 3]) * (1 + 1e-9), levels)
    # Allow one standard error for what is not known overall. A third counts only if it clearly needs more.
    parts = [(slice(None), 1.0)] + [(np.flatnonzero(thirds == third), -3.0) for third in np.unique(thirds)]

    pearson = _pearson(model, blocks)

    def worst_ratio(parameter: float) -> float:
        statistics = pearson(parameter)
        return max(_ratio(statistics[part], degrees[part], margin) for part, margin in parts) / expected

    return _solve(model, worst_ratio)


def _ratio(statistics: Floats, degrees: Ints, standard_errors: float) -> float:
    """Return observed over modelled variance, moved by some standard errors."""
    total = degrees.sum()
    ratio = statistics.sum() / total
    error = max(np.linalg.norm(statistics - ratio * degrees) / total, ratio * np.sqrt(2 / total))
    return float(ratio + standard_errors * error)


def _pearson(model: NoiseModel, blocks: Draws) -> Callable[[float], Floats]:
    """Return the function of the parameter that gives each block's chi-squared statistic about its own level."""
    levels, exposure, owners, lengths = (
        blocks.levels[:, 0],
        blocks.exposure_or_ones[:, 0],
        blocks.owners,
        blocks.lengths,
    )

    def mean_by(weights: Floats) -> Floats:
        return (np.bincount(owners, weights * levels) / np.bincount(owners, weights))[owners]

    plain_mean = mean_by(exposure)

    def statistics(parameter: float) -> Floats:
        mean = plain_mean if blocks.exposure is None else mean_by(1 / model.variance(plain_mean, exposure, parameter))
        squares = (levels - mean) ** 2 / model.variance(mean, exposure, parameter)
        return np.bincount(owners, squares) * model.correction(lengths, parameter)

    return statistics


def _solve(model: NoiseModel, ratio: Callable[[float], float]) -> float:
    """Return the parameter at which a falling ratio reaches 1."""
    if ratio(model.smallest) <= 1:
        return model.smallest
    if ratio(_LARGEST_PARAMETER) >= 1:
        return _LARGEST_PARAMETER
    low, high = np.log([model.smallest or 1e-30, _LARGEST_PARAMETER])
    # Most assays lie above this, and below it the ratio is nearly flat, which slows the search.
    low, high = (np.log(_USUAL_LEAST), high) if ratio(_USUAL_LEAST) > 1 else (low, np.log(_USUAL_LEAST))
    return float(np.exp(brentq(lambda log: np.log(ratio(np.exp(log))), low, high, xtol=1e-3)))
