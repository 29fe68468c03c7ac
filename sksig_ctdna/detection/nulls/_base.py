"""The interface of a null distribution, and p-values by simulation for the words that have no formula."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from scipy.special import chdtri

from ..._core.types import Floats
from ...cohort import Cohort, Draws
from .._coefficients import Coefficients

#: Statistics this close, relative to their scale, are tied. Rounding must not break a tie.
TIE = 1e-11

MAX_SIMULATIONS = 1_000_000


class Simulation(NamedTuple):
    """How p-values are simulated."""

    size: int
    #: Every patient's simulations start from it, so that no result depends on the rest of the batch.
    seed: int
    #: To save time a short run comes first, and is enough if all its p-values are above `stop_above`.
    short_size: int = 199
    stop_above: float = 0.2


class Null(ABC):
    """Each method gets the draws of the markers that the coefficients read, for patients who have enough."""

    name: ClassVar[str]
    #: Whether a coefficient that is large for falling paths too counts only where the level has risen.
    ignores_falls: ClassVar[bool] = True

    def path(self, draws: Draws) -> Draws:
        """Return the levels on the scale that the coefficients are computed on."""
        return draws.with_levels(draws.levels)

    @abstractmethod
    def log_p(self, coefficients: Coefficients, draws: Draws) -> Floats:
        """Return patients × coefficients: the log of the upper-tail probability."""

    def rough_log_p(self, coefficients: Coefficients, draws: Draws) -> Floats:
        """Return `log_p`, or a quicker approximation that is good enough for a score that will be calibrated."""
        return self.log_p(coefficients, draws)

    def least_log_p(self, coefficients: Coefficients, draws: Draws) -> Floats | float:
        """Return the smallest `log_p` that any values could give on these visits."""
        return -np.inf

    @abstractmethod
    def sample(self, coefficients: Coefficients, draws: Draws, rng: np.random.Generator) -> Floats:
        """Return patients × coefficients, drawn once from the distribution."""

    def raised(self, levels: Floats, exposure: Floats, deviations: Floats) -> Floats:
        """Return the levels that lie so many standard deviations of one draw higher, or NaN with no model of noise."""
        return np.full(len(levels), np.nan)


@dataclass(frozen=True)
class SimulatedNull(Null):
    """A distribution that can redraw a patient's levels, and so test any word."""

    simulation: Simulation

    @abstractmethod
    def linear_log_p(self, coefficients: Coefficients, draws: Draws) -> Floats:
        """Return `log_p` for coefficients that are weighted sums."""

    @abstractmethod
    def redraw(self, draws: Draws, rng: np.random.Generator) -> Draws:
        """Return the path as it might have come out had the level been steady."""

    def log_p(self, coefficients: Coefficients, draws: Draws) -> Floats:
        if coefficients.linear:
            return self.linear_log_p(coefficients, draws)
        path, simulation = self.path(draws), self.simulation
        observed = coefficients.values(path)
        p = np.ones_like(observed)
        for patient in np.flatnonzero(~coefficients.opposed(path).all(axis=1)):
            for size in (min(simulation.short_size, simulation.size), simulation.size):
                copies, rng = draws.take(np.full(size, patient)), np.random.default_rng(simulation.seed)
                null = coefficients.values(self.redraw(copies, rng))
                reached = (null >= observed[patient] - TIE * np.abs(null).max(axis=0)).sum(axis=0)
                p[patient] = (1 + reached) / (1 + size)
                if p[patient].min() > simulation.stop_above:
                    break
        return np.log(p)

    def least_log_p(self, coefficients: Coefficients, draws: Draws) -> Floats | float:
        return -np.inf if coefficients.linear else -np.log1p(self.simulation.size)

    def sample(self, coefficients: Coefficients, draws: Draws, rng: np.random.Generator) -> Floats:
        return coefficients.values(self.redraw(draws, rng))


def least_chi_squared(degrees: float) -> float:
    """Return the fifth percentile of chi-squared.

    Noise is set at its upper 95% confidence limit, so that p-values learned from a small cohort are not too small.
    """
    return float(chdtri(degrees, 0.95))


def ever_detected(draws: Draws) -> Draws:
    """Keep the series that say something about noise: those of two draws or more, not all zero."""
    return draws.take(np.flatnonzero((draws.lengths > 1) & (draws.sum_by_patient(draws.values[:, 0]) > 0)))


def are_counts(draws: Draws) -> bool:
    """Whether every value is a whole number."""
    return not (draws.values > np.floor(draws.values)).any()


def require_counts(cohort: Cohort, null: str) -> None:
    """Refuse values that are not whole numbers."""
    if not are_counts(cohort.draws):
        cohort.refuse_values(
            cohort.draws.values > np.floor(cohort.draws.values),
            f"the {null} null needs counts. For other values, leave null and dispersion at 'auto'.",
        )
