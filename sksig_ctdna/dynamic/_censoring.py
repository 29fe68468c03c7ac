"""The Kaplan-Meier estimate of staying in follow-up, which every censoring weight comes from."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .._core.types import Bools, Floats, Ints
from ..cohort import ROUNDING
from ..stats import CENSORED, divide


@dataclass(frozen=True, eq=False)
class Censoring:
    """A moment is given as a place: the number of the distinct durations that have passed by then."""

    times: Floats
    #: By patient: the places at which they enter and leave. One who never enters has `enters` after `leaves`.
    enters: Ints
    leaves: Ints
    is_censored: Bools

    @classmethod
    def of(cls, status: Ints, duration: Floats, patient: Ints, time: Floats) -> Self:
        """A patient is at risk of censoring from the first of their predictions, which are made at these times."""
        times, leaves = np.unique(duration, return_inverse=True)
        censoring = cls(times, np.full(len(duration), len(times)), leaves, status == CENSORED)
        np.minimum.at(censoring.enters, patient, censoring.just_after(time))
        return censoring

    def just_after(self, time: Floats) -> Ints:
        """Return the places of predictions. Those at time zero are also for patients who leave at time zero."""
        return np.where(time > 0, np.searchsorted(self.times, time * (1 + ROUNDING), "right"), 0)

    def just_before(self, time: Floats) -> Ints:
        """Return the places just before these times."""
        return np.searchsorted(self.times, time * (1 - ROUNDING), "left")

    def staying(self, start: Ints, end: Ints, included: Bools | None = None) -> Floats:
        """Return the chance of staying in follow-up from `start` to `end`, estimated from the patients included.

        At a tie, events come before censoring.
        """
        counted = self.enters <= self.leaves if included is None else included & (self.enters <= self.leaves)
        entered, left, censored = (
            np.bincount(places, minlength=len(self.times))
            for places in (self.enters[counted], self.leaves[counted], self.leaves[counted & self.is_censored])
        )
        steps = 1 - divide(censored, np.cumsum(entered - left) + censored)
        # Under delayed entry the curve can reach 0 and others can enter later, so steps to 0 are counted apart.
        zeros = np.append(0, np.cumsum(steps == 0))
        curve = np.append(1, np.cumprod(np.where(steps == 0, 1, steps)))
        return np.asarray((zeros[end] == zeros[start]) * curve[end] / curve[start])
