"""A score test of all the features at once, for many weak effects that no single description shows."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import chdtrc

from ..._core.types import Floats, Ints
from .._cells import Cells
from ._set_sums import DAMPING


@dataclass(frozen=True)
class AdditiveTest:
    """The sum of the squared standardised scores of every trend and category, after Goeman's global test."""

    members: Any
    terms: Any
    #: Satterthwaite's degrees of freedom for a sum of correlated squares.
    degrees: float

    @classmethod
    def of(cls, cells: Cells) -> Self:
        """Prepare the test, without looking at the outcome."""
        chosen = np.flatnonzero(~cells.is_step)
        design = np.array([cells.by_patient(term) for term in chosen.tolist()]).reshape(len(chosen), -1)
        design /= np.linalg.norm(design, axis=1, keepdims=True)
        products = design @ design.T if len(design) < design.shape[1] else design.T @ design
        return cls(cells.members, cells.terms[chosen], len(chosen) ** 2 / float(np.sum(products**2)))

    def statistics(self, table: Ints, total: float, event: float) -> Floats:
        """Return −2 log p in each lane of a table for `permutation_maxima`: the scale of a description's statistic."""
        residuals, variances = np.hsplit(self.members @ table[:-1] / event, 2)
        spread = self.terms.power(2) @ variances - (self.terms @ variances) ** 2 * (event / total)
        squares = (self.terms @ residuals) ** 2 / (np.maximum(spread, 0) + DAMPING)
        pvalues = chdtrc(self.degrees, self.degrees * squares.mean(axis=0))
        statistics: Floats = -2 * np.log(np.maximum(pvalues, np.finfo(float).tiny))
        return statistics
