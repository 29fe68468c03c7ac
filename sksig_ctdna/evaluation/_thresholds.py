"""Which cases a method would have found with its threshold moved, to match another method's or by sampling error."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np

from .._core.types import Bools, Floats

_RESAMPLES = 500
# A method has about this many counts at a time, to bound the memory.
_BATCH = 500_000
_SIDES: tuple[Literal["left", "right"], ...] = "left", "right"


class HeldOutRanks:
    """One method's held-out p-values over its alpha, as repeats × patients. A ratio up to 1 is an alarm.

    Its methods take the `counts` of some rows of weights for the event-free patients, and give or take false alarms as
    repeats × rows.
    """

    def __init__(self, margins: Floats, is_case: Bools, is_event_free: Bools) -> None:
        ratios = np.exp(-margins)
        self._cases, self._order = ratios[:, is_case], np.argsort(ratios[:, is_event_free])
        self._sorted_cases = np.sort(self._cases)
        self._event_free = np.pad(np.sort(ratios[:, is_event_free]), [(0, 0), (1, 0)])
        self._even = self.counts(np.ones((1, self._order.shape[1])))
        self.observed_false_alarms = self.false_alarms(self._even)

    def counts(self, weights: Floats) -> Floats:
        """Return repeats × rows × the sorted ratios from 0 on: the weight of the patients at or below each."""
        counts = np.zeros((len(self._order), len(weights), self._event_free.shape[1]))
        for repeat, order in enumerate(self._order):
            np.cumsum(weights.take(order, axis=1), axis=1, out=counts[repeat, :, 1:])
        return counts

    def false_alarms(self, counts: Floats) -> Floats:
        """Return the number of false alarms, interpolated between the two patients nearest the threshold."""
        repeats = zip(self._event_free, counts, strict=True)
        return np.array([[np.interp(1, ratios, row) for row in rows] for ratios, rows in repeats])

    def found(self, false_alarms: Floats) -> Floats:
        """Return in what share of the repeats each case is found, with the threshold at so many false alarms."""
        thresholds, tied_shares = self._thresholds(false_alarms, self._even)
        shares: Floats = np.where(self._cases == thresholds, tied_shares, self._cases < thresholds).mean(axis=0)
        return shares

    def n_found(self, false_alarms: Floats, counts: Floats) -> Floats:
        """Return, for each row of weights, the mean number of cases found at so many false alarms."""
        total, (thresholds, tied_shares) = np.zeros(counts.shape[1]), self._thresholds(false_alarms, counts)
        for repeat, cases in enumerate(self._sorted_cases):
            below, up_to = (np.searchsorted(cases, thresholds[repeat], side) for side in _SIDES)
            total += below + tied_shares[repeat] * (up_to - below)
        return total / len(self._cases)

    def _thresholds(self, false_alarms: Floats, counts: Floats) -> tuple[Floats, Floats]:
        """Return the thresholds that give so many false alarms, and the share of a tie with each that is an alarm."""
        thresholds, tied_shares = np.ones((2, *counts.shape[:2]))
        rows, targets = np.arange(counts.shape[1]), np.broadcast_to(false_alarms, thresholds.shape)
        for repeat, ratios in enumerate(self._event_free):
            thresholds[repeat] = [np.interp(targets[repeat, row], counts[repeat, row], ratios) for row in rows]
            places = (np.searchsorted(ratios, thresholds[repeat], side) for side in _SIDES)
            below, up_to = (counts[repeat, rows, np.maximum(place - 1, 0)] for place in places)
            np.divide(targets[repeat] - below, up_to - below, out=tied_shares[repeat], where=up_to > below)
        return thresholds, tied_shares.clip(0, 1)


class Errors(NamedTuple):
    """How a method's counts change in each resample of the event-free patients."""

    #: The cases found, and the false alarms, if its threshold is set anew on the resample.
    found: Floats
    false_alarms: Floats
    #: The cases found, if its threshold is matched anew to the false alarms that the detector has in the resample.
    matched: Floats


def resampling_errors(methods: Mapping[str, HeldOutRanks], n_repeats: int, n_event_free: int) -> dict[str, Errors]:
    """Resample the event-free patients by the Bayesian bootstrap (Rubin, 1981), alike for all the methods."""
    if not methods:
        return {}
    rng, resampled = np.random.default_rng(0), {name: np.empty((len(Errors._fields), _RESAMPLES)) for name in methods}
    n_batches = min(1 + _RESAMPLES * n_repeats * n_event_free // _BATCH, _RESAMPLES)
    for batch in np.array_split(np.arange(_RESAMPLES), n_batches):
        weights = rng.dirichlet(np.ones(n_event_free), len(batch)) * n_event_free
        counts = {name: method.counts(weights) for name, method in methods.items()}
        false_alarms = {name: method.false_alarms(counts[name]) for name, method in methods.items()}
        for name, method in methods.items():
            resampled[name][:, batch] = (
                method.n_found(method.observed_false_alarms, counts[name]),
                false_alarms[name].mean(axis=0),
                method.n_found(false_alarms.get("detector", false_alarms[name]), counts[name]),
            )
    return {
        name: _from_observed(resampled[name], method, methods.get("detector", method))
        for name, method in methods.items()
    }


def _from_observed(resampled: Floats, method: HeldOutRanks, detector: HeldOutRanks) -> Errors:
    found, false_alarms, matched = resampled
    return Errors(
        found - method.found(method.observed_false_alarms).sum(),
        method.observed_false_alarms.mean() - false_alarms,  # an excess makes the threshold stricter
        matched - method.found(detector.observed_false_alarms).sum(),
    )
