"""Moments at which a risk is given, and what followed each within a horizon."""

import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from .._core.messages import Message, argument
from .._core.types import Bools, Floats, Ints
from ..cohort import is_after, is_before
from ..stats import CENSORED, OF_INTEREST, divide
from ._censoring import Censoring, CensoringCurves

# A score is questioned if this many patients carry most of the controls' weight, and each stands for more than as many.
_FEW = 5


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
    censoring: Censoring

    @classmethod
    def of(cls, patient: Ints, time: Floats, status: Ints, duration: Floats, horizon: float) -> Self:
        """Gather the rows. A patient enters follow-up at their first."""
        return cls(patient, time, status, duration, horizon, Censoring.of(status, duration, patient, time))

    @classmethod
    def at_time_zero(cls, status: Ints, duration: Floats, horizon: float) -> Self:
        """Return one row for each patient."""
        return cls.of(np.arange(len(status)), np.zeros(len(status)), status, duration, horizon)

    def within(self, horizon: float) -> Self:
        """Return the same rows with another horizon."""
        return replace(self, horizon=horizon)

    def take(self, rows: Bools) -> Self:
        """Return some of the rows. The others still inform the censoring weights."""
        return replace(self, patient=self.patient[rows], time=self.time[rows])

    @cached_property
    def remaining(self) -> Floats:
        """The follow-up that is left."""
        return self.duration[self.patient] - self.time

    @cached_property
    def outcome(self) -> Ints:
        """The status at the horizon: CENSORED stands also for no event by then."""
        ends_later = is_after(self.duration[self.patient], self.time + self.horizon)
        return np.where(ends_later, CENSORED, self.status[self.patient])

    @property
    def named_horizon(self) -> Message:
        """The horizon in a message. A command's user may have given it in another unit, so they get no number."""
        return Message(f"horizon={self.horizon:g}", "the horizon")

    @cached_property
    def is_case(self) -> Bools:
        """Whether the event of interest came within the horizon."""
        return np.equal(self.outcome, OF_INTEREST)

    def n_patients_with(self, cause: int) -> int:
        """Count the patients whose event of this cause came within the horizon of one of their rows."""
        return int(np.count_nonzero(np.bincount(self.patient[self.outcome == cause])))

    @property
    def is_followed(self) -> Bools:
        """Whether follow-up of the cohort reaches each row's horizon. If not, its cases would have no controls."""
        curve, start, _, end = self._places
        return self.censoring.curves().staying(curve, start, end) > 0

    def weights(self, curves: CensoringCurves | None = None) -> Floats:
        """Return 1 / the chance of staying in follow-up until the outcome is known.

        A row weighs 0 if it is censored before its horizon, is not followed, or is of a patient whom `curves` left out.
        """
        curves = curves or self.censoring.curves()
        curve, start, known_at, end = self._places
        until_known, until_horizon = curves.staying(curve, start, known_at), curves.staying(curve, start, end)
        return divide(self._is_known & (until_horizon > 0) & curves.included[self.patient], until_known)

    def question_weights(self) -> None:
        """Warn if the few patients who were followed longest stand for most of the controls."""
        weights = self.weights() * ~self.is_case
        totals, n_rows = np.bincount(self.patient, weights), np.bincount(self.patient, weights > 0)
        heaviest = np.argsort(totals)[-_FEW:]
        heaviest = heaviest[totals[heaviest] > _FEW * n_rows[heaviest]]
        if 2 * totals[heaviest].sum() > totals.sum():
            warnings.warn(
                f"Few patients are followed to the end of the horizon: {len(heaviest)} of them carry "
                f"{totals[heaviest].sum() / totals.sum():.0%} of the weight of those without the event, so the scores "
                "are unreliable. Choose a shorter " + argument("horizon") + ".",
                stacklevel=3,
            )

    @cached_property
    def _is_known(self) -> Bools:
        """A patient who is censored exactly at the horizon is known to have been event-free until then."""
        ends_early = is_before(self.duration[self.patient], self.time + self.horizon)
        return np.asarray((self.outcome != CENSORED) | ~ends_early)

    @cached_property
    def _places(self) -> tuple[Ints, Ints, Ints, Ints]:
        """Each row's censoring curve, and where on it the row starts, its outcome is known, and its horizon ends."""
        start = self.censoring.just_after(self.time)
        end = np.maximum(self.censoring.just_before(self.time + self.horizon), start)
        known_at = np.where(self.outcome != CENSORED, self.censoring.leaves[self.patient], end)
        return self.censoring.curve_for(start), start, known_at, end
