"""Normal scores: a scale on which skew, outliers and the unit make no difference."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtri

from .._core.types import Floats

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
