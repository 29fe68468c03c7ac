"""The interface of a null law, and p-values by simulation for the words that have no formula."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from scipy.special import gammaln

from ..._core.types import Floats
from ...cohort import Cohort, Draws
from .._coefficients import Coefficients

#: Statistics this close, relative to their scale, are tied. Rounding must not break a tie.
TIE = 1e-11

# A patient who is plainly typical after a short run of simulations is spared the full one.
_SHORT_RUN = 199
_PLAINLY_TYPICAL = 0.2


class NullLaw(ABC):
    """Each method gets the draws of the markers that the coefficients read, for patients who have enough."""

    name: ClassVar[str]
    #: Whether a coefficient that is large for falling paths too counts only where the level has risen.
    ignores_falls: ClassVar[bool] = True

    def check(self, cohort: Cohort) -> None:
        """Refuse values that the law cannot describe."""
        cohort.require_non_negative("SkellamNullDetector")

    def covers(self, coefficients: Coefficients) -> bool:
        """Whether the law learned what it needs about these coefficients' markers."""
        return True

    def path(self, coefficients: Coefficients, draws: Draws) -> Draws:
        """Return the levels on the scale that the coefficients are computed on."""
        return draws.with_levels(draws.levels)

    @abstractmethod
    def log_p(self, coefficients: Coefficients, draws: Draws) -> Floats:
        """Return patients × coefficients: the log of the upper-tail probability."""

    def least_log_p(self, coefficients: Coefficients, draws: Draws) -> Floats | float:
        """Return the smallest `log_p` that any values could give on these visits."""
        return -np.inf

    @abstractmethod
    def sample(self, coefficients: Coefficients, draws: Draws, rng: np.random.Generator) -> Floats:
        """Return patients × coefficients, drawn once from the law."""

    def for_monitoring(self) -> tuple[Self, int]:
        """Return the law for repeated looks, and how many looks in a row one of its p-values covers."""
        return self, 1


@dataclass(frozen=True)
class SimulatedLaw(NullLaw):
    """A law that can redraw a patient's levels, and so test any word."""

    n_simulations: int
    #: Every patient's simulations start from it, so that no result depends on the rest of the batch.
    seed: int

    @abstractmethod
    def linear_log_p(self, coefficients: Coefficients, draws: Draws) -> Floats:
        """Return `log_p` for coefficients that are weighted sums."""

    @abstractmethod
    def redraw(self, coefficients: Coefficients, draws: Draws, rng: np.random.Generator) -> Draws:
        """Return the path of one marker, as it might have come out had the level been steady."""

    def log_p(self, coefficients: Coefficients, draws: Draws) -> Floats:
        if coefficients.linear:
            return self.linear_log_p(coefficients, draws)
        path = self.path(coefficients, draws)
        observed = coefficients.values(path)
        p = np.ones_like(observed)
        for patient in np.flatnonzero(~coefficients.opposed(path).all(axis=1)):
            for size in (min(_SHORT_RUN, self.n_simulations), self.n_simulations):
                null = self.sample(coefficients, draws.take(np.full(size, patient)), np.random.default_rng(self.seed))
                reached = (null >= observed[patient] - TIE * np.abs(null).max(axis=0)).sum(axis=0)
                p[patient] = (1 + reached) / (1 + size)
                if p[patient].min() > _PLAINLY_TYPICAL:
                    break
        return np.log(p)

    def least_log_p(self, coefficients: Coefficients, draws: Draws) -> Floats | float:
        if len(coefficients.markers) > 1:
            return self.least_by_shuffling(draws)
        return -np.inf if coefficients.linear else -np.log1p(self.n_simulations)

    def least_by_shuffling(self, draws: Draws) -> Floats:
        """Return patients × 1: the log of one over the number of orders tried."""
        least: Floats = -np.minimum(gammaln(draws.lengths + 1), np.log1p(self.n_simulations))[:, None]
        return least

    def sample(self, coefficients: Coefficients, draws: Draws, rng: np.random.Generator) -> Floats:
        if len(coefficients.markers) > 1:  # shuffling whole visits keeps the noise that markers share
            return coefficients.values(shuffled(self.path(coefficients, draws), rng))
        return coefficients.values(self.redraw(coefficients, draws, rng))


def shuffled(path: Draws, rng: np.random.Generator) -> Draws:
    """Deal each patient's levels out to their visits in a random order."""
    return replace(path, values=path.values[np.argsort(path.owners + rng.random(len(path.times)))])


def are_counts(draws: Draws) -> bool:
    """Whether every value is a whole number."""
    return not (draws.values > np.floor(draws.values)).any()


def require_counts(cohort: Cohort, law: str) -> None:
    """Refuse values that are not whole numbers."""
    if not are_counts(cohort.draws):
        cohort.refuse_values(
            cohort.draws.values > np.floor(cohort.draws.values),
            f"the {law} law needs counts. For concentrations or allele fractions, fit with null='conformal' "
            "(it needs benign patients) or null='pooled'.",
        )
