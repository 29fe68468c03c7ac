"""Models of noise, and their fit to blocks of draws whose level should be steady."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import brentq

from ..._core.types import Floats, Ints
from ...cohort import Draws

#: The fewest degrees of freedom from which noise is learned.
MIN_DEGREES = 20
_USUAL_LEAST, _LARGEST_PARAMETER = 1e-5, 100.0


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


def fit_blocks(model: NoiseModel, blocks: Draws, expected: float = 1.0) -> float | None:
    """Return the least parameter that covers the scatter, overall and at low, middle and high levels."""
    degrees = blocks.lengths - 1
    if degrees.sum() < MIN_DEGREES:
        return None
    levels = blocks.sum_by_patient(blocks.levels[:, 0]) / blocks.lengths
    # The factor keeps tied levels together, whatever their unit.
    thirds = np.searchsorted(np.quantile(levels, [1 / 3, 2 / 3]) * (1 + 1e-9), levels)
    # Allow one standard error for what is not known overall. A third counts only if it clearly needs more.
    parts = [(slice(None), 1.0)] + [(np.flatnonzero(thirds == third), -3.0) for third in np.unique(thirds)]

    pearson = pearson_of(model, blocks)

    def worst_ratio(parameter: float) -> float:
        statistics = pearson(parameter)
        return max(_ratio(statistics[part], degrees[part], margin) for part, margin in parts) / expected

    return solve(model, worst_ratio)


def _ratio(statistics: Floats, degrees: Ints, standard_errors: float) -> float:
    """Return observed over modelled variance, moved by some standard errors."""
    total = degrees.sum()
    ratio = statistics.sum() / total
    error = max(np.linalg.norm(statistics - ratio * degrees) / total, ratio * np.sqrt(2 / total))
    return float(ratio + standard_errors * error)


def pearson_of(model: NoiseModel, blocks: Draws) -> Callable[[float], Floats]:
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


def solve(model: NoiseModel, ratio: Callable[[float], float]) -> float:
    """Return the parameter at which a falling ratio reaches 1."""
    if ratio(model.smallest) <= 1:
        return model.smallest
    if ratio(_LARGEST_PARAMETER) >= 1:
        return _LARGEST_PARAMETER
    low, high = np.log([model.smallest or 1e-30, _LARGEST_PARAMETER])
    # Most assays lie above this, and below it the ratio is nearly flat, which slows the search.
    low, high = (np.log(_USUAL_LEAST), high) if ratio(_USUAL_LEAST) > 1 else (low, np.log(_USUAL_LEAST))
    return float(np.exp(brentq(lambda log: np.log(ratio(np.exp(log))), low, high, xtol=1e-3)))


def rows_followed_by(draws: Draws, n_draws: int) -> Ints:
    """Return the rows after which the patient has at least so many more draws."""
    return np.flatnonzero(draws.ranks + n_draws < draws.lengths[draws.owners])


def pairs_at(draws: Draws, rows: Ints) -> Draws:
    """Return each of these rows with the next one, as a block of its own."""
    singles = replace(draws, offsets=np.arange(len(draws.times) + 1)).take((rows[:, None] + np.arange(2)).ravel())
    return replace(singles, offsets=singles.offsets[::2])
