"""P-values for one test of a whole series, and for monitoring, from the scores of reference series."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.optimize import minimize_scalar

from .._core.parameters import check_integer
from .._core.types import Bools, Floats, Ints
from ..cohort import Draws
from ._looks import MAX_LOOKBACK, Looks, Score, count_earlier
from ._ranking import TIE, Ranking

# The planned looks get 1 / (1 + 1/19) of alpha, which is 95%.
_PACE = 1 / 19
# With no plan each look is a span of its own, and the first four share half of alpha.
_PACE_WITHOUT_PLAN = 4.0
# How alarms accrue with the looks is measured where a tenth of the references raise one, since few do at alpha.
_COMMON_ALARMS = 0.1
# The cumulative hazard grows at most as the square of the number of looks.
_STEEPEST = 2.0


@dataclass(frozen=True)
class Spending:
    """How alpha is spread over a patient's looks. They come in spans, within which all have one threshold."""

    #: The planned number of looks, or None if there is no plan.
    n_looks: int | None
    #: How many of those have a score. A test of a rise has none at a first draw.
    span: int
    #: The first k spans share k / (k + pace) of alpha.
    pace: float
    #: How much likelier an alarm is in the first span, and in a later one, than in the references' follow-up.
    inflation: float
    later_inflation: float

    def shares(self, n_earlier: Ints) -> Floats:
        """Return the share of alpha to which a look's p-value is held, after so many earlier looks."""
        spans = n_earlier // self.span
        shares: Floats = self.pace / (spans + self.pace) / (spans + 1 + self.pace)
        return shares / np.where(spans > 0, self.later_inflation, self.inflation)


@dataclass(frozen=True)
class Calibration:
    """What the reference series say about one score."""

    #: The scores of their whole series.
    final: Ranking
    #: The highest score that each reached in the planned looks.
    peaks: Ranking
    looks: Looks
    spending: Spending

    @classmethod
    def of(
        cls, score: Score, references: Draws, cohort: Draws, n_looks: int | None, lookback: int = MAX_LOOKBACK
    ) -> Self:
        """Score the references, as a whole and at each look. The plan is the cohort's longest follow-up, by default."""
        final = score(references)
        references = references.take(np.flatnonzero(~np.isnan(final)))
        final_ranking = Ranking.of(final[~np.isnan(final)])
        if len(references):  # drift shows more in a longer history, so a look reads no more than most references had
            lookback = min(lookback, max(int(np.ceil(np.median(references.lengths))), 2))
        looks = Looks.of(cohort, lookback)
        scores = looks.scores(score, references)
        if not (scored := ~np.isnan(scores)).any():
            span = n_looks or 1  # the null's p-value is that of one look, so Bonferroni's factor is the inflation
            spending = Spending(n_looks, span, _PACE if n_looks else _PACE_WITHOUT_PLAN, float(span), float(span))
            return cls(final_ranking, Ranking.of(np.empty(0)), looks, spending)

        n_looks = n_looks or int(looks.count(cohort).max())
        n_unscored = int(count_earlier(references, looks.rows(references))[scored].min())
        span = max(n_looks - n_unscored, 1)
        planned = scored & (count_earlier(references, scored) < span)
        followed = references.keep_rows(planned)
        followed, scores = followed.take(np.flatnonzero(followed.lengths)), scores[planned]
        peaks = np.maximum.reduceat(scores, followed.offsets[:-1])
        alarms = scores > np.quantile(peaks, 1 - _COMMON_ALARMS) * (1 + TIE)
        inflation = _inflation(followed, alarms, span)
        return cls(final_ranking, Ranking.of(peaks, span), looks, Spending(n_looks, span, _PACE, inflation, inflation))

    def monitored_log_p(self, score: Score, draws: Draws) -> Floats:
        """Return each row's log p-value, adjusted for every look that the patient has had and may yet have."""
        scores = self.looks.scores(score, draws)
        shares = self.spending.shares(count_earlier(draws, ~np.isnan(scores)))
        return np.minimum(self.peaks.log_p(scores) - np.log(shares), 0)

    def beyond_plan(self, draws: Draws) -> Bools:
        """Return whether each patient has had more looks than were planned."""
        return self.looks.count(draws) > (self.spending.n_looks or np.inf)


def read_n_looks(n_looks: Any) -> int | None:
    """Return the planned number of looks, or None for "auto"."""
    return None if n_looks == "auto" else check_integer("n_looks", n_looks, 1)


def _inflation(looks: Draws, alarms: Bools, span: int) -> float:
    """Return the cumulative hazard of a first alarm over the span, relative to its mean over the references' looks.

    The hazard over k looks is taken to grow as k ** shape, as in a Weibull distribution, and is fitted by maximum
    likelihood. The shape is 1 if looks are independent, near 0 if the same patients are always the highest, and
    above 1 if levels drift.
    """
    at_risk = count_earlier(looks, alarms) == 0
    first_alarms, n_at_risk = looks.ranks[at_risk & alarms] + 1.0, looks.sum_by_patient(at_risk)

    def deviance(shape: float) -> float:
        steps = first_alarms**shape - (first_alarms - 1) ** shape
        return -2 * float(np.log(steps / np.sum(n_at_risk**shape)).sum())

    can_tell = len(first_alarms) and n_at_risk.max() > 1
    shape = minimize_scalar(deviance, bounds=(0, _STEEPEST), method="bounded").x if can_tell else 1.0
    return float(span**shape / np.mean(looks.lengths**shape))
