"""What is known of one marker after each draw."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from .._core.parameters import check_positive
from .._core.types import Array, Floats
from ..cohort import Draws
from ..signature import learn_floors, prefix_signatures
from ..stats import divide
from ._normal_scores import NormalScores

#: What each kind of model reads of a marker.
LAST_VALUE = "log level", "not yet measured"
LEVEL = *LAST_VALUE, "normal score", "not detected"
CHANGES = (
    "change since first draw",
    "change since previous draw",
    "change from mean so far",
    "change from recent mean",
    "rise from lowest",
    "fall from highest",
)

# Words of the signature, with the letters t and x: the time elapsed, the change, and ∫ (x now − x then) dt.
_ELAPSED, _CHANGE, _AREA = (0,), (1,), (0, 1)


@dataclass(frozen=True, eq=False)
class MarkerScale:
    """The scales of one marker, as learned from the draws before the event."""

    #: The log level is sign(level) × log(1 + |level| / floor).
    floor: float
    #: Of the log level.
    normal_scores: NormalScores

    @classmethod
    def of(cls, marker: Draws) -> Self:
        """Learn from the measured draws of one marker."""
        floor = float(learn_floors(marker.with_levels(np.abs(marker.levels)))[0])
        return cls(floor, NormalScores.of(_log_level(marker.levels[:, 0], floor)))

    def log_level(self, marker: Draws) -> Floats:
        """Return the log level, held within the range seen in `fit`."""
        return _log_level(marker.levels[:, 0], self.floor).clip(*self.normal_scores.values[[0, -1]])

    def as_state(self) -> dict[str, Any]:
        """Return what a locked model stores."""
        return {"floor": self.floor, "normal_scores": self.normal_scores.as_state()}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """Undo `as_state`."""
        return cls(check_positive("floor", state["floor"]), NormalScores.from_state(state["normal_scores"]))


def measured_draws(draws: Draws, place: int) -> Draws:
    """Return one marker, on the visits that measured it."""
    return draws.select([place]).without_empty_rows()


def marker_quantities(draws: Draws, place: int, scale: MarkerScale, half_life: float | None) -> dict[str, Array]:
    """Return a marker's quantities at every visit: those of its level and, given a half-life, its changes.

    A visit that skipped the marker keeps the values of the last that did not. Filling the gap from the next
    measurement, as the transformers do, would look into the future.
    """
    marker = measured_draws(draws, place)
    log_level = scale.log_level(marker)
    score = scale.normal_scores.apply(log_level)
    measured: dict[str, Array] = {
        "log level": log_level,
        "normal score": score,
        "not detected": marker.values[:, 0] == 0,
    }
    if half_life is not None:
        measured |= _changes(marker.with_levels(score[:, None]), half_life)

    latest = np.cumsum(~np.isnan(draws.values[:, place])) - 1
    unknown = latest < np.repeat(marker.offsets[:-1], draws.lengths)
    if len(marker.times) < len(draws.times):
        latest[unknown] = -1
        for name, values in measured.items():
            measured[name] = np.append(values, False if values.dtype == bool else np.nan)[latest]
    return measured | {"not yet measured": unknown}


def _changes(path: Draws, half_life: float) -> dict[str, Floats]:
    """Return how far the level stands from each summary of its own past. All are 0 at a first draw."""
    level = path.values[:, 0]
    elapsed, change, area = prefix_signatures(path, [_ELAPSED, _CHANGE, _AREA]).T
    recent_time, recent_area = prefix_signatures(path, [_ELAPSED, _AREA], half_life).T
    so_far = pd.Series(level).groupby(path.owners, sort=False)
    return {
        "change since first draw": change,
        "change since previous draw": np.where(path.ranks > 0, np.diff(level, prepend=0), 0),
        "change from mean so far": divide(area, elapsed),
        "change from recent mean": divide(recent_area, recent_time),
        "rise from lowest": level - so_far.cummin().to_numpy(),
        "fall from highest": so_far.cummax().to_numpy() - level,
    }


def _log_level(levels: Floats, floor: float) -> Floats:
    return np.copysign(np.log1p(np.abs(levels) / floor), levels)
