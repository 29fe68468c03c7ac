"""What is known of one marker after each draw."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from .._core.types import Array, Floats
from ..cohort import Draws
from ..signature import learn_floors, prefix_signatures
from ..stats import divide
from ._normal_scores import NormalScores
from ._terms import Kind, Term

# With the letters t and x: the time elapsed, the change, and ∫ (x now − x then) dt.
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


def measured_draws(draws: Draws, place: int) -> Draws:
    """Return one marker, on the visits that measured it."""
    return draws.select([place]).without_empty_rows()


def marker_terms(
    draws: Draws, place: int, scale: MarkerScale, clock: Floats, features: str, half_life: float
) -> Iterator[Term]:
    """Yield a marker's terms at every visit. A visit that skipped it keeps the terms of the last that did not.

    Filling the gap from the next measurement, as the transformers do, would look into the future.
    """
    name, marker = draws.markers[place], measured_draws(draws, place)
    latest = np.cumsum(~np.isnan(draws.values[:, place])) - 1
    unknown = latest < np.repeat(marker.offsets[:-1], draws.lengths)

    def term(kind: Kind, part: str, values: Array) -> Term:
        if len(marker.times) < len(draws.times):
            gap = False if values.dtype == bool else np.nan
            values = np.append(values, gap)[np.where(unknown, -1, latest)]
        return Term(name, kind, f"{name}: {part}", values)

    log_level = scale.log_level(marker)
    yield term("level", "level", log_level)
    yield Term(name, "level", f"{name}: not yet measured", unknown)
    if features == "last value":
        return
    score = scale.normal_scores.apply(log_level)
    yield (level := term("level", "level", score))
    yield term("level", "level", marker.values[:, 0] == 0)
    # What a level means can change along follow-up, and does change at surgery or the start of treatment.
    yield level._replace(kind="time", values=level.values * clock)
    yield level._replace(kind="time", values=level.values * (draws.times < 0))
    if features == "history":
        for part, values in _changes(marker.with_levels(score[:, None]), half_life).items():
            yield term("history", part, values)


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
