"""A normal law on the log scale, with one variance for all patients."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from scipy.special import log_ndtr

from ..._core.types import Floats
from ...cohort import Draws
from ...signature import on_log_scale
from .._coefficients import Coefficients
from .._noise.learning import Noise
from .base import SimulatedLaw


@dataclass(frozen=True)
class PooledLaw(SimulatedLaw):
    """On the scale log(1 + level / floor), draws scatter normally about the patient's own mean."""

    name: ClassVar[str] = "pooled"
    floors: Floats
    variances: Noise

    def path(self, coefficients: Coefficients, draws: Draws) -> Draws:
        return on_log_scale(draws, self.floors[list(coefficients.markers)])

    def covers(self, coefficients: Coefficients) -> bool:
        return not np.isnan(self.variances.single[coefficients.markers[0]])

    def linear_log_p(self, coefficients: Coefficients, draws: Draws) -> Floats:
        spreads = coefficients.spreads(draws) * self._deviation(coefficients)
        log_p: Floats = log_ndtr(-coefficients.values(self.path(coefficients, draws)) / np.maximum(spreads, 1e-300))
        return log_p

    def for_monitoring(self) -> tuple[Self, int]:
        return replace(self, variances=self.variances.for_monitoring()), 1

    def redraw(self, coefficients: Coefficients, draws: Draws, rng: np.random.Generator) -> Draws:
        return draws.with_levels(rng.normal(0, self._deviation(coefficients), draws.values.shape))

    def _deviation(self, coefficients: Coefficients) -> float:
        return float(np.sqrt(self.variances.single[coefficients.markers[0]]))
