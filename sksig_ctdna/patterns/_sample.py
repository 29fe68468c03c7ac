"""The patients of a search: their features and their outcome."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from .._core.types import Bools, Floats, Ints
from ..stats import PartialLikelihood, SortedSample


@dataclass(frozen=True)
class Sample:
    """Arrays over the same patients."""

    #: Features × patients.
    values: Floats
    status: Ints
    duration: Floats
    strata: Ints

    def __len__(self) -> int:
        return len(self.status)

    def take(self, patients: Ints | Bools) -> Self:
        """Return some of the patients."""
        return type(self)(
            np.ascontiguousarray(self.values[:, patients]),
            self.status[patients],
            self.duration[patients],
            self.strata[patients],
        )

    def in_canonical_order(self) -> Self:
        """Sort the patients, so that the order of the user's rows cannot change which permutations are drawn."""
        order = np.lexsort([self.status, self.duration, self.strata])
        # Sorting by every feature is slow, so only the patients who tie in time are.
        tied = np.diff(self.duration[order]) == 0
        places = np.flatnonzero(np.append(tied, False) | np.append(False, tied))
        rest = order[places]
        order[places] = rest[
            np.lexsort([*self.values[:, rest], self.status[rest], self.duration[rest], self.strata[rest]])
        ]
        return self.take(order)

    def split(self, share: float, rng: np.random.Generator) -> tuple[Self, Self]:
        """Return the patients to search and those held out, with like shares of each status."""
        order = np.lexsort([rng.random(len(self)), self.status])
        held_out = np.zeros(len(self), bool)
        held_out[order] = np.diff(np.floor(share * np.arange(len(self) + 1) + 0.5)) > 0
        if held_out.all() or not held_out.any():
            raise ValueError(f"holdout={share:g} leaves no patient on one side, out of {len(self)}.")
        return self.take(~held_out), self.take(held_out)

    def gray_statistic(self, groups: Ints, compared: tuple[int, ...]) -> float:
        """Return Gray's statistic for some of the groups, or NaN if no test exists."""
        if not (kept := np.isin(groups, compared)).any():
            return np.nan
        outcome = SortedSample.of(self.status[kept], self.duration[kept], self.strata[kept])
        return float(outcome.statistics(np.searchsorted(compared, groups[kept])[None], len(compared))[0])

    @cached_property
    def fine_gray(self) -> PartialLikelihood:
        """The outcome, ready for regression. The patients must be in canonical order."""
        return PartialLikelihood.fine_gray(self.status, self.duration, self.strata)

    @cached_property
    def gray(self) -> SortedSample:
        """The outcome, ready for Gray's test."""
        return SortedSample.of(self.status, self.duration, self.strata)
