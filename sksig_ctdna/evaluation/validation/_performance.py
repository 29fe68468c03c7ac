"""Discrimination, accuracy, calibration and net benefit of held-out risks, for any subset of the patients."""

import numpy as np
from scipy.special import expit, logit

from ..._core.types import Array, Bools, Floats, Ints
from ...dynamic import Landmarks, Ranking
from ...stats import OF_INTEREST, fit_ridge
from ..metrics import weighted_brier

# The calibration curve has a point for about every ten events, and at most the customary deciles.
_EVENTS_PER_BIN, _FEWEST_BINS, _MOST_BINS = 10, 3, 10
# Log odds that vary less than this vary by rounding alone.
_NO_SPREAD = 1e-9


class Performance:
    """Sorts and bins the risks once, so that each subset of a jackknife costs only a few passes."""

    def __init__(self, rows: Landmarks, risks: Floats, times: Floats, fold: Ints, thresholds: Floats) -> None:
        """`risks` is rows × times, and the last time is the horizon."""
        self.rows, self.risk, self.thresholds = rows, risks[:, -1], thresholds
        self.by_time = [
            (rows.within(time), risk, Ranking.of(risk, fold)) for time, risk in zip(times, risks.T, strict=True)
        ]
        n_bins = np.clip(rows.n_patients_with(OF_INTEREST) // _EVENTS_PER_BIN, _FEWEST_BINS, _MOST_BINS)
        edges = np.quantile(self.risk, np.arange(1, n_bins) / n_bins, method="lower")
        self.bin = np.unique(np.searchsorted(edges, self.risk), return_inverse=True)[1]
        self.n_passed = np.searchsorted(thresholds, self.risk, side="right")
        # A risk of 0 or 1 has no log odds, so it is moved in by half an event among these rows.
        log_odds = logit(self.risk.clip(0.5 / len(self.risk), 1 - 0.5 / len(self.risk)))
        # A fold with more events is predicted by a model that saw fewer, which would bias the slope downwards.
        fold = np.unique(fold, return_inverse=True)[1]
        self.log_odds = log_odds - (np.bincount(fold, log_odds) / np.bincount(fold))[fold]
        self._start: Floats = np.zeros(2)

    def measure(self, included: Bools) -> dict[str, Floats]:
        """Return each measure among these patients. One that does not exist is NaN."""
        scores, curves = [], self.rows.censoring.curves(included)
        for rows, risk, ranking in self.by_time:
            weights, is_case = rows.weights(curves), rows.is_case
            brier = weighted_brier(is_case, risk, weights) if weights.any() else np.nan
            scores.append((ranking.auc(is_case, weights), brier, _ratio(weights @ is_case, weights.sum())))
        auc, brier, observed = np.array(scores).T
        cases, controls = weights * is_case, weights * ~is_case
        return {
            "auc": auc,
            "brier": brier,
            "brier_without_model": observed * (1 - observed),
            "relative_brier": _ratio(brier[-1:], observed[-1:] * (1 - observed[-1:])),
            "observed": observed[-1:],
            "expected": (expected := self.risk[included[self.rows.patient]].mean(keepdims=True)),
            "observed_to_expected": _ratio(observed[-1:], expected),
            "slope": np.array([self._slope(is_case, weights)]),
            "observed_in_bins": _ratio(np.bincount(self.bin, cases), np.bincount(self.bin, weights)),
            "net_benefit": _ratio(self._treated(cases) - self._treated(controls) * self.odds, weights.sum()),
        }

    @property
    def odds(self) -> Floats:
        """What a needless treatment costs at each threshold, in units of one that was needed."""
        return self.thresholds / (1 - self.thresholds)

    def _treated(self, weights: Floats) -> Array:
        """Return the weight of the rows whose risk reaches each threshold."""
        return np.cumsum(np.bincount(self.n_passed, weights, len(self.thresholds) + 1)[::-1])[::-1][1:]

    def _slope(self, is_case: Bools, weights: Floats) -> float:
        """Return the coefficient of the predicted log odds in a weighted logistic regression."""
        counted = np.flatnonzero(weights)
        is_case, weights, predicted = is_case[counted], weights[counted], self.log_odds[counted]
        cases, controls = predicted[is_case], predicted[~is_case]
        if (
            not len(cases)
            or not len(controls)
            or min(cases.max() - controls.min(), controls.max() - cases.min()) < _NO_SPREAD
        ):
            return np.nan  # unless the two overlap, there is no maximum
        # With the controls' signs turned, the model gives each row the chance of the outcome that it had.
        design = np.array([np.ones(len(weights)), predicted]) * np.where(is_case, 1, -1)

        def likelihood(coefficients: Floats) -> tuple[float, Floats, Floats]:
            chance = expit(coefficients @ design)
            residuals = weights * (1 - chance)
            return float(weights @ np.log(chance)), design @ residuals, (design * (residuals * chance)) @ design.T

        self._start = fit_ridge(likelihood, np.zeros(2), self._start)[0]
        return float(self._start[1])


def _ratio(numerator: Array, denominator: Array) -> Floats:
    return numerator / np.where(denominator > 0, denominator, np.nan)
