"""The second stage: the hazard as a smooth function of the first stage's, and of the time since the draw.

A log-linear hazard overshoots at the top of the range, and no real hazard is constant after a draw. Both are corrected
by one more Poisson regression. It runs on a small table of events, so it costs a single pass over the draws.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from .._core.types import Array, Bools, Floats
from ..stats import fit_ridge
from ._regression import poisson_likelihood
from ._state import read_array, read_rising

#: The hazard is constant within each of this many equal periods of the horizon: months, if it is half a year.
N_PERIODS = 6
# The inner knots are at the usual quantiles for three (Harrell, 2015), among the events: only there can a bend be seen.
_KNOT_QUANTILES = 0.1, 0.5, 0.9
_BINS_BETWEEN_KNOTS = 16
# The prior standard deviation, on the log hazard, of each change of slope and of each step between periods. With few
# events it leaves the first stage as it is.
_PRIOR_SPREAD = 0.4


@dataclass(frozen=True, eq=False)
class Spline:
    """What is added to the first stage's log hazard: straight between the knots, and constant beyond them."""

    knots: Floats
    #: Equal periods of the horizon × knots.
    correction: Floats
    #: At each knot, the variance of the correction's mean over the periods.
    variance: Floats

    @classmethod
    def of(cls, log_hazard: Floats, happened: Bools, exposure: Floats, repeats: float, *, same_patients: bool) -> Self:
        """Fit to draws whose `exposure` is the share of the horizon for which they were at risk.

        If the first stage was fitted to the same patients, its variance covers the intercept and the slope already.
        """
        inner = np.quantile(log_hazard[happened], _KNOT_QUANTILES)
        knots = np.unique(np.r_[log_hazard.min(), inner, log_hazard.max()])
        centres, events, expected = _tabulate(knots, log_hazard, happened, exposure)
        middle = float(np.median(inner))
        basis = _basis(centres, knots, middle)
        likelihood = poisson_likelihood(basis.reshape(len(basis), -1), events.ravel(), expected.ravel())
        penalty = np.append(0, np.full(len(basis) - 1, repeats / _PRIOR_SPREAD**2))
        coefficients, information = fit_ridge(likelihood, penalty)

        at_knots = _basis(knots, knots, middle)
        # A higher first-stage hazard never gives a lower one.
        corrected = np.maximum.accumulate(knots + np.tensordot(coefficients, at_knots, 1), axis=1)
        mean = at_knots.mean(axis=1)
        whole, linear = ((mean[:n] * np.linalg.solve(information[:n, :n], mean[:n])).sum(axis=0) for n in (None, 2))
        return cls(knots, corrected - knots, repeats * (whole - linear * same_patients).clip(0))

    def apply(self, log_hazard: Floats) -> Floats:
        """Return the corrected log hazard as periods × draws."""
        return np.array([log_hazard + np.interp(log_hazard, self.knots, period) for period in self.correction])

    def error(self, log_hazard: Floats, variance: Floats) -> Floats:
        """Return the standard error of the corrected log hazard's mean, given the variance of the first stage."""
        slopes = 1 + np.pad(np.diff(self.correction.mean(axis=0)) / np.diff(self.knots), 1)
        slope = slopes[np.searchsorted(self.knots, log_hazard)]
        error: Floats = np.sqrt(slope**2 * variance + np.interp(log_hazard, self.knots, self.variance))
        return error

    def as_state(self) -> dict[str, Any]:
        """Return what a locked model stores."""
        return {"knots": self.knots, "correction": self.correction, "variance": self.variance}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """Undo `as_state`."""
        knots = read_rising(state, "knots")
        return cls(knots, read_array(state, "correction", None, len(knots)), read_array(state, "variance", len(knots)))


def _tabulate(knots: Floats, log_hazard: Floats, happened: Bools, exposure: Floats) -> tuple[Floats, Array, Floats]:
    """Return the centres of narrow bins of the log hazard, and the observed and expected events as periods × bins."""
    knot_bins = np.arange(len(knots)) * _BINS_BETWEEN_KNOTS
    n_bins, hazard = knot_bins[-1] + 1, np.exp(log_hazard) / N_PERIODS
    last_period = np.ceil(exposure * N_PERIODS).astype(np.int64) - 1
    cell = last_period * n_bins + np.rint(np.interp(log_hazard, knots, knot_bins)).astype(np.int64)
    events, ending, partial = (
        np.bincount(cell, weights, N_PERIODS * n_bins).reshape(N_PERIODS, n_bins)
        for weights in (happened, hazard, hazard * (exposure * N_PERIODS - last_period))
    )
    passing_through = np.cumsum(ending[::-1], axis=0)[::-1] - ending
    return np.interp(np.arange(n_bins), knot_bins, knots), events, passing_through + partial


def _basis(log_hazard: Floats, knots: Floats, middle: float) -> Floats:
    """Return terms × periods × values. The intercept and the slope come first."""
    period = np.arange(N_PERIODS)[:, None]
    terms: list[Array | float] = [
        1.0,
        log_hazard - middle,
        # The slope can fade over the horizon, as it does when those at the highest risk have their events first.
        (log_hazard - middle) * (period - period.mean()) / N_PERIODS,
        # Each bend acts outwards from the middle, so that the prior treats low and high hazards alike.
        *((log_hazard - knot) * ((log_hazard > knot) == (knot >= middle)) for knot in knots[1:-1]),
        *((period >= first) - np.mean(period >= first) for first in range(1, N_PERIODS)),
    ]
    return np.array([np.broadcast_to(term, (N_PERIODS, len(log_hazard))) for term in terms])
