"""The distribution of a patient's counts given their total."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.optimize import brentq

from ..._core.types import Floats
from ...cohort import Draws
from .._coefficients import Coefficients
from ._base import SimulatedNull, ever_detected, least_chi_squared
from ._count_tail import log_count_tails

MAX_DISPERSION = 100.0
# Below this, a dispersion changes the variance of no count that an assay can give.
_NEGLIGIBLE_DISPERSION = 1e-15


@dataclass(frozen=True)
class ConditionalNull(SimulatedNull):
    """Counts are negative binomial, with means in proportion to exposure. The total removes the unknown level."""

    name: ClassVar[str] = "conditional"
    #: A count of mean m has variance m + dispersion × m².
    dispersion: float
    #: Whether small counts are enumerated for a calibrated score too, as in models stored in format 1.
    enumerates_scores: bool = False

    def rough_log_p(self, coefficients: Coefficients, draws: Draws) -> Floats:
        if not coefficients.linear:
            return self.log_p(coefficients, draws)
        return self._tails(coefficients, draws, rough=True, enumerated=self.enumerates_scores)

    def linear_log_p(self, coefficients: Coefficients, draws: Draws) -> Floats:
        return self._tails(coefficients, draws, rough=False, enumerated=True)

    def redraw(self, draws: Draws, rng: np.random.Generator) -> Draws:
        exposure = draws.exposure_or_ones[:, 0]
        noise = rng.gamma(1 / self.dispersion, size=len(exposure)) + np.finfo(float).tiny if self.dispersion else 1
        # Short series are padded at the front, because the last cell takes whatever rounding leaves over.
        shares = np.zeros((len(draws), draws.lengths.max()))
        cells = draws.owners, draws.ranks - draws.lengths[draws.owners]
        shares[cells] = exposure * noise
        totals = draws.sum_by_patient(_counts(draws)).astype(np.int64)
        counts = rng.multinomial(totals, shares / shares.sum(axis=1, keepdims=True))
        return draws.with_levels((counts[cells] / exposure)[:, None])

    def raised(self, levels: Floats, exposure: Floats, deviations: Floats) -> Floats:
        # 2 asinh(cv √count) / cv has a variance of about 1 (Anscombe, Biometrika, 1948).
        cv = np.sqrt(max(self.dispersion, _NEGLIGIBLE_DISPERSION))
        counts: Floats = (np.sinh(np.arcsinh(cv * np.sqrt(levels * exposure)) + cv * deviations / 2) / cv) ** 2
        return counts / exposure

    def _tails(self, coefficients: Coefficients, draws: Draws, rough: bool, enumerated: bool) -> Floats:
        exposure, weights = draws.exposure_or_ones.ravel(), coefficients.weights(draws)
        return log_count_tails(draws.offsets, _counts(draws), exposure, weights, self.dispersion, rough, enumerated)


def _counts(draws: Draws) -> Floats:
    """Round what was whole in `fit` and has decimals now. What was detected stays detected."""
    values = draws.values.ravel()
    return np.maximum(np.rint(values), values > 0)


def upper_dispersion(steady: Draws) -> float:
    """Return the upper confidence limit of the dispersion, from Pearson's statistic about each patient's own level."""
    steady = ever_detected(steady)
    levels, exposure, owners = steady.levels[:, 0], steady.exposure_or_ones[:, 0], steady.owners
    if not len(levels):
        return MAX_DISPERSION
    target = least_chi_squared(len(levels) - len(steady))

    def mean_by(weights: Floats) -> Floats:
        return (steady.sum_by_patient(weights * levels) / steady.sum_by_patient(weights))[owners]

    plain, shortness = mean_by(exposure), 1 / steady.lengths[owners]

    def excess(log_dispersion: float) -> float:
        dispersion = np.exp(log_dispersion)
        mean = plain if steady.exposure is None else mean_by(exposure / (1 + dispersion * plain * exposure))
        # The last factor makes up for having estimated the mean in the variance.
        pearson = (levels - mean) ** 2 / (mean / exposure + dispersion * mean**2) @ (1 + dispersion * shortness)
        return float(pearson / (pearson + target) - 0.5)

    low, high = np.log([_NEGLIGIBLE_DISPERSION, MAX_DISPERSION])
    if excess(low) <= 0:
        return 0.0
    return MAX_DISPERSION if excess(high) >= 0 else float(np.exp(brentq(excess, low, high, xtol=1e-3)))
