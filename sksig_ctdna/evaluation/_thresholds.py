"""Which cases a method would have found with its threshold moved, to match another method's or by sampling error."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from .._core.types import Bools, Floats

_RESAMPLES = 500
# Weights are drawn about this many at a time, to bound the memory.
_BATCH = 2_000_000
_SIDES: tuple[Literal["left", "right"], ...] = "left", "right"


class HeldOutRanks:
    """One method's held-out p-values over its alpha, as repeats × patients. A ratio up to 1 is an alarm.

    Its methods take rows of weights for the event-free patients, and count false alarms as repeats × rows.
    """

    def __init__(self, margins: Floats, is_case: Bools, is_event_free: Bools) -> None:
        ratios = np.exp(-margins)
        self._cases, self._order = ratios[:, is_case], np.argsort(ratios[:, is_event_free])
        self._event_free = np.pad(np.sort(ratios[:, is_event_free]), [(0, 0), (1, 0)])
        self._even = np.ones((1, self._order.shape[1]))
        self.observed_false_alarms = self.false_alarms(self._even)

    def false_alarms(self, weights: Floats) -> Floats:
        """Return the number of false alarms, interpolated between the two patients nearest the threshold."""
        return np.array([[np.interp(1, ratios, row) for row in counts] for ratios, counts in self._counts(weights)])

    def found(self, false_alarms: Floats) -> Floats:
        """Return in what share of the repeats each case is found, with the threshold at so many false alarms."""
        thresholds, tied_shares = self._thresholds(false_alarms, self._even)
        shares: Floats = np.where(self._cases == thresholds, tied_shares, self._cases < thresholds).mean(axis=0)
        return shares

    def n_found(self, false_alarms: Floats, weights: Floats) -> Floats:
        """Return, for each row of weights, the mean number of cases found at so many false alarms."""
        total, (thresholds, tied_shares) = np.zeros(len(weights)), self._thresholds(false_alarms, weights)
        for repeat, cases in enumerate(np.sort(self._cases)):
            below, up_to = (np.searchsorted(cases, thresholds[repeat], side) for side in _SIDES)
            total += below + tied_shares[repeat] * (up_to - below)
        return total / len(self._cases)

    def _counts(self, weights: Floats) -> Iterator[tuple[Floats, Floats]]:
        """Yield each repeat's sorted ratios from 0 on, and rows of how many patients are at or below each."""
        for ratios, order in zip(self._event_free, self._order, strict=True):
            yield ratios, np.pad(np.cumsum(weights[:, order], axis=1), [(0, 0), (1, 0)])

    def _thresholds(self, false_alarms: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """Return the thresholds that give so many false alarms, and the share of a tie with each that is an alarm."""
        thresholds, tied_shares = np.ones((2, len(self._cases), len(weights)))
        rows, targets = np.arange(len(weights)), np.broadcast_to(false_alarms, thresholds.shape)
        for repeat, (ratios, counts) in enumerate(self._counts(weights)):
            thresholds[repeat] = [np.interp(targets[repeat, row], counts[row], ratios) for row in rows]
            places = (np.searchsorted(ratios, thresholds[repeat], side) for side in _SIDES)
            below, up_to = (counts[rows, np.maximum(place - 1, 0)] for place in places)
            np.divide(targets[repeat] - below, up_to - below, out=tied_shares[repeat], where=up_to > below)
        return thresholds, tied_shares.clip(0, 1)


class Errors(NamedTuple):
    """How a method's counts change in each resample of the event-free patients."""

    #: The cases found, and the false alarms, if its threshold is set anew on the resample.
    found: Floats
    false_alarms: Floats
    #: The cases found, if its threshold is matched anew to the false alarms that the detector has in the resample.
    matched: Floats


def resampling_errors(method: HeldOutRanks, detector: HeldOutRanks, n_event_free: int) -> Errors:
    """Resample the event-free patients by the Bayesian bootstrap (Rubin, 1981)."""
    rng, found, false_alarms, matched = np.random.default_rng(0), [], [], []
    for batch in np.array_split(np.arange(_RESAMPLES), min(1 + _RESAMPLES * n_event_free // _BATCH, _RESAMPLES)):
        weights = rng.dirichlet(np.ones(n_event_free), len(batch)) * n_event_free
        found.append(method.n_found(method.observed_false_alarms, weights))
        false_alarms.append(method.false_alarms(weights).mean(axis=0))
        matched.append(method.n_found(detector.false_alarms(weights), weights))
    return Errors(
        np.concatenate(found) - method.found(method.observed_false_alarms).sum(),
        method.observed_false_alarms.mean() - np.concatenate(false_alarms),  # an excess makes the threshold stricter
        np.concatenate(matched) - method.found(detector.observed_false_alarms).sum(),
    )
