"""The cumulative incidence of one cause among competing ones."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import ndtri

from .._core.parameters import check_probability
from .._core.types import Floats, Ints
from ..cohort import is_after, read_outcome, read_spans
from ._aalen_johansen import aalen_johansen
from ._risk_table import RiskTable, step_at, to_status


@dataclass(frozen=True, eq=False)
class CumulativeIncidence:
    """An Aalen-Johansen curve, to be read at numbers or timedeltas.

    After the end of follow-up it is NaN, unless everyone still followed had an event, so that it can rise no further.

    Attributes
    ----------
    times : array
        The distinct times of events and censoring.
    """

    times: Floats
    _estimate: Floats = field(repr=False)
    _variance: Floats = field(repr=False)
    _at_risk: Floats = field(repr=False)
    _ends_in_censoring: bool = field(repr=False)

    def evaluate(self, times: Any, *, carry_forward: bool = False) -> Floats:
        """Return the probability of the event by each time.

        With `carry_forward`, times after the end of follow-up get the last value, which is a lower bound there.
        """
        return self._read(self._estimate, times, carry_forward)

    def variance(self, times: Any) -> Floats:
        """Return Aalen's variance of the estimate at each time."""
        return self._read(self._variance, times, carry_forward=False)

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

    def _read(self, values: Floats, times: Any, carry_forward: bool) -> Floats:
        times = read_spans("times", times)
        found = step_at(self.times, values, 0, times)
        if carry_forward or not self._ends_in_censoring:
            return found
        return found + np.where(is_after(times, self.times[-1]), np.nan, 0)


def cumulative_incidence(y: Any, *, event_of_interest: int = 1) -> CumulativeIncidence:
    """Estimate the probability of one cause over time, where other causes compete.

    Parameters
    ----------
    y : outcome
    event_of_interest : int

    Returns
    -------
    CumulativeIncidence

    References
    ----------
    Aalen and Johansen (1978). An empirical transition matrix for non-homogeneous Markov chains based on censored
    observations. Scandinavian Journal of Statistics 5, 141-150.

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
        table.times,
        *aalen_johansen(table.at_risk, table.events, table.competing),
        table.at_risk,
        bool(table.censored[-1:].any()),
    )


def incidence_by_group(status: Ints, duration: Floats, groups: Ints) -> list[CumulativeIncidence]:
    """Estimate a curve for each group that has patients, from the lowest code up."""
    return [incidence_of(status[groups == group], duration[groups == group]) for group in np.unique(groups)]
