"""The test for a high level: word 2 from a basepoint of zero, which is the last level itself."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import gammaincinv, log_ndtr, ndtri_exp

from .._core.types import Floats, Ints
from ..cohort import Draws
from .nulls import learn_floor, log_levels, upper_variance

# One molecule in a shallow draw is a high rate but weak evidence, so a rate enters at its lower 95% limit.
_COUNT_QUANTILE = 0.05


@dataclass(frozen=True)
class LogNormal:
    """The levels of benign patients, on the scale of `log_levels`."""

    floor: float | None
    mean: float
    variance: float

    @classmethod
    def of(cls, levels: Floats, n_patients: int) -> Self:
        """Fit it. A patient's draws share their level, so the degrees of freedom are those of the patients."""
        logs = log_levels(levels, floor := learn_floor(levels))
        return cls(floor, float(logs.mean()), upper_variance(float(logs.var()) * n_patients, n_patients - 1))

    def score(self, levels: Floats) -> Floats:
        """Return minus the log of the upper tail."""
        scores: Floats = -log_ndtr((self.mean - log_levels(levels, self.floor)) / np.sqrt(self.variance))
        return scores


@dataclass(frozen=True)
class LevelTest:
    """Sets one marker's last level against the levels of benign patients."""

    #: A count out of an exposure enters at this lower confidence limit of its Poisson mean. None for other values.
    count_quantile: float | None
    first_draws: LogNormal
    later_draws: LogNormal

    @classmethod
    def candidates(cls, benign: Draws, are_rates: bool) -> list[Self]:
        """Return the test with one scale for all draws, preceded by one with two if first draws are much higher.

        They are when a first draw comes before the response to treatment. On one scale they would set the threshold.
        """
        quantile = _COUNT_QUANTILE if are_rates else None
        levels, later = _lower_levels(benign, np.arange(len(benign.times)), quantile), benign.ranks > 0
        together = LogNormal.of(levels, len(benign))
        logs, n_followed = log_levels(levels, together.floor), int(np.sum(benign.lengths > 1))
        if n_followed < 2 or logs[~later].mean() <= logs[later].mean() + logs[later].std():
            return [cls(quantile, together, together)]
        apart = LogNormal.of(levels[~later], len(benign)), LogNormal.of(levels[later], n_followed)
        return [cls(quantile, *apart), cls(quantile, together, together)]

    def score(self, draws: Draws) -> Floats:
        """Return minus the log of the normal p-value, or NaN if the marker was never measured."""
        scores = np.full(len(draws), np.nan)
        for benign, patients in ((self.first_draws, draws.lengths == 1), (self.later_draws, draws.lengths > 1)):
            scores[patients] = benign.score(_lower_levels(draws, draws.offsets[1:][patients] - 1, self.count_quantile))
        return scores

    def limit(self, score: float) -> float:
        """Return the level above which a draw after the first reaches a score."""
        benign = self.later_draws
        log_level = benign.mean - ndtri_exp(-score) * np.sqrt(benign.variance)
        if benign.floor is None:
            return 0.0 if log_level < np.log(2) else np.inf
        with np.errstate(over="ignore"):
            return float(benign.floor * np.expm1(max(log_level, 0)))

    def best_score(self, draws: Draws) -> Floats:
        """Return the highest score that any values at these visits could give."""
        return np.where(draws.lengths > 0, np.inf, np.nan)


def _lower_levels(draws: Draws, rows: Ints, quantile: float | None) -> Floats:
    """Return the levels or, given a quantile, their lower Poisson confidence limit."""
    values = draws.values[rows, 0]
    if quantile is not None:
        counts, places = np.unique(np.ceil(values), return_inverse=True)
        values = np.where(counts > 0, gammaincinv(np.maximum(counts, 1), quantile), 0)[places]
    levels: Floats = values if draws.exposure is None else values / draws.exposure[rows, 0]
    return levels
