"""The life table of one group of patients: who is at risk, and what happens, at each distinct time."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from .._core.parameters import check_integer
from .._core.types import Array, Floats, Ints
from ..cohort import ROUNDING, read_spans

CENSORED, OF_INTEREST, COMPETING = 0, 1, 2


def to_status(event: Ints, event_of_interest: Any) -> Ints:
    """Reduce event codes to CENSORED, OF_INTEREST and COMPETING."""
    check_integer("event_of_interest", event_of_interest, 1)
    status: Ints = (event > 0).view(np.int8) + ((event > 0) & (event != event_of_interest)).view(np.int8)
    return status


@dataclass(frozen=True)
class RiskTable:
    """One row per distinct time."""

    times: Floats
    #: The row of each patient's own time.
    row_of_patient: Ints
    at_risk: Floats
    censored: Floats
    events: Floats
    competing: Floats

    @classmethod
    def of(cls, status: Ints, duration: Floats) -> Self:
        """Tabulate patients."""
        times, rows = np.unique(duration, return_inverse=True)
        counts = np.bincount(rows * 3 + status, minlength=3 * len(times)).reshape(-1, 3).T.astype(np.float64, order="C")
        return cls(times, rows, len(status) - just_before(np.cumsum(counts.sum(axis=0)), 0), *counts)

    @property
    def survival(self) -> Floats:
        """The all-cause Kaplan-Meier estimate."""
        return np.cumprod(1 - (self.events + self.competing) / self.at_risk)

    @property
    def uncensored(self) -> Floats:
        """The Kaplan-Meier estimate of staying in follow-up. At a tie, events come before censoring."""
        return np.cumprod(1 - divide(self.censored, self.at_risk - self.events - self.competing))

    @property
    def uncensored_until_own_time(self) -> Floats:
        """By patient: the chance of staying in follow-up until just before their time."""
        return just_before(self.uncensored, 1)[self.row_of_patient]


def just_before(values: Floats, first: float) -> Floats:
    """Shift a step function's values to the moment before each step."""
    return np.append(first, values[:-1])


def step_at(steps: Floats, values: Floats, first: float, times: Any, *, before: bool = False) -> Floats:
    """Evaluate a right-continuous step function at some times, or just before them. Timedeltas count in days."""
    times = read_spans("times", times) * (1 - ROUNDING if before else 1 + ROUNDING)
    found: Floats = np.append(first, values)[np.searchsorted(steps, times, side="left" if before else "right")]
    return found


def divide(numerator: Array, denominator: Array) -> Floats:
    """Divide, taking x / 0 as 0."""
    return np.divide(numerator, denominator, out=np.zeros(np.shape(denominator)), where=denominator != 0)
