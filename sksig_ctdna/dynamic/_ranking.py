"""The area under the time-dependent ROC curve, for risks that are sorted once and weighted many times."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .._core.types import Bools, Floats, Ints
from ..stats import undefined
from ._landmarks import Landmarks


@dataclass(frozen=True, eq=False)
class Ranking:
    """The order of some risks within each fold. Two folds' risks come from two models, so they are not compared."""

    #: By row: its place among the distinct pairs of fold and risk.
    rank: Ints
    #: By rank: the first rank of its fold.
    first: Ints

    @classmethod
    def of(cls, risk: Floats, fold: Ints | int = 0) -> Self:
        """Sort the risks."""
        keys, rank = np.unique(fold * len(risk) + np.unique(risk, return_inverse=True)[1], return_inverse=True)
        folds = keys // max(len(risk), 1)
        return cls(rank, np.searchsorted(folds, folds))

    def auc(self, is_case: Bools, weights: Floats) -> float:
        """Return the weighted share of pairs whose case is above their control, or NaN. A tie counts a half."""
        cases, controls = (np.bincount(self.rank, weights * side, len(self.first)) for side in (is_case, ~is_case))
        below = np.cumsum(controls) - controls
        pairs = np.bincount(self.first, cases) @ np.bincount(self.first, controls)
        return float(cases @ (below - below[self.first] + controls / 2) / pairs) if pairs else np.nan


def auc_of(rows: Landmarks, risk: Floats) -> float:
    """Return the AUC with censoring weights. Rows that a competing event follows are controls."""
    rows.question_weights()
    auc = Ranking.of(risk).auc(rows.is_case, rows.weights())
    if np.isnan(auc):
        return undefined("The AUC is undefined: it needs predictions both with and without the event in the horizon.")
    return auc
