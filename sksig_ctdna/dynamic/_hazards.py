"""The hazard of each cause after a draw, and the cumulative incidence that they give together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import exprel

from .._core.types import Floats
from ._design import Column
from ._landmarks import Landmarks
from ._recalibration import N_PERIODS, Recalibration
from ._regression import fit_poisson, rows_per_event

# At e³⁰ events a horizon the event is certain at once, and nothing overflows.
_HIGHEST_LOG_HAZARD = 30.0


@dataclass(frozen=True, eq=False)
class Hazard:
    """The hazard of one cause, in events per horizon."""

    #: Of the log hazard: the intercept, and then one for each column of the design.
    coefficients: Floats
    covariance: Floats
    recalibration: Recalibration

    @classmethod
    def of(cls, matrix: Floats, columns: Sequence[Column], rows: Landmarks, cause: int, shrinkage: float) -> Self:
        """Fit both stages."""
        happened, exposure = rows.outcome == cause, np.minimum(rows.remaining / rows.horizon, 1)
        coefficients, covariance, left_out = fit_poisson(matrix, columns, happened, exposure, rows.patient, shrinkage)
        repeats = rows_per_event(happened, rows.patient)
        return cls(coefficients, covariance, Recalibration.of(left_out, happened, exposure, repeats))

    def predict(self, matrix: Floats) -> tuple[Floats, Floats]:
        """Return the hazard as periods × draws, and the standard error of its logarithm."""
        variance = np.einsum("ij,ij->j", matrix, self.covariance @ matrix)
        log_hazard, error = self.recalibration.apply(self.coefficients @ matrix, variance)
        return np.exp(np.minimum(log_hazard, _HIGHEST_LOG_HAZARD)), np.minimum(error, _HIGHEST_LOG_HAZARD)


def incidence(own: Floats, competing: Floats | float, share: float) -> Floats:
    """Return the probability of the event within this share of the horizon, from hazards as periods × draws."""
    spent = (share - np.arange(N_PERIODS)[:, None] / N_PERIODS).clip(0, 1 / N_PERIODS)
    total = (own + competing) * spent
    event_free = np.exp(total - np.cumsum(total, axis=0))
    risk: Floats = np.minimum((event_free * own * spent * exprel(-total)).sum(axis=0), 1)
    return risk
