"""The hazard of one cause after a draw."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from .._core.parameters import check_number
from .._core.types import Bools, Floats
from ._landmarks import Landmarks
from ._regression import fit_poisson, rows_per_event
from ._spline import Spline
from ._state import read_array


@dataclass(frozen=True, eq=False)
class Hazard:
    """The hazard of one cause, in events per horizon."""

    #: Of the log hazard: the intercept, and then one for each term of the design.
    coefficients: Floats
    covariance: Floats
    spline: Spline
    #: At e³⁰ events a horizon the event is certain at once, and nothing overflows.
    highest_log_hazard: float = 30.0

    @classmethod
    def of(cls, matrix: Floats, precision: Floats, rows: Landmarks, cause: int) -> Self:
        """Fit both stages, with this prior precision for each term."""
        happened, exposure, repeats = _poisson_rows(rows, cause)
        coefficients, covariance = fit_poisson(matrix, precision, happened, exposure, rows.patient)
        spline = Spline.of(coefficients @ matrix, happened, exposure, repeats, same_patients=True)
        return cls(coefficients, covariance, spline)

    @classmethod
    def constant(cls, n_terms: int, rows: Landmarks, cause: int) -> Self:
        """Fit a hazard that does not depend on the terms."""
        hazard = cls.of(np.ones((1, len(rows.patient))), np.empty(0), rows, cause)
        return cls(np.pad(hazard.coefficients, (0, n_terms)), np.pad(hazard.covariance, (0, n_terms)), hazard.spline)

    def recalibrated(self, matrix: Floats, rows: Landmarks, cause: int) -> Self:
        """Keep the first stage, and fit the second to other patients."""
        spline = Spline.of(self.coefficients @ matrix, *_poisson_rows(rows, cause), same_patients=False)
        return replace(self, spline=spline)

    def predict(self, matrix: Floats) -> Floats:
        """Return the hazard as periods × draws."""
        return np.exp(np.minimum(self.spline.apply(self.coefficients @ matrix), self.highest_log_hazard))

    def error(self, matrix: Floats) -> Floats:
        """Return the standard error of the log hazard after each draw."""
        variance = np.einsum("ij,ij->j", matrix, self.covariance @ matrix)
        return np.minimum(self.spline.error(self.coefficients @ matrix, variance), self.highest_log_hazard)

    def as_state(self) -> dict[str, Any]:
        """Return what a locked model stores."""
        return {
            "coefficients": self.coefficients,
            "covariance": self.covariance,
            "spline": self.spline.as_state(),
            "highest_log_hazard": self.highest_log_hazard,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any], n_terms: int) -> Self:
        """Undo `as_state`."""
        return cls(
            read_array(state, "coefficients", 1 + n_terms),
            read_array(state, "covariance", 1 + n_terms, 1 + n_terms),
            Spline.from_state(state["spline"]),
            check_number("highest_log_hazard", state["highest_log_hazard"]),
        )


def _poisson_rows(rows: Landmarks, cause: int) -> tuple[Bools, Floats, float]:
    """Return which draws the cause followed, the share of the horizon for which each was at risk, and the repeats."""
    happened = rows.outcome == cause
    return happened, np.minimum(rows.remaining / rows.horizon, 1), rows_per_event(happened, rows.patient)
