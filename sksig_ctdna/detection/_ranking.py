"""From a score to a p-value, by its rank among the scores of reference series."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import brentq
from scipy.special import xlog1py

from .._core.types import Floats

#: Scores this close, relative to their size, are tied. Rounding must not break a tie.
TIE = 1e-9

# The tail is fitted to the top tenth of the scores, as is usual for peaks over a threshold.
_TAIL_SHARE = 0.1
# In a small cohort it is fitted to this many, or to all.
_LEAST_TAIL = 10
# References that are all alike, such as all zero, would otherwise make the least excess infinitely rare.
_LEAST_SCALE = 1.0
# No finite level gives a higher score than this.
_HIGHEST_SCORE = 1e30


@dataclass(frozen=True)
class Ranking:
    """The scores of the reference series, and the tail beyond the highest of them."""

    #: Sorted. With none, a p-value is that of the null distribution.
    scores: Floats
    #: The null distribution's own tail, exp(-score), counts from this score on.
    null_tail_start: float
    #: The Pareto tail is (1 + x / scale) ** -shape, where x is the excess of log(1 + score) over the highest.
    tail_shape: float
    tail_scale: float

    @classmethod
    def of(cls, scores: Floats, n_looks: int = 1) -> Self:
        """Rank the references, each of whose scores is the highest of `n_looks`."""
        scores = np.sort(scores)
        if not (n := len(scores)):
            return cls(scores, 0.0, np.inf, 1.0)
        top = np.log1p(scores[-max(int(n * _TAIL_SHARE), _LEAST_TAIL) - 1 :])
        null_tail_start = max(scores[-1], np.log((n + 1) * n_looks))  # no lower than the null expects the highest
        # This form averages the Pareto tail over the error of its index, so the fewer the excesses, the heavier it is.
        # Ties, such as zeros, are no excesses. Ten references that are all alike say nothing of what lies beyond them.
        n_excesses = max(float(np.sum(top > top[0] + TIE)), n * _TAIL_SHARE, 1.0)
        return cls(scores, float(null_tail_start), n_excesses - 1, float(max(np.sum(top - top[0]), _LEAST_SCALE)))

    def log_p(self, scores: Floats) -> Floats:
        """Return the log of each score's rank from the top, over the number of references plus one. NaN stays NaN.

        Between references the rank is interpolated (Beran and Hall, 1993), and a tie counts against the patient. Past
        the highest, it shrinks by the heavier of the null distribution's tail and the Pareto tail (Weissman, 1978).
        """
        if not (n := len(self.scores)):
            return -scores
        scores = scores * (1 - TIE) - TIE
        tied = np.diff(self.scores, append=np.inf) <= TIE * (1 + self.scores)
        log_p = np.log(np.interp(scores, self.scores, n - np.arange(n) + tied, left=n + 1) / (n + 1))
        beyond = np.flatnonzero(scores > self.scores[-1])
        excesses = np.log1p((scores[beyond] - self.scores[-1]) / (1 + self.scores[-1]))
        by_pareto = xlog1py(self.tail_shape, excesses / self.tail_scale)
        log_p[beyond] -= np.minimum(np.maximum(scores[beyond] - self.null_tail_start, 0), by_pareto)
        return np.where(np.isnan(scores), np.nan, log_p)

    def score_needed(self, alpha: float) -> float:
        """Return the score above which the p-value is below alpha."""

        def excess(log_score: float) -> float:
            return float(self.log_p(np.expm1([log_score]))[0] - np.log(alpha))

        highest = np.log(_HIGHEST_SCORE)
        return float(np.expm1(brentq(excess, 0, highest))) if excess(highest) < 0 else np.inf
