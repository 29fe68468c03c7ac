"""The cumulative incidence of one cause among competing ones."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from .._core.types import Floats, Ints
from ..cohort import read_outcome
from ._aalen_johansen import aalen_johansen
from ._curve import Curve
from ._risk_table import RiskTable, to_status


@dataclass(frozen=True, eq=False)
class CumulativeIncidence(Curve):
    """An Aalen-Johansen curve with Aalen's variance, to be read at numbers or timedeltas.

    After the end of follow-up it is NaN, unless everyone still followed had an event, so that it can rise no further.

    Attributes
    ----------
    times : array
        The distinct times of events and censoring.
    """

    _START = 0.0

    def as_state(self) -> dict[str, Any]:
        """Return what a locked model stores."""
        steps = {"times": self.times, "estimate": self._estimate, "variance": self._variance, "at_risk": self._at_risk}
        return steps | {"ends_in_censoring": self._ends_in_censoring}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """Undo `as_state`."""
        steps = np.array([state[name] for name in ("times", "estimate", "variance", "at_risk")], np.float64)
        if steps.ndim != 2 or not steps.size or not (np.diff(steps[0]) > 0).all():
            raise ValueError("a curve needs times that rise, and a value at each")
        times, estimate, variance, at_risk = steps
        return cls(times, estimate, variance, at_risk, bool(state["ends_in_censoring"]))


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
