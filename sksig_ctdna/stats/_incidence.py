"""The cumulative incidence of one cause among competing ones."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import ndtri

from .._core.parameters import check_probability
from .._core.types import Floats, Ints
from ..cohort import read_outcome
from ._aalen_johansen import aalen_johansen
from ._risk_table import RiskTable, step_at, to_status


@dataclass(frozen=True, eq=False)
class CumulativeIncidence:
    """An Aalen-Johansen curve. After the end of follow-up it stays at its last value.

    Attributes
    ----------
    times : array
        The distinct times of events and censoring.
    """

    times: Floats
    _estimate: Floats = field(repr=False)
    _variance: Floats = field(repr=False)
    _at_risk: Floats = field(repr=False)

    def evaluate(self, times: Any) -> Floats:
        """Return the probability of the event by each time."""
        return step_at(self.times, self._estimate, 0, times)

    def variance(self, times: Any) -> Floats:
        """Return Aalen's variance of the estimate at each time."""
        return step_at(self.times, self._variance, 0, times)

    def confidence_interval(self, times: Any, confidence_level: float = 0.95) -> tuple[Floats, Floats]:
        """Return the lower and upper log-log limits at each time. They are NaN where the estimate is 0 or 1."""
        quantile = ndtri(0.5 + check_probability("confidence_level", confidence_level) / 2)
        estimate = self.evaluate(times)
        estimate = np.where((estimate > 0) & (estimate < 1 - 1e-12), estimate, np.nan)
        spread = quantile * np.sqrt(self.variance(times)) / (-estimate * np.log(estimate))
        return estimate ** np.exp(spread), estimate ** np.exp(-spread)

    def at_risk(self, times: Any) -> Ints:
        """Return the number of patients followed up to each time."""
        remaining = np.append(self._at_risk[1:], 0)
        return step_at(self.times, remaining, self._at_risk[0], times, before=True).astype(np.int64)


def cumulative_incidence(y: Any, *, event_of_interest: int = 1) -> CumulativeIncidence:
    """Estimate the probability of one cause over time, where other causes compete.

    Parameters
    ----------
    y : outcome
    event_of_interest : int

    Returns
    -------
    CumulativeIncidence

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> y = sg.to_outcome([1, 2, 0, 1], [1, 2, 3, 4])
    >>> sg.stats.cumulative_incidence(y).evaluate([0, 1, 4]).tolist()
    [0.0, 0.25, 0.75]
    """
    event, duration = read_outcome(y)
    return incidence_of(to_status(event, event_of_interest), duration)


def incidence_of(status: Ints, duration: Floats) -> CumulativeIncidence:
    """Estimate the curve from input that has been checked."""
    table = RiskTable.of(status, duration)
    return CumulativeIncidence(
        table.times, *aalen_johansen(table.at_risk, table.events, table.competing), table.at_risk
    )


def incidence_by_group(status: Ints, duration: Floats, groups: Ints) -> list[CumulativeIncidence]:
    """Estimate a curve for each group that has patients, from the lowest code up."""
    return [incidence_of(status[groups == group], duration[groups == group]) for group in np.unique(groups)]
