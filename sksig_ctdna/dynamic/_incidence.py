"""The cumulative incidence that the hazards of the event and of its competitors give together, and its limits."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import exprel, ndtri

from .._core.types import Floats
from ..stats import COMPETING, OF_INTEREST
from ._ceiling import Ceiling
from ._hazards import Hazard
from ._landmarks import Landmarks


@dataclass(frozen=True, eq=False)
class Incidence:
    """Turns the terms of a draw into a risk."""

    own: Hazard
    #: Of all other causes together. None if nothing competed.
    competing: Hazard | None
    ceiling: Ceiling

    @classmethod
    def of(cls, matrix: Floats, precision: Floats, rows: Landmarks) -> Self:
        """Fit the hazards, with this prior precision for each term."""
        competing = Hazard.of(matrix, precision, rows, COMPETING) if rows.n_patients_with(COMPETING) else None
        own = Hazard.of(matrix, precision, rows, OF_INTEREST)
        return cls(own, competing, Ceiling.of(rows, own.coefficients @ matrix))

    def recalibrated(self, matrix: Floats, rows: Landmarks) -> "Incidence":
        """Fit the second stage of each hazard to other patients."""
        if not rows.n_patients_with(COMPETING):
            competing = None
        elif self.competing is None:
            competing = Hazard.constant(len(matrix) - 1, rows, COMPETING)
        else:
            competing = self.competing.recalibrated(matrix, rows, COMPETING)
        own = self.own.recalibrated(matrix, rows, OF_INTEREST)
        return Incidence(own, competing, Ceiling.of(rows, own.coefficients @ matrix))

    def risks(self, matrix: Floats, shares: Floats) -> Floats:
        """Return draws × times, for times that are these shares of the horizon."""
        own, competing = self.own.predict(matrix), self.competing.predict(matrix) if self.competing else 0.0
        risks = np.column_stack([_incidence(own, competing, share) for share in shares])
        return np.minimum(risks, self.ceiling.highest_risk)

    def with_limits(self, matrix: Floats, share: float, confidence_level: float) -> Floats:
        """Return the risks with their lower and upper limits, as three rows.

        Each hazard is moved to its own limits, and the two changes of the risk are added as independent errors.
        """
        tail = (1 - confidence_level) / 2
        own, own_error = self.own.predict(matrix), self.own.error(matrix)
        competing = self.competing.predict(matrix) if self.competing else 0.0
        competing_error = self.competing.error(matrix) if self.competing else 0.0
        risk, limits = _incidence(own, competing, share), []
        for step in (ndtri(tail), -ndtri(tail)):
            by_own = _incidence(own * np.exp(step * own_error), competing, share)
            by_competing = _incidence(own, competing * np.exp(-step * competing_error), share)
            limits.append(risk + np.sign(step) * np.hypot(by_own - risk, by_competing - risk))
        risk = np.minimum(risk, self.ceiling.highest_risk)
        lower = limits[0].clip(0, np.minimum(risk, self.ceiling.highest_lower_limit(tail)))
        return np.array([risk, lower, limits[1].clip(max=1)])

    def as_state(self) -> dict[str, Any]:
        """Return what a locked model stores."""
        competing = self.competing.as_state() if self.competing else None
        return {"own": self.own.as_state(), "competing": competing, "ceiling": self.ceiling.as_state()}

    @classmethod
    def from_state(cls, state: dict[str, Any], n_terms: int) -> Self:
        """Undo `as_state`."""
        own = Hazard.from_state(state["own"], n_terms)
        competing = None if state["competing"] is None else Hazard.from_state(state["competing"], n_terms)
        if competing and len(competing.spline.correction) != len(own.spline.correction):
            raise ValueError("its two hazards have different numbers of periods")
        return cls(own, competing, Ceiling.from_state(state["ceiling"]))


def _incidence(own: Floats, competing: Floats | float, share: float) -> Floats:
    """Return the probability of the event within this share of the horizon, from hazards as periods × draws."""
    n_periods = len(own)
    spent = (share - np.arange(n_periods)[:, None] / n_periods).clip(0, 1 / n_periods)
    total = (own + competing) * spent
    event_free = np.exp(total - np.cumsum(total, axis=0))
    risk: Floats = np.minimum((event_free * own * spent * exprel(-total)).sum(axis=0), 1)
    return risk
