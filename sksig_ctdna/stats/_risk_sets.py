"""Who is at risk at each event, and sums over them in one pass."""

from typing import NamedTuple

import numpy as np

from .._core.types import Floats, Ints
from ._risk_table import COMPETING, OF_INTEREST, RiskTable, just_before


class _Entries(NamedTuple):
    """Rows that are not at risk from the start."""

    #: The rows by their time of entry, those times, and at each time with events how many rows have entered.
    order: Ints
    times: Floats
    n_entered: Ints
    #: By row: how many times with events had passed at entry.
    n_missed: Ints


class _Competing(NamedTuple):
    """Patients with a competing event, who stay at risk with the chance that they would still be followed."""

    rows: Ints
    #: One over their chance of being followed until their own event.
    weights: Floats
    #: At each time with events: how many of them came before, and the chance of being followed until then.
    n_before: Ints
    followed: Floats


class RiskSets:
    """The risk sets of one stratum, whose rows are sorted by duration.

    With Efron's ties, the k-th of d events at one time sees the others with the weight 1 − k / d, for k from 0.
    """

    def __init__(self, status: Ints, duration: Floats, entry: Floats | None = None, ties: str = "breslow") -> None:
        self.status, self.duration = status, duration
        self.has_event = (status == OF_INTEREST).astype(np.float64)
        self.event_rows = np.flatnonzero(status == OF_INTEREST)
        event_times = duration[self.event_rows]
        is_first = event_times > just_before(event_times, -np.inf)[: len(event_times)]
        #: The distinct times with events, the first event at each, and the first row that is followed until each.
        self.times, self._first_event = event_times[is_first], np.flatnonzero(is_first)
        self._first_at_risk = np.searchsorted(duration, self.times)
        self.time_of_event = np.cumsum(is_first) - 1
        #: By row: how many times with events it lasted to see.
        self._n_seen = np.cumsum(np.bincount(self._first_at_risk, minlength=len(status)))

        self._efron_shares = None
        if ties == "efron" and not is_first.all():
            ranks = np.arange(len(event_times)) - self._first_event[self.time_of_event]
            self._efron_shares = ranks / np.bincount(self.time_of_event)[self.time_of_event]
        self._entries = None if entry is None else self._find_entries(entry)
        self.competing = self._find_competing() if (status == COMPETING).any() else None

    def over_risk_sets(self, values: Floats) -> Floats:
        """Turn ... × rows into ... × events: their weighted sums over each event's risk set."""
        sums = sums_after(np.add.reduceat(values, self._first_at_risk, axis=-1))[..., :-1]
        if entries := self._entries:
            sums = sums - sums_after(values.take(entries.order, axis=-1)).take(entries.n_entered, axis=-1)
        if competing := self.competing:
            competed = sums_before(values.take(competing.rows, axis=-1) * competing.weights)
            sums = sums + competing.followed * competed.take(competing.n_before, axis=-1)
        sums = sums.take(self.time_of_event, axis=-1)
        if self._efron_shares is not None:
            tied = self.by_time(values.take(self.event_rows, axis=-1))
            sums -= self._efron_shares * tied.take(self.time_of_event, axis=-1)
        return sums

    def over_time_at_risk(self, values: Floats) -> Floats:
        """Turn ... × events into ... × rows: their weighted sums over the events at which each row is at risk."""
        jumps = self.by_time(values)
        running = sums_before(jumps)
        sums = running.take(self._n_seen, axis=-1)
        if entries := self._entries:
            sums -= running.take(entries.n_missed, axis=-1)
        if competing := self.competing:
            later = sums_after(jumps * competing.followed).take(self._n_seen[competing.rows], axis=-1)
            sums[..., competing.rows] += competing.weights * later
        if self._efron_shares is not None:
            sums[..., self.event_rows] -= self.by_time(self._efron_shares * values).take(self.time_of_event, axis=-1)
        return sums

    def by_time(self, values: Floats) -> Floats:
        """Turn ... × events into their sums at each time."""
        return np.add.reduceat(values, self._first_event, axis=-1)

    def n_at_risk(self, times: Floats) -> Ints:
        """Return how many rows have entered before each time, and last until it."""
        entered = np.searchsorted(self._entries.times, times) if self._entries else len(self.duration)
        return entered - np.searchsorted(self.duration, times)

    def _find_entries(self, entry: Floats) -> _Entries:
        order = entry.argsort()
        n_entered = np.searchsorted(entry[order], self.times)
        return _Entries(order, entry[order], n_entered, np.searchsorted(self.times, entry, side="right"))

    def _find_competing(self) -> _Competing:
        table, rows = RiskTable.of(self.status, self.duration), np.flatnonzero(self.status == COMPETING)
        # As in cmprsk, a patient with an event counts as at risk of a censoring at the same time.
        followed = just_before(np.cumprod(1 - table.censored / table.at_risk), 1)[table.row_of_patient]
        n_before = np.searchsorted(rows, self._first_at_risk)
        return _Competing(rows, 1 / followed[rows], n_before, followed[self._first_at_risk])


def sums_before(values: Floats) -> Floats:
    """Return the sums of ``values[..., :k]``, for k from 0 to their number."""
    sums = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
    values.cumsum(axis=-1, out=sums[..., 1:])
    return sums


def sums_after(values: Floats) -> Floats:
    """Return the sums of ``values[..., k:]``, for k from 0 to their number."""
    return sums_before(values[..., ::-1])[..., ::-1]
