"""Unpenalised fits of the partial likelihood, which say which coefficients do not exist."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import chdtrc

from .._core.types import Array, Bools, Floats, Ints
from ._partial_likelihood import Derivatives, PartialLikelihood, in_time_order
from ._regression import fit_ridge
from ._risk_table import just_before

# Per standardised column. Information below a millionth of an event's is rounding error.
_NO_INFORMATION = 1e-6
# At a finite maximum, one more Newton step moves no log risk. On the way to infinity, each moves some by about 1.
_STILL_MOVING = 0.01


@dataclass(frozen=True)
class Estimates:
    """The maximum of a partial likelihood. Arrays are by column, and NaN marks a coefficient that does not exist."""

    likelihood: PartialLikelihood
    log_likelihood: float
    #: The columns that neither are constant within the risk sets nor repeat earlier ones. Only these are fitted.
    is_fitted: Bools
    #: Of the fitted columns: their standardised values, their scales, their coefficients on that scale, the inverse of
    #: the information, and whether the maximum is finite.
    design: Floats
    scales: Floats
    effects: Floats
    covariance: Floats
    is_finite: Bools

    @classmethod
    def of(cls, likelihood: PartialLikelihood, columns: Array) -> Self:
        """Fit columns × rows, whose rows are in the likelihood's order."""
        design = columns - columns.mean(axis=1, keepdims=True)
        spans = np.ptp(design, axis=1)
        scales = np.where(spans > 0, np.sqrt(np.einsum("ij,ij->i", design, design) / design.shape[1]), np.inf)
        design /= scales[:, None]
        value, gradient, information = likelihood.evaluate(design, np.zeros(len(design)))
        is_fitted = _adds_information(information)
        design, scales, spans = design[is_fitted], scales[is_fitted], spans[is_fitted]
        at_zero = value, gradient[is_fitted], information[is_fitted][:, is_fitted]

        def derivatives(effects: Floats) -> Derivatives:
            return likelihood.evaluate(design, effects) if effects.any() else at_zero

        effects = fit_ridge(derivatives, np.zeros(len(design)))[0]
        value, gradient, information = likelihood.evaluate(design, effects)
        amounts, directions = np.linalg.eigh(information)
        informed = amounts > _NO_INFORMATION
        covariance = directions[:, informed] / amounts[informed] @ directions[:, informed].T
        is_flat = np.square(directions[:, ~informed]).sum(axis=1) > _NO_INFORMATION
        is_moving = np.abs(covariance @ gradient) * spans / scales > _STILL_MOVING
        return cls(likelihood, value, is_fitted, design, scales, effects, covariance, ~(is_flat | is_moving))

    @cached_property
    def coefficients(self) -> Floats:
        """The log hazard ratios."""
        return self._by_column(self.effects / self.scales)

    def model_errors(self) -> Floats:
        """Return the standard errors that the information gives."""
        return self._by_column(np.sqrt(self.covariance.diagonal()) / self.scales)

    def sandwich_errors(self) -> Floats:
        """Return Fine and Gray's standard errors, which allow for the estimated weights."""
        residuals = self.likelihood.score_residuals(self.design, self.effects)
        return self._by_column(np.linalg.norm(self.covariance @ residuals, axis=1) / self.scales)

    def proportional_pvalues(self, variables: Ints) -> Floats:
        """Return the score test for adding x × g(t), jointly for the columns of each of `variables`.

        g is one minus the Kaplan-Meier curve of all strata together, just before t (Grambsch and Therneau, 1994).
        """
        gradient, cross, own = self.likelihood.trend_in_time(self.design, self.effects, *self._trend())
        variance, pvalues = own - cross @ self.covariance @ cross, np.full(len(gradient), np.nan)
        variables = variables[self.is_fitted]
        for variable in set(variables[self.is_finite].tolist()):
            tested = np.flatnonzero((variables == variable) & self.is_finite)
            pvalues[tested] = chi_squared_test(gradient[tested], variance[tested[:, None], tested])[2]
        return self._by_column(pvalues)

    def _trend(self) -> tuple[Floats, Floats]:
        strata = [sets for _, sets in self.likelihood.strata]
        event_times = np.concatenate([sets.event_times for sets in strata])
        times, events = np.unique(event_times, return_counts=True)
        survival = np.cumprod(1 - events / sum(sets.n_at_risk(times) for sets in strata))
        return times, 1 - just_before(survival, 1)

    def _by_column(self, values: Floats) -> Floats:
        spread = np.full(len(self.is_fitted), np.nan)
        spread[self.is_fitted] = np.where(self.is_finite, values, np.nan)
        return spread


def fit_cox(
    columns: Array, has_event: Bools, duration: Floats, strata: Ints | None, entry: Floats | None = None
) -> Estimates:
    """Fit Cox's model to columns × rows, in any order."""
    order = in_time_order(duration, strata)
    strata, entry = (None if strata is None else strata[order]), (None if entry is None else entry[order])
    likelihood = PartialLikelihood.cox(has_event[order], duration[order], strata, entry=entry)
    return Estimates.of(likelihood, columns.take(order, axis=1))


def fit_fine_gray(columns: Array, status: Ints, duration: Floats, strata: Ints | None) -> Estimates:
    """Fit Fine and Gray's model to columns × patients, in any order."""
    order = in_time_order(duration, strata)
    likelihood = PartialLikelihood.fine_gray(status[order], duration[order], None if strata is None else strata[order])
    return Estimates.of(likelihood, columns.take(order, axis=1))


def chi_squared_test(scores: Floats, covariance: Floats) -> tuple[float, int, float]:
    """Return a score test's statistic, degrees of freedom and p-value, from the directions that have any variance."""
    if len(scores) == 1 and covariance[0, 0] > _NO_INFORMATION:
        statistic = float(scores[0] ** 2 / covariance[0, 0])
        return statistic, 1, float(chdtrc(1, statistic))
    amounts, directions = np.linalg.eigh(covariance)
    informed = amounts > _NO_INFORMATION
    statistic, df = float(((scores @ directions)[informed] ** 2 / amounts[informed]).sum()), int(informed.sum())
    return statistic, df, float(chdtrc(df, statistic)) if df else np.nan


def _adds_information(information: Floats) -> Bools:
    """Return which columns hold information that the earlier ones lack, by Gaussian elimination."""
    left, adds = information.copy(), np.zeros(len(information), bool)
    for column in range(len(left)):
        if left[column, column] > _NO_INFORMATION:
            adds[column] = True
            left -= np.outer(left[column], left[column] / left[column, column])
    return adds
