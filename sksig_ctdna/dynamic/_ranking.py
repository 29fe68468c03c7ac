"""The area under the time-dependent ROC curve, for risks that are sorted once and weighted many times."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .._core.compilation import kernel
from .._core.types import Bools, Floats, Ints
from ..stats import undefined
from ._landmarks import Landmarks


@dataclass(frozen=True, eq=False)
class Ranking:
    """The order of some risks within each fold. Two folds' risks come from two models, so they are not compared."""

    #: The rows by fold, and then by rising risk.
    order: Ints
    #: In that order: whether the row is the last of its fold, and whether it is the last with its risk there.
    ends_fold: Bools
    ends_tie: Bools

    @classmethod
    def of(cls, risk: Floats, fold: Ints | int = 0) -> Self:
        """Sort the risks."""
        keys = fold * len(risk) + np.unique(risk, return_inverse=True)[1]
        order = np.argsort(keys)
        keys = keys[order]
        return cls(order, np.diff(keys // max(len(risk), 1), append=-1) != 0, np.diff(keys, append=-1) != 0)

    def auc(self, is_case: Bools, weights: Floats) -> float:
        """Return the weighted share of pairs whose case is above their control, or NaN. A tie counts a half."""
        right, pairs = _count_pairs(self.ends_fold, self.ends_tie, is_case[self.order], weights[self.order])
        return right / pairs if pairs else np.nan


@kernel
def _count_pairs(ends_fold: Bools, ends_tie: Bools, is_case: Bools, weights: Floats) -> tuple[float, float]:
    right = pairs = cases = controls = tied_cases = tied_controls = 0.0
    for row in range(len(weights)):
        tied_cases += weights[row] * is_case[row]
        tied_controls += weights[row] * (not is_case[row])
        if ends_tie[row]:
            right += tied_cases * (controls + tied_controls / 2)
            cases, controls, tied_cases, tied_controls = cases + tied_cases, controls + tied_controls, 0.0, 0.0
        if ends_fold[row]:
            pairs, cases, controls = pairs + cases * controls, 0.0, 0.0
    return right, pairs


def auc_of(rows: Landmarks, risk: Floats) -> float:
    """Return the AUC with censoring weights. Rows that a competing event follows are controls."""
    rows.question_weights()
    auc = Ranking.of(risk).auc(rows.is_case, rows.weights())
    if np.isnan(auc):
        return undefined("The AUC is undefined: it needs predictions both with and without the event in the horizon.")
    return auc
