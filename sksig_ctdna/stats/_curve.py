"""What the Kaplan-Meier curve and the cumulative incidence have in common."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from scipy.special import ndtri

from .._core.parameters import check_probability
from .._core.types import Floats, Ints
from ..cohort import is_after, read_spans
from ._risk_table import step_at


@dataclass(frozen=True, eq=False)
class Curve:
    """A probability that changes in steps, with its variance."""

    times: Floats
    _estimate: Floats = field(repr=False)
    _variance: Floats = field(repr=False)
    _at_risk: Floats = field(repr=False)
    _ends_in_censoring: bool = field(repr=False)

    #: The probability before the first step.
    _START: ClassVar[float]

    def evaluate(self, times: Any, *, carry_forward: bool = False) -> Floats:
        """Return the probability at each time.

        With `carry_forward`, times after the end of follow-up get the last value, which is only a bound there.
        """
        return self._read(self._estimate, self._START, times, carry_forward)

    def variance(self, times: Any) -> Floats:
        """Return the variance of the estimate at each time."""
        return self._read(self._variance, 0, times, carry_forward=False)

    def confidence_interval(self, times: Any, confidence_level: float = 0.95) -> tuple[Floats, Floats]:
        """Return the lower and upper log-log limits at each time. They are NaN where the estimate is 0 or 1."""
        return self._limits(self.evaluate(times), self.variance(times), normal_quantile(confidence_level))

    def at_risk(self, times: Any) -> Ints:
        """Return the number of patients followed up to each time."""
        remaining = np.append(self._at_risk[1:], 0)
        return step_at(self.times, remaining, self._at_risk[0], times, before=True).astype(np.int64)

    @staticmethod
    def _limits(estimate: Floats, variance: Floats, quantile: float) -> tuple[Floats, Floats]:
        estimate = np.where((estimate > 0) & (estimate < 1 - 1e-12), estimate, np.nan)
        spread = quantile * np.sqrt(variance) / (-estimate * np.log(estimate))
        return estimate ** np.exp(spread), estimate ** np.exp(-spread)

    def _read(self, values: Floats, first: float, times: Any, carry_forward: bool) -> Floats:
        times = read_spans("times", times)
        found = step_at(self.times, values, first, times)
        if carry_forward or not self._ends_in_censoring:
            return found
        return found + np.where(is_after(times, self.times[-1]), np.nan, 0)


def normal_quantile(confidence_level: Any) -> float:
    """Return how many standard errors a two-sided interval reaches."""
    return float(ndtri(0.5 + check_probability("confidence_level", confidence_level) / 2))
