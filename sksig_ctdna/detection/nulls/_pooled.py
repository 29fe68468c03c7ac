"""A normal distribution on the log scale, with one variance for all patients."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import log_ndtr

from ..._core.types import Floats
from ...cohort import Draws
from ...signature import floor_of
from .._coefficients import Coefficients
from ._base import TIE, SimulatedNull, ever_detected, least_chi_squared

# Where nothing fell under the detection limit, the floor is this share of the least level, which leaves a plain log.
_FAR_BELOW = 0.1


@dataclass(frozen=True)
class PooledNull(SimulatedNull):
    """On the scale of `log_levels`, draws scatter normally about the patient's own mean."""

    name: ClassVar[str] = "pooled"
    #: None if the references never had the marker detected. Each series' least positive level then stands in.
    floor: float | None
    variance: float

    def path(self, draws: Draws) -> Draws:
        levels, lengths = draws.levels, draws.lengths
        if self.floor is not None:
            return draws.with_levels(log_levels(levels, self.floor))
        least = np.minimum.reduceat(np.where(levels > 0, levels, np.inf), draws.offsets[:-1][lengths > 0])
        return draws.with_levels(np.log1p(levels / np.repeat(least, lengths[lengths > 0], axis=0)))

    def standardised(self, coefficients: Coefficients, draws: Draws) -> Floats:
        """Return linear coefficients in units of their standard deviation."""
        spreads = coefficients.spreads(draws) * np.sqrt(self.variance)
        z: Floats = coefficients.values(self.path(draws)) / np.maximum(spreads, np.finfo(float).tiny)
        return z

    def linear_log_p(self, coefficients: Coefficients, draws: Draws) -> Floats:
        log_p: Floats = log_ndtr(-self.standardised(coefficients, draws))
        return log_p

    def redraw(self, draws: Draws, rng: np.random.Generator) -> Draws:
        return draws.with_levels(rng.normal(0, np.sqrt(self.variance), draws.values.shape))

    def raised(self, levels: Floats, exposure: Floats, deviations: Floats) -> Floats:
        higher: Floats = np.expm1(log_levels(levels, self.floor) + deviations * np.sqrt(self.variance))
        return higher * (levels if self.floor is None else self.floor)


def learn_floor(levels: Floats) -> float | None:
    """Return the floor of one marker's log scale, or None if it was never detected."""
    if levels.all():
        return _FAR_BELOW * float(levels.min())
    return floor_of(levels) if levels.any() else None


def log_levels(levels: Floats, floor: float | None) -> Floats:
    """Return log(1 + level / floor). With no floor, a detected level is its own."""
    return np.log1p(levels > 0 if floor is None else levels / floor, dtype=np.float64)


def upper_variance(squares: float, degrees: int) -> float:
    """Return the upper confidence limit of the variance of log levels, from their sum of squared deviations.

    If there are none, it is as if one level had doubled, or been detected. So the longer an assay has been clean, the
    more a change means.
    """
    return (squares if squares > TIE else float(np.log(2)) ** 2) / least_chi_squared(degrees)


def variance_within_patients(steady: Draws, floor: float | None) -> float:
    """Return the pooled variance of one marker."""
    steady = steady if floor is None else ever_detected(steady)
    logs = log_levels(steady.levels[:, 0], floor)
    deviations = logs - np.repeat(steady.sum_by_patient(logs) / steady.lengths, steady.lengths)
    return upper_variance(float(deviations @ deviations), len(logs) - len(steady))
