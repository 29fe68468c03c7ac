"""From a score to a p-value, by its rank among the scores of reference series."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import brentq

from .._core.types import Floats, Ints
from ..cohort import Draws, to_offsets
from ._looks import Score, score_each_look

#: A look tests at most this many draws, four years of quarterly ones, so that monitoring is linear in the draws.
MAX_LOOKBACK = 16

# The tail is fitted to the top tenth of the scores, as is usual for peaks over a threshold.
_TAIL_SHARE = 0.1
# An estimate from fewer scores is trusted as one from this many, or no rise could be flagged in a small cohort.
_LEAST_TAIL = 10
# The first k spans of looks share k / (k + c) of alpha. With references, the span that they cover gets nine tenths.
_AFTER_REFERENCES = 1 / 9
# Later looks all see a full history, where those of the references saw half of one on average, and so alarm more often.
_FULL_HISTORY = 2.0
# Without references, each look is a span, and the first four share half.
_WITHOUT_REFERENCES = 4.0
# The effect of short follow-up is measured where a fifth of the references raise an alarm, since few do at alpha.
_COMMON_ALARMS = 0.2
# Scores this close, relative to their size, are tied. Rounding must not break a tie.
_TIE = 1e-9
# No finite level gives a higher score than this.
_HIGHEST_SCORE = 1e30


def conformal_log_p(references: Floats, scores: Floats, n_looks: int = 1) -> Floats:
    """Return the log of each score's rank from the top among the sorted references, over their number plus one.

    Between references the rank is interpolated (Beran and Hall, 1993), and a tie counts against the patient. Past the
    highest it shrinks by the heavier of two tails: the model's own, and a Pareto tail with Hill's estimate of the index
    (Weissman, 1978). So with few references, or references all alike, the model takes over by degrees, and with none
    the p-value is the model's. Each reference is the highest of `n_looks` scores.
    """
    if not (n := len(references)):
        return -scores
    scores = scores * (1 - _TIE) - _TIE
    tied = np.diff(references, append=np.inf) <= _TIE * (1 + references)
    log_p = np.log(np.interp(scores, references, n - np.arange(n) + tied, left=n + 1) / (n + 1))
    beyond = np.flatnonzero(scores > references[-1])
    # The model's tail starts no lower than where the model itself expects the highest reference.
    decay = np.maximum(scores[beyond] - max(references[-1], np.log((n + 1) * n_looks)), 0)
    top = np.log1p(references[-int(n * _TAIL_SHARE) - 1 :])
    if top[-1] > top[0]:
        # The predictive form of the tail, which averages over the error of an unbiased estimate of its index.
        size, excesses = max(len(top) - 1, _LEAST_TAIL), np.log1p(scores[beyond]) - top[-1]
        decay = np.minimum(decay, (size - 1) * np.log1p(excesses / (size * np.mean(top[1:] - top[0]))))
    log_p[beyond] -= decay
    return log_p


@dataclass(frozen=True)
class Calibration:
    """The scores of the reference series."""

    #: Sorted: the scores of their whole series.
    final_scores: Floats
    #: Sorted: the highest that each reached within the span.
    peak_scores: Floats
    #: How many looks the peaks vouch for: the median over the references.
    span: int
    #: How much commoner high peaks would be, had every reference been followed through the span.
    censoring_factor: float
    #: How many draws a look tests: no more than any reference had.
    lookback: int

    @classmethod
    def of(cls, score: Score, references: Draws, lookback: int = MAX_LOOKBACK) -> Self:
        """Score the reference series, as a whole and after each draw."""
        final = score(references)
        if not len(scored := np.flatnonzero(~np.isnan(final))):
            return cls(np.empty(0), np.empty(0), 1, 1.0, lookback)
        lengths = references.lengths[scored]
        n_draws, lookback = int(np.ceil(np.median(lengths))), min(lookback, int(lengths.max()))
        early = references.take(scored, at_most=n_draws)
        looks = np.full((len(early), n_draws), np.nan)
        looks[early.owners, early.ranks] = score_each_look(score, early, lookback)
        span = max(int(np.sum(~np.isnan(looks).all(axis=0))), 1)
        peaks = np.fmax.reduce(looks, axis=1, initial=0)
        return cls(np.sort(final[scored]), np.sort(peaks), span, _censoring_factor(looks, peaks), lookback)

    def log_p(self, scores: Floats) -> Floats:
        """Return each patient's log p-value in one test of their whole series, or NaN if the draws are too few."""
        return np.where(np.isnan(scores), np.nan, conformal_log_p(self.final_scores, scores))

    def score_needed(self, alpha: float) -> float:
        """Return the score above which one test rejects."""

        def excess(log_score: float) -> float:
            return float(conformal_log_p(self.final_scores, np.expm1([log_score]))[0] - np.log(alpha))

        highest = np.log(_HIGHEST_SCORE)
        return float(np.expm1(brentq(excess, 0, highest))) if excess(highest) < 0 else np.inf

    def monitored_log_p(self, score: Score, draws: Draws) -> Floats:
        """Return each row's log p-value, adjusted for every look that the patient has had and may yet have."""
        scores = score_each_look(score, draws, self.lookback)
        looks_before = to_offsets(~np.isnan(scores))
        spans: Ints = (looks_before[:-1] - np.repeat(looks_before[draws.offsets[:-1]], draws.lengths)) // self.span
        pace = _AFTER_REFERENCES if len(self.peak_scores) else _WITHOUT_REFERENCES
        shares = pace / (spans + pace) / (spans + 1 + pace) / self.censoring_factor
        if len(self.peak_scores):
            shares[spans > 0] /= _FULL_HISTORY
        log_p = np.minimum(conformal_log_p(self.peak_scores, scores, self.span) - np.log(shares), 0)
        return np.where(np.isnan(scores), np.nan, log_p)


def _censoring_factor(looks: Floats, peaks: Floats) -> float:
    """Return the cumulative hazard of an alarm over the span, by Kaplan-Meier, relative to that of the peaks."""
    alarmed = np.logical_or.accumulate(looks > np.quantile(peaks, 1 - _COMMON_ALARMS) * (1 + _TIE), axis=1)
    first = np.diff(alarmed, axis=1, prepend=False)
    at_risk = np.sum(first | (~alarmed & ~np.isnan(looks)), axis=0)
    chance = 1 - np.prod(1 - first.sum(axis=0) / np.maximum(at_risk, 1))
    return float(np.log1p(-chance) / np.log1p(-alarmed[:, -1].mean())) if 0 < chance < 1 else 1.0
