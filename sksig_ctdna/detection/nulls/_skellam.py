"""The Skellam distributions, as Vaucher and Chrétien publish them in their Algorithm 1."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import log_ndtr
from scipy.stats import skellam

from ..._core.types import Floats
from ...cohort import Draws
from .._coefficients import LEVY, Coefficients
from ._base import Null

#: The rate of each word's distribution is Λ (1 - discount × Δ).
DISCOUNTS = {"2": 0.0, "12": 0.0, "21": 0.5, LEVY: 1.0}

# Beyond these SciPy's tail is slow or underflows, while the saddlepoint is accurate.
_LARGE_RATE = 1e5
_FAR_TAIL = -100


@dataclass(frozen=True)
class SkellamNull(Null):
    """Each coefficient is taken for a difference of two Poisson counts. Exposure is ignored, as in the paper."""

    name: ClassVar[str] = "skellam"
    ignores_falls: ClassVar[bool] = False

    def path(self, draws: Draws) -> Draws:
        return draws.with_levels(draws.values if draws.has_exposure else draws.levels)

    def log_p(self, coefficients: Coefficients, draws: Draws) -> Floats:
        observed, rates = coefficients.values(self.path(draws)), self._rates(coefficients, draws)
        return log_skellam_tail(np.ceil(observed - 1e-13 * (np.abs(observed) + rates) - 1e-9), rates)

    def sample(self, coefficients: Coefficients, draws: Draws, rng: np.random.Generator) -> Floats:
        rates = self._rates(coefficients, draws)
        return np.subtract(rng.poisson(rates), rng.poisson(rates), dtype=np.float64)

    def _rates(self, coefficients: Coefficients, draws: Draws) -> Floats:
        mean = draws.sum_by_patient(self.path(draws).values[:, 0]) / draws.lengths
        discounts = np.array([DISCOUNTS[word] for word in coefficients.words])
        rates: Floats = mean[:, None] * (1 - discounts / (draws.lengths[:, None] - 1))
        return rates


def log_skellam_tail(least: Floats, rate: Floats) -> Floats:
    """Return log P(S >= least), where S is the difference of two Poisson counts of one rate."""
    log_p, positive = np.zeros(least.shape), rate > 0
    point, twice = least[positive] - 0.5, 2 * rate[positive]
    tilt = np.arcsinh(point / twice)
    root = np.sign(point) * np.sqrt(2 * (tilt * point - 2 * twice * np.sinh(tilt / 2) ** 2))
    score = 2 * np.sinh(tilt / 2) * np.sqrt(twice * np.cosh(tilt))
    log_p[positive] = log_ndtr(-root - np.where(np.abs(root) > 1e-3, np.log(score / root) / root, 0))
    exact = positive & (rate < _LARGE_RATE) & (log_p > _FAR_TAIL)
    log_p[exact] = np.log(skellam.cdf(-least[exact], rate[exact], rate[exact]))  # by symmetry; sf loses the far tail
    return log_p
