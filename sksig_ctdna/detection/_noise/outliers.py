"""Spikes, dips and dropouts, which raise false alarms while hardly changing the variance."""

from functools import cache, reduce

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr, owens_t
from scipy.stats import binom, poisson

from ...cohort import Draws
from .model import NoiseModel, pairs_at, pearson_of, rows_followed_by, solve
from .steady import telling

# How rarely a model that fits is taken for one that does not.
_CHANCE = 0.01
_HARMLESS_DROPOUTS = 0.01


def covering_excursions(model: NoiseModel, draws: Draws, parameter: float, alpha: float) -> tuple[float, float]:
    """Raise the parameter until large spikes and dips are no commoner than the model says.

    A draw above or below both its neighbours is noise, whether the level is steady, rising or falling.
    Return the parameter for a single test, and that for monitoring, which meets rarer outliers too.
    """
    levels, rows = draws.levels[:, 0], rows_followed_by(draws, 2)
    turns = np.sign(levels[rows + 1] - levels[rows]) * np.sign(levels[rows + 2] - levels[rows + 1])
    n_chances, rows = np.count_nonzero(turns <= 0), rows[turns < 0]  # a trend hides excursions, so it is no chance
    pearson = cache(pearson_of(model, pairs_at(draws, np.append(rows, rows + 1))))

    def covering(least: float, share: float) -> float:
        allowed = int(binom.isf(_CHANCE, n_chances, share))
        if len(rows) <= allowed:
            return least

        def ratio(value: float) -> float:
            sizes = pearson(value).reshape(2, -1).min(axis=0)
            return float(np.partition(sizes, -allowed - 1)[-allowed - 1]) / _excursion_quantile(share)

        return least if ratio(least) <= 1 else solve(model, ratio)

    tail = min(alpha, 0.05)
    single = reduce(covering, (tail, tail / 2), parameter)
    return single, reduce(covering, (tail / 5, tail / 12), single)


@cache
def _excursion_quantile(share: float) -> float:
    """Return the chi-squared that the smaller step of this share of excursions exceeds, under normal noise."""
    return float(brentq(lambda z: 3 * (ndtr(-z) - 2 * owens_t(z, 3**-0.5)) - share, 0, 10) ** 2)


def has_dropouts(draws: Draws, dispersion: float) -> bool:
    """Whether zeros between two positive counts are far commoner than a negative-binomial law allows."""
    draws = telling(draws)
    levels, rows = draws.levels[:, 0], rows_followed_by(draws, 2)
    means = np.minimum(levels[rows], levels[rows + 2]) * draws.exposure_or_ones[rows + 1, 0]
    rows, means = rows[means > 0], means[means > 0]
    expected = np.exp(-np.log1p(dispersion * means) / dispersion if dispersion else -means).sum()
    allowed = 1.5 * expected + _HARMLESS_DROPOUTS * len(rows)
    return bool(poisson.sf(np.count_nonzero(levels[rows + 1] == 0) - 1, allowed) < _CHANCE)
