"""Moments at which a risk is given, and what followed each within a horizon."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from .._core.types import Bools, Floats, Ints
from ..stats import CENSORED, OF_INTEREST, RiskTable, divide


@dataclass(frozen=True, eq=False)
class Landmarks:
    """One row for each prediction. A patient may have many, all before their event or censoring."""

    #: By row: the patient's position, and the time on the clock of `duration`.
    patient: Ints
    time: Floats
    #: By patient.
    status: Ints
    duration: Floats
    horizon: float

    def within(self, horizon: float) -> Self:
        """Return the same rows with another horizon."""
        return replace(self, horizon=horizon)

    @cached_property
    def remaining(self) -> Floats:
        """The follow-up that is left."""
        return self.duration[self.patient] - self.time

    @cached_property
    def outcome(self) -> Ints:
        """The status at the horizon: CENSORED stands also for no event by then."""
        return np.where(self.remaining <= self.horizon, self.status[self.patient], CENSORED)

    @property
    def is_case(self) -> Bools:
        """Whether the event of interest came within the horizon."""
        return np.equal(self.outcome, OF_INTEREST)

    def n_patients_with(self, cause: int) -> int:
        """Count the patients whose event of this cause came within the horizon of one of their rows."""
        return int(np.count_nonzero(np.bincount(self.patient[self.outcome == cause])))

    def weights(self, included: Bools | None = None) -> Floats:
        """Return inverse probabilities of censoring, by Kaplan-Meier among the patients included.

        A row weighs 0 if it is censored within the horizon, or if nobody is followed to the end of its horizon, for
        then its cases would have no controls. At a tie, events come before censoring.
        """
        table, start, own, end = self._places
        included = np.ones(len(self.status), bool) if included is None else included
        rows = table.row_of_patient[included]
        leaving = np.bincount(rows, minlength=len(table.times))
        censored = np.bincount(rows, self.status[included] == CENSORED, len(table.times))
        exposed = len(rows) - np.cumsum(leaving) + censored
        uncensored = np.append(1, np.cumprod(1 - divide(censored, exposed)))
        has_event = self.outcome != CENSORED
        is_known = (has_event | (self.remaining > self.horizon)) & included[self.patient] & (uncensored[end] > 0)
        return divide(is_known * uncensored[start], uncensored[np.where(has_event, own, end)])

    @cached_property
    def _places(self) -> tuple[RiskTable, Ints, Ints, Ints]:
        """The life table, and how many of its times have passed at each row's start, own end, and horizon."""
        table = RiskTable.of(self.status, self.duration)
        start, end = (np.searchsorted(table.times, self.time + wait, "right") for wait in (0, self.horizon))
        # A patient censored at time zero is still among those predicted for at time zero.
        return table, np.where(self.time > 0, start, 0), table.row_of_patient[self.patient], end
