"""The patients of a search: their features and their outcome."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from .._core.types import Bools, Floats, Ints
from ..stats import OF_INTEREST, SortedSample
from ._follow_up import residuals_given_follow_up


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
            self.values[:, patients], self.status[patients], self.duration[patients], self.strata[patients]
        )

    def in_canonical_order(self) -> Self:
        """Sort the patients, so that the order of the user's rows cannot change which permutations are drawn."""
        return self.take(np.lexsort([*self.values, self.status, self.duration, self.strata]))

    def split(self, share: float, rng: np.random.Generator) -> tuple[Self, Self]:
        """Return the patients to search and those held out, with like shares of each status."""
        order = np.lexsort([rng.random(len(self)), self.status])
        held_out = np.zeros(len(self), bool)
        held_out[order] = np.diff(np.floor(share * np.arange(len(self) + 1) + 0.5)) > 0
        if held_out.all() or not held_out.any():
            raise ValueError(f"holdout={share:g} leaves no patient on one side, out of {len(self)}.")
        return self.take(~held_out), self.take(held_out)

    @cached_property
    def residuals(self) -> Floats:
        """Patients × 2: Gray's residual and its variance."""
        return np.column_stack(residuals_given_follow_up(self.values, self.status, self.duration, self.strata))

    @cached_property
    def expected(self) -> Floats:
        """The events expected of each patient if all shared one incidence: observed, less the residual."""
        expected: Floats = np.maximum((self.status == OF_INTEREST) - self.residuals[:, 0], 0)
        return expected

    @property
    def observed(self) -> Floats:
        """The events that go with `expected`: their difference is the residual."""
        return self.expected + self.residuals[:, 0]

    @cached_property
    def gray(self) -> SortedSample:
        """The outcome, ready for Gray's test."""
        return SortedSample.of(self.status, self.duration, self.strata)
