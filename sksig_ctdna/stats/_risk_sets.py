"""Who is at risk at each event, and sums over them in one pass."""

from typing import NamedTuple

import numpy as np

from .._core.compilation import kernel
from .._core.types import Floats, Ints
from ._risk_table import COMPETING, OF_INTEREST, RiskTable, just_before


class _Layout(NamedTuple):
    """What the kernels read. Arrays are by event, unless said otherwise."""

    event_rows: Ints
    #: The first row that lasts until the event, and the number of events at its time.
    first_at_risk: Ints
    n_tied: Ints
    #: How much of the weight of those tied events has left the risk set: k / d for the k-th of d by Efron's rule.
    shares: Floats
    #: The rows in order of entry, which is empty if all enter at the start; and how many of them have entered.
    late_rows: Ints
    n_entered: Ints
    #: The chance of being followed until the event. By row, or empty if no events compete: one over that chance at a
    #: competing event, and 0 for the other rows.
    followed: Floats
    competing_weights: Floats


class RiskSets:
    """The risk sets of one stratum, whose rows are sorted by duration.

    A row is at risk from its entry until its duration. After a competing event it stays at risk, weighted by the chance
    that it would still be followed.
    """

    def __init__(self, status: Ints, duration: Floats, entry: Floats | None = None, ties: str = "breslow") -> None:
        self.status, self.duration = status, duration
        self.has_event = (status == OF_INTEREST).astype(np.float64)
        self.event_rows = np.flatnonzero(status == OF_INTEREST)
        self.event_times = times = duration[self.event_rows]

        first_tied = times.searchsorted(times)
        n_tied = times.searchsorted(times, side="right") - first_tied
        shares = (np.arange(len(times)) - first_tied) / n_tied if ties == "efron" else np.zeros(len(times))

        late_rows = np.empty(0, np.intp) if entry is None else entry.argsort()
        self._entry_times = np.empty(0) if entry is None else entry[late_rows]

        self.followed: Floats = np.empty(0)
        self.competing_weights: Floats = np.empty(0)
        if (status == COMPETING).any():
            table = RiskTable.of(status, duration)
            # As in cmprsk, a patient with an event counts as at risk of a censoring at the same time.
            followed = just_before(np.cumprod(1 - table.censored / table.at_risk), 1)[table.row_of_patient]
            self.followed, self.competing_weights = followed[self.event_rows], (status == COMPETING) / followed

        self._layout = _Layout(
            self.event_rows,
            duration.searchsorted(times),
            n_tied,
            shares,
            late_rows,
            self._entry_times.searchsorted(times),
            self.followed,
            self.competing_weights,
        )

    def over_risk_sets(self, values: Floats) -> Floats:
        """Turn columns × rows into columns × events: their weighted sums over each event's risk set."""
        sums = np.empty((len(values), len(self.event_rows)))
        _over_risk_sets(values, sums, *self._layout)
        return sums

    def over_time_at_risk(self, values: Floats) -> Floats:
        """Turn a value for each event into one for each row: the weighted sum over the events that it is at risk of."""
        sums = np.empty(len(self.status))
        _over_time_at_risk(values, sums, *self._layout)
        return sums

    def n_at_risk(self, times: Floats) -> Ints:
        """Return how many rows have entered before each time, and last until it."""
        n_waiting = len(self._entry_times) - self._entry_times.searchsorted(times)
        return len(self.duration) - self.duration.searchsorted(times) - n_waiting


@kernel
def _over_risk_sets(
    columns: Floats,
    all_sums: Floats,
    event_rows: Ints,
    first_at_risk: Ints,
    n_tied: Ints,
    shares: Floats,
    late_rows: Ints,
    n_entered: Ints,
    followed: Floats,
    competing_weights: Floats,
) -> None:
    for column in range(len(columns)):
        values, sums = columns[column], all_sums[column]

        # Backwards in time, a row joins the sum at its duration and leaves it at its entry.
        total, row, place = 0.0, len(values), len(late_rows)
        for event in range(len(sums) - 1, -1, -1):
            while row > first_at_risk[event]:
                row -= 1
                total += values[row]
            while place > n_entered[event]:
                place -= 1
                total -= values[late_rows[place]]
            sums[event] = total

        competed, row = 0.0, 0
        for event in range(len(followed)):
            while row < first_at_risk[event]:
                competed += competing_weights[row] * values[row]
                row += 1
            sums[event] += followed[event] * competed

        first = 0
        while first < len(sums):
            tied, events = 0.0, range(first, first + n_tied[first])
            for event in events:
                tied += values[event_rows[event]]
            for event in events:
                sums[event] -= shares[event] * tied
            first += n_tied[first]


@kernel
def _over_time_at_risk(
    values: Floats,
    sums: Floats,
    event_rows: Ints,
    first_at_risk: Ints,
    n_tied: Ints,
    shares: Floats,
    late_rows: Ints,
    n_entered: Ints,
    followed: Floats,
    competing_weights: Floats,
) -> None:
    # A row has the events up to its duration, less those up to its entry.
    total, event = 0.0, 0
    for row in range(len(sums)):
        while event < len(values) and first_at_risk[event] <= row:
            total += values[event]
            event += 1
        sums[row] = total
    missed, event = 0.0, 0
    for place in range(len(late_rows)):
        while event < len(values) and n_entered[event] <= place:
            missed += values[event]
            event += 1
        sums[late_rows[place]] -= missed

    later, event = 0.0, len(followed)
    for row in range(len(competing_weights) - 1, -1, -1):
        while event > 0 and first_at_risk[event - 1] > row:
            event -= 1
            later += followed[event] * values[event]
        sums[row] += competing_weights[row] * later

    first = 0
    while first < len(values):
        left, events = 0.0, range(first, first + n_tied[first])
        for event in events:
            left += shares[event] * values[event]
        for event in events:
            sums[event_rows[event]] -= left
        first += n_tied[first]
