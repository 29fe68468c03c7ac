"""Moments at which a risk is given, and what followed each within a horizon."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from .._core.types import Bools, Floats, Ints
from ..cohort import ROUNDING, is_after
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
        return np.where(self._ends_within, self.status[self.patient], CENSORED)

    @property
    def is_case(self) -> Bools:
        """Whether the event of interest came within the horizon."""
        return np.equal(self.outcome, OF_INTEREST)

    def n_patients_with(self, cause: int) -> int:
        """Count the patients whose event of this cause came within the horizon of one of their rows."""
        return int(np.count_nonzero(np.bincount(self.patient[self.outcome == cause])))

    def take(self, rows: Bools) -> Self:
        """Return some of the rows. Every patient still informs the censoring weights."""
        return replace(self, patient=self.patient[rows], time=self.time[rows])

    @property
    def is_followed(self) -> Bools:
        """Whether follow-up of the cohort reaches past each row's horizon. If not, its cases would have no controls."""
        table, _, _, end = self._places
        return np.append(1, table.uncensored)[end] > 0

    def weights(self, included: Bools | None = None) -> Floats:
        """Return inverse probabilities of censoring, by Kaplan-Meier among the patients included.

        A row weighs 0 if it is censored within the horizon, or is not followed.
        """
        table, start, own, end = self._places
        included = np.ones(len(self.status), bool) if included is None else included
        cells = table.row_of_patient[included] * 3 + self.status[included]
        counts = np.bincount(cells, minlength=3 * len(table.times)).reshape(-1, 3).T.astype(np.float64)
        at_risk = np.cumsum(counts.sum(axis=0)[::-1])[::-1]
        uncensored = np.append(1, RiskTable(table.times, table.row_of_patient, at_risk, *counts).uncensored)
        has_event = self.outcome != CENSORED
        is_known = (has_event | ~self._ends_within) & included[self.patient] & (uncensored[end] > 0)
        return divide(is_known * uncensored[start], uncensored[np.where(has_event, own, end)])

    @cached_property
    def _ends_within(self) -> Bools:
        return ~is_after(self.duration[self.patient], self.time + self.horizon)

    @cached_property
    def _places(self) -> tuple[RiskTable, Ints, Ints, Ints]:
        """The life table, and how many of its times have passed at each row's start, own end, and horizon."""
        table = RiskTable.of(self.status, self.duration)
        moments = (self.time + np.array([[0], [self.horizon]])) * (1 + ROUNDING)
        start, end = np.searchsorted(table.times, moments, "right")
        # A patient censored at time zero is still among those predicted for at time zero.
        return table, np.where(self.time > 0, start, 0), table.row_of_patient[self.patient], end
