"""Confidence intervals from a jackknife over patients."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit, stdtrit

from .._core.parameters import make_rng
from .._core.types import Array, Floats, Ints, Seed
from .._core.words import interval
from ._splitter import repeated_ids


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
        return jackknife_error(self.replicates)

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
        """As `plain`, but Wilson's interval, which serves at 0 and 1 too."""
        return np.array([self.estimate, *wilson_limits(self.estimate, self.error, self._quantile, n_patients)])

    @property
    def _quantile(self) -> float:
        return t_quantile(self.confidence_level, len(self.replicates) - 1)

    @property
    def _margins(self) -> Floats:
        return np.array([np.zeros_like(self.error), -self._quantile * self.error, self._quantile * self.error])

    def _relative_margins(self, scale: Floats) -> Floats:
        """At the edge of its range an estimate has no limits."""
        margins = self._margins / np.where(scale > 0, scale, np.nan)
        margins[0] = 0
        return margins


def jackknife_blocks(X: Any, n_blocks: int, random_state: Seed, groups: Any = None) -> Ints:
    """Deal the rows into blocks at random. Those of one group, or else of one id, stay together."""
    members = repeated_ids(X) if groups is None else pd.factorize(np.ravel(groups), use_na_sentinel=False)[0]
    members = np.arange(len(X)) if members is None else members
    if len(members) != len(X) or not members.any():
        raise ValueError("An interval needs two patients or more and, with groups, one group for each row of X.")
    blocks: Ints = (make_rng(random_state).permutation(members.max() + 1) % n_blocks)[members]
    return blocks


def jackknife_error(replicates: Floats) -> Floats:
    """Return standard errors from the estimates with each block left out, which are along the first axis."""
    error: Floats = np.sqrt((len(replicates) - 1) * replicates.var(axis=0))
    return error


def t_quantile(confidence_level: float, degrees_of_freedom: int) -> float:
    """Return how many standard errors a two-sided interval reaches."""
    return float(stdtrit(degrees_of_freedom, 0.5 + confidence_level / 2))


def wilson_limits(share: Any, error: Any, quantile: float, n_patients: Any) -> Floats:
    """Return Wilson's limits at the sample size that gives a share this standard error, or else at `n_patients`."""
    variance, has_error = share * (1 - share), (np.asarray(error) > 0) & (share > 0) & (share < 1)
    size = np.where(has_error, variance / np.where(has_error, error, 1) ** 2, n_patients)
    centre = share + quantile**2 / (2 * size)
    margin = quantile * np.sqrt(variance / size + (quantile / (2 * size)) ** 2)
    limits: Floats = np.array([centre - margin, centre + margin]) / (1 + quantile**2 / size)
    return np.array([limits[0].clip(0, share), limits[1].clip(share, 1)])


def with_limits(name: str, estimate_and_limits: Floats) -> pd.DataFrame:
    """Return three rows as the columns of a table."""
    return pd.DataFrame(estimate_and_limits.T, columns=[name, "lower", "upper"])


def format_interval(estimate_and_limits: Any) -> str:
    """Write an estimate with its limits for any console, or nothing if there is none."""
    return "" if np.isnan(np.asarray(estimate_and_limits)[0]) else interval(estimate_and_limits, "{:z.3f}".format)
