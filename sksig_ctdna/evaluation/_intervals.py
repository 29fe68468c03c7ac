"""Confidence intervals from a jackknife over patients."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit, logit

from .._core.types import Array, Floats


@dataclass(frozen=True, eq=False)
class Jackknife:
    """Some estimates, and the same with each block of patients left out in turn (Kott, 2001)."""

    estimate: Floats
    #: Blocks × estimates.
    replicates: Floats
    confidence_level: float

    @property
    def error(self) -> Floats:
        """The standard errors."""
        error: Floats = np.sqrt((len(self.replicates) - 1) * self.replicates.var(axis=0))
        return error

    def plain(self) -> Floats:
        """Return the estimates with their lower and upper limits, as three rows."""
        return self.estimate + self._margins

    def positive(self) -> Floats:
        """As `plain`, but symmetric on the log scale."""
        return self.estimate * np.exp(self._relative_margins(self.estimate))

    def probability(self) -> Floats:
        """As `plain`, but symmetric on the logit scale."""
        limits: Floats = expit(logit(self.estimate) + self._relative_margins(self.estimate * (1 - self.estimate)))
        return limits

    def proportion(self, n_patients: Array) -> Floats:
        """As `plain`, but Wilson's interval at the effective sample size, which serves at 0 and 1 too."""
        share, quantile = self.estimate, self._quantile
        size = np.divide(share * (1 - share), self.error**2, out=n_patients * 1.0, where=self.error > 0)
        centre = share + quantile**2 / (2 * size)
        margin = quantile * np.sqrt(share * (1 - share) / size + (quantile / (2 * size)) ** 2)
        return np.array([share, *(np.array([centre - margin, centre + margin]) / (1 + quantile**2 / size)).clip(0, 1)])

    @property
    def _quantile(self) -> float:
        return float(stats.t.ppf(0.5 + self.confidence_level / 2, len(self.replicates) - 1))

    @property
    def _margins(self) -> Floats:
        return np.array([np.zeros_like(self.error), -self._quantile * self.error, self._quantile * self.error])

    def _relative_margins(self, scale: Floats) -> Floats:
        """At the edge of its range an estimate has no limits."""
        margins = self._margins / np.where(scale > 0, scale, np.nan)
        margins[0] = 0
        return margins


def with_limits(name: str, estimate_and_limits: Floats) -> pd.DataFrame:
    """Return three rows as the columns of a table."""
    return pd.DataFrame(estimate_and_limits.T, columns=[name, "lower", "upper"])


def format_interval(estimate_and_limits: Any) -> str:
    """Write an estimate with its limits, or nothing if there is none."""
    estimate, *limits = estimate_and_limits
    if np.isnan(estimate):
        return ""
    return f"{estimate:.3f} ({'no interval' if np.isnan(limits).any() else '{:.3f} to {:.3f}'.format(*limits)})"
