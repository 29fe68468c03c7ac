"""The law of a patient's counts given their total."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from ..._core.types import Floats
from ...cohort import Cohort, Draws
from .._coefficients import Coefficients
from .._noise.learning import Noise
from .base import SimulatedLaw, require_counts
from .count_tail import log_count_tails


@dataclass(frozen=True)
class ConditionalLaw(SimulatedLaw):
    """Counts are negative binomial, with means in proportion to exposure. The total removes the unknown level."""

    name: ClassVar[str] = "conditional"
    #: By marker. A count of mean m has variance m + dispersion × m².
    dispersions: Noise

    def check(self, cohort: Cohort) -> None:
        super().check(cohort)
        require_counts(cohort, self.name)

    def covers(self, coefficients: Coefficients) -> bool:
        return not np.isnan(self.dispersions.single[coefficients.markers[0]])

    def linear_log_p(self, coefficients: Coefficients, draws: Draws) -> Floats:
        counts, exposure = draws.values.ravel(), draws.exposure_or_ones.ravel()
        dispersion = self.dispersions.single[coefficients.markers[0]]
        return log_count_tails(draws.offsets, counts, exposure, coefficients.weights(draws), dispersion)

    def for_monitoring(self) -> tuple[Self, int]:
        return replace(self, dispersions=self.dispersions.for_monitoring()), 1

    def redraw(self, coefficients: Coefficients, draws: Draws, rng: np.random.Generator) -> Draws:
        exposure, dispersion = draws.exposure_or_ones[:, 0], self.dispersions.single[coefficients.markers[0]]
        noise = rng.gamma(1 / dispersion, size=len(exposure)) + np.finfo(float).tiny if dispersion else 1
        # Short series are padded at the front, because the last cell takes whatever rounding leaves over.
        shares = np.zeros((len(draws), draws.lengths.max()))
        cells = draws.owners, draws.ranks - draws.lengths[draws.owners]
        shares[cells] = exposure * noise
        totals = draws.sum_by_patient(draws.values[:, 0]).astype(np.int64)
        counts = rng.multinomial(totals, shares / shares.sum(axis=1, keepdims=True))
        return draws.with_levels((counts[cells] / exposure)[:, None])
