"""The Kaplan-Meier estimate of staying in follow-up, which every censoring weight comes from."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from .._core.compilation import kernel
from .._core.types import Bools, Floats, Ints
from ..cohort import ROUNDING
from ..stats import CENSORED, divide

# Under delayed entry there is a curve for each of at most this many times of entry, evenly spaced in rank.
_MOST_CURVES = 32


@dataclass(frozen=True, eq=False)
class CensoringCurves:
    """The chance of staying in follow-up, as curves × places."""

    #: The patients that the curves were estimated from.
    included: Bools
    #: A curve can reach 0 before others of its patients enter, so its steps to 0 are counted apart from the rest.
    without_zeros: Floats
    n_zeros: Ints

    def staying(self, curve: Ints, start: Ints, end: Ints) -> Floats:
        """Return the chance of staying in follow-up from `start` to `end`, on these curves."""
        return _staying(self.without_zeros, self.n_zeros, curve, start, end)


@kernel
def _staying(without_zeros: Floats, n_zeros: Ints, curve: Ints, start: Ints, end: Ints) -> Floats:
    chances = np.empty(len(curve))
    for row in range(len(curve)):
        since, until = (curve[row], start[row]), (curve[row], end[row])
        chances[row] = without_zeros[until] / without_zeros[since] if n_zeros[until] == n_zeros[since] else 0.0
    return chances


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

    def curve_for(self, start: Ints) -> Ints:
        """Return the curve of the patients who had entered by `start`, or soon after.

        Later entrants have more follow-up ahead of them, so they would make the chance of staying too high.
        """
        return np.searchsorted(self._waves, start).clip(max=len(self._waves) - 1)

    def curves(self, included: Bools | None = None) -> CensoringCurves:
        """Estimate the curves from all patients, or from those included. At a tie, events come before censoring."""
        included = np.ones(len(self.enters), bool) if included is None else included
        counted = included & (self.enters <= self.leaves)
        entered, left = self._count(self.enters, counted), self._count(self.leaves, counted)
        censored = self._count(self.leaves, counted & self.is_censored)
        steps = np.ones((len(self._waves), 1 + len(self.times)))
        steps[:, 1:] -= divide(censored, np.cumsum(entered - left, axis=1) + censored)
        return CensoringCurves(included, np.where(steps == 0, 1, steps).cumprod(axis=1), np.cumsum(steps == 0, axis=1))

    def _count(self, places: Ints, counted: Bools) -> Ints:
        """Return curves × places: how many of each curve's patients have each place."""
        n_curves, n_places = len(self._waves), len(self.times)
        cells = self.curve_for(self.enters[counted]) * n_places + places[counted]
        return np.bincount(cells, minlength=n_curves * n_places).reshape(n_curves, n_places).cumsum(axis=0)

    @cached_property
    def _waves(self) -> Ints:
        """The place by which the patients of each curve have entered."""
        entries = self.enters[self.enters <= self.leaves]
        shares = np.arange(1, _MOST_CURVES + 1) / _MOST_CURVES
        return np.unique(np.quantile(entries, shares, method="higher")) if len(entries) else np.zeros(1, np.int64)
