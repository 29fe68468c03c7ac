"""What a locked model carries besides its fit: which draws it is for, and how its study's files were read."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from .._core.messages import argument
from .._core.wrappers import steps_of
from ._array import trajectory_columns
from ._clock import refuse_dates
from ._columns import show_some
from ._conversion import Cohort
from ._draws import Draws
from ._landmark import landmark
from ._outcome import is_outcome
from ._times import is_after, is_before


@dataclass(frozen=True)
class Protocol:
    """The terms on which a model was locked. Times are on the model's clock."""

    #: The user's own text and numbers. ``start``, ``landmark`` and ``event`` have a meaning here.
    notes: Mapping[str, str | float] = field(default_factory=dict)
    #: The options that said what the study's columns mean, such as ``time_unit``.
    reading: Mapping[str, Any] = field(default_factory=dict)
    #: A summary of the study's cohort, to set beside that of another.
    cohort: Mapping[str, Any] = field(default_factory=dict)
    #: Of the file that it was read from.
    checksum: str | None = None

    def __post_init__(self) -> None:
        if not all(isinstance(name, str) and isinstance(note, str | int | float) for name, note in self.notes.items()):
            raise TypeError("notes must map names to text or finite numbers.")

    @property
    def start(self) -> float | None:
        """Draws before this time are ignored."""
        return self._time("start")

    @property
    def landmark(self) -> float | None:
        """Draws after this time are ignored."""
        return self._time("landmark")

    def window(self, draws: Draws) -> Draws:
        """Return every patient, with only the draws that the model is for."""
        start, end = self.start, self.landmark
        if start is None and end is None:
            return draws
        if draws.is_calendar and end is None and start == 0:
            warnings.warn(
                "The model is not for draws before time zero, such as those before surgery. With dates and no "
                + argument("origin")
                + " they cannot be told apart, so all draws were used.",
                stacklevel=2,
            )
            return draws
        refuse_dates(draws)
        early = is_before(draws.times, -np.inf if start is None else start)
        return draws.keep_rows(~early & ~is_after(draws.times, np.inf if end is None else end))

    def apply(self, cohort: Cohort, may_be_empty: bool) -> Cohort:
        """Return the cohort as the model must see it."""
        if (unit := self.reading.get("time_unit")) not in (None, "days") and cohort.draws.time_unit is None:
            raise ValueError(
                f"The model's study counted time in {unit}, and the model counts days. Say what these times count, "
                f"as in to_trajectories(..., time_unit={unit!r})."
            )
        draws = self.window(cohort.draws)
        if not (may_be_empty or draws.lengths.all()):
            limits = {"from time": self.start, "up to time": self.landmark}
            when = " ".join(f"{side} {time:g}" for side, time in limits.items() if time is not None)
            raise ValueError(
                f"The model is for draws {when}, and patient {show_some(cohort.index[draws.lengths == 0])} has none. "
                "Leave them out, for example with landmark."
            )
        return replace(cohort, draws=draws)

    def _time(self, name: str) -> float | None:
        note = self.notes.get(name)
        return None if note is None or isinstance(note, str) else float(note)


def protocol_of(estimator: Any) -> Protocol | None:
    """Return the protocol of a loaded model or pipeline, and None for any other."""
    return next((step.protocol_ for step in steps_of(estimator) if hasattr(step, "protocol_")), None)


def at_own_landmark(estimator: Any, X: Any, y: Any) -> tuple[Any, Any]:
    """Cut a cohort at the landmark of a loaded model, and restart the outcome there, unless that has been done.

    A model that answers after every draw sets the draws beside the outcome itself, and gets the cohort as it is.
    """
    protocol, last = protocol_of(estimator), steps_of(estimator)[-1]
    if protocol is None or protocol.landmark is None or hasattr(last, "markers_") or not is_outcome(y):
        return X, y
    table = X.to_frame() if isinstance(X, pd.Series) else X
    labels = trajectory_columns(table) if isinstance(table, pd.DataFrame) else []
    if all(table[label].array.draws.outcome_restarted for label in labels):
        return X, y
    cut: tuple[Any, Any] = landmark(X, y, protocol.landmark, start=protocol.start)
    return cut
