"""Normal scores: a scale on which skew, outliers and the unit make no difference."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import ndtri

from .._core.types import Floats
from ._state import read_array, read_rising

# Percentiles evenly spaced on the normal scale, from the 0.1th to the 99.9th. Finer ones would add only noise.
_SCORES = np.linspace(-3, 3, 25)


@dataclass(frozen=True, eq=False)
class NormalScores:
    """A rising map from values to scores: straight between these points, and flat beyond them."""

    values: Floats
    scores: Floats

    @classmethod
    def of(cls, sample: Floats) -> Self:
        """Learn the map from numbers, none of them NaN. Tied numbers, such as zeros, get their middle rank."""
        distinct, counts = np.unique(sample, return_counts=True)
        scores = ndtri((np.cumsum(counts) - counts / 2) / len(sample))
        # The lowest two are both kept, so that the step up from "not detected" stays where it is.
        kept = np.unique(np.r_[0, 1, np.searchsorted(scores, _SCORES), len(distinct)].clip(max=len(distinct) - 1))
        return cls(distinct[kept], scores[kept])

    def apply(self, values: Floats) -> Floats:
        """Return the scores. NaN stays NaN."""
        return np.where(np.isnan(values), np.nan, np.interp(values, self.values, self.scores))

    def as_state(self) -> dict[str, Any]:
        """Return what a locked model stores."""
        return {"values": self.values, "scores": self.scores}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """Undo `as_state`."""
        values = read_rising(state, "values")
        return cls(values, read_array(state, "scores", len(values)))
