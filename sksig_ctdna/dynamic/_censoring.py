"""The Kaplan-Meier estimate of staying in follow-up, which every censoring weight comes from."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from .._core.types import Bools, Floats, Ints
from ..cohort import ROUNDING
from ..stats import CENSORED, divide

# Under delayed entry there is a curve for each of at most this many times of entry, evenly spaced in rank.
_MOST_CURVES = 32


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

        It comes from those who had entered by `start`, or soon after. Later entrants have more follow-up ahead of them,
        so they would make it too high. At a tie, events come before censoring.
        """
        counted = self.enters <= self.leaves if included is None else included & (self.enters <= self.leaves)
        wave, shape = np.searchsorted(self._waves, self.enters), (len(self._waves), len(self.times))
        entered, left, censored = (
            np.bincount(wave[who] * shape[1] + places[who], minlength=shape[0] * shape[1]).reshape(shape).cumsum(axis=0)
            for places, who in (
                (self.enters, counted),
                (self.leaves, counted),
                (self.leaves, counted & self.is_censored),
            )
        )
        steps = 1 - np.pad(divide(censored, np.cumsum(entered - left, axis=1) + censored), ((0, 0), (1, 0)))
        # A curve can reach 0 before others of its patients enter, so steps to 0 are counted apart.
        zeros, curves = np.cumsum(steps == 0, axis=1), np.cumprod(np.where(steps == 0, 1, steps), axis=1)
        own = np.searchsorted(self._waves, start).clip(max=len(self._waves) - 1)
        return np.asarray((zeros[own, end] == zeros[own, start]) * curves[own, end] / curves[own, start])

    @cached_property
    def _waves(self) -> Ints:
        """The place by which the patients of each curve have entered."""
        entries = self.enters[self.enters <= self.leaves]
        shares = np.arange(1, _MOST_CURVES + 1) / _MOST_CURVES
        return np.unique(np.quantile(entries, shares, method="higher")) if len(entries) else np.zeros(1, np.int64)
