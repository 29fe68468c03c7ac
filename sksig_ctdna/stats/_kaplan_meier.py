"""The Kaplan-Meier curve, and the median follow-up."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._core.types import Bools, Floats
from ..cohort import ROUNDING, read_outcome
from ._curve import Curve, normal_quantile
from ._risk_table import RiskTable, divide


@dataclass(frozen=True, eq=False)
class KaplanMeier(Curve):
    """A curve of event-free survival with Greenwood's variance, to be read at numbers or timedeltas.

    After the end of follow-up it is NaN, unless it has reached zero.

    Attributes
    ----------
    times : array
        The distinct times of events and censoring.
    censored_times : array
        Those at which somebody was censored.
    """

    censored_times: Floats = field(repr=False)

    _START = 1.0

    @property
    def median(self) -> float:
        """The first time at which the curve is below one half, or NaN if it is not reached.

        Where the curve is exactly one half, it is the middle of that stretch.
        """
        return _half_way(self.times, self._estimate)

    def median_interval(self, confidence_level: float = 0.95) -> tuple[float, float]:
        """Return the times at which the curve's limits pass one half (Brookmeyer and Crowley, 1982), or NaN."""
        lower, upper = self._limits(self._estimate, self._variance, normal_quantile(confidence_level))
        return _half_way(self.times, lower), _half_way(self.times, upper)


def kaplan_meier(y: Any) -> KaplanMeier:
    """Estimate the probability of being free of any event, as ``survfit(conf.type = "log-log")`` does in R.

    Every cause counts as an event. For the probability of one cause among several, use `cumulative_incidence`.

    Parameters
    ----------
    y : outcome

    Returns
    -------
    KaplanMeier

    References
    ----------
    Kaplan and Meier (1958). Nonparametric estimation from incomplete observations. Journal of the American Statistical
    Association 53:457-481.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> curve = sg.stats.kaplan_meier(sg.to_outcome([1, 0, 1, 0], [10, 20, 30, 40]))
    >>> curve.evaluate([5, 10, 35]).tolist(), curve.at_risk([5, 10, 35]).tolist(), curve.median
    ([1.0, 0.75, 0.375], [4, 4, 1], 30.0)
    """
    event, duration = read_outcome(y)
    return _curve(event > 0, duration)


def median_follow_up(y: Any) -> float:
    """Return the median time for which patients would have been followed, had they had no event.

    It is the median of the reverse Kaplan-Meier curve, in which censoring is the event. It is NaN if too few patients
    are censored for that curve to reach one half.

    Parameters
    ----------
    y : outcome

    Returns
    -------
    float

    References
    ----------
    Schemper and Smith (1996). A note on quantifying follow-up in studies of failure time. Controlled Clinical Trials
    17:343-346.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> sg.stats.median_follow_up(sg.to_outcome([1, 0, 1, 0], [10, 20, 30, 40]))
    40.0
    """
    event, duration = read_outcome(y)
    return _curve(event == 0, duration).median


def _curve(has_event: Bools, duration: Floats) -> KaplanMeier:
    table = RiskTable.of(has_event.view(np.int8), duration)
    survival = table.survival
    variance = survival**2 * np.cumsum(divide(table.events, table.at_risk * (table.at_risk - table.events)))
    ends_in_censoring = bool(table.censored[-1])
    return KaplanMeier(
        table.times, survival, variance, table.at_risk, ends_in_censoring, table.times[table.censored > 0]
    )


def _half_way(times: Floats, curve: Floats) -> float:
    reached, passed = times[curve <= 0.5 + ROUNDING], times[curve < 0.5 - ROUNDING]
    if not len(reached):
        return np.nan
    return float(reached[0] + (passed[0] if len(passed) else times[-1])) / 2
