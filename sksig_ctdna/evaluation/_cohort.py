"""The cohort on which estimators are scored, so that none of them sees the future."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.stats import spearmanr

from ..cohort import as_pandas, at_own_landmark, check_same_patients, is_outcome, protocol_of, read_outcome, show_some
from ._folds import read_patients
from ._series_in_tables import draws_in, has_trajectories
from .metrics import predicts_at_each_draw

# Series that were cut at a landmark end at times that say little of the durations. Whole series end where those do.
_TRACKS_DURATION, _CHANCE = 0.5, 1e-6


def read_cohort(estimators: Sequence[Any], X: Any, y: Any, groups: Any) -> tuple[Any, Any, Any]:
    """Return X, y and the groups with a row for each patient, at the landmark of any loaded estimator."""
    X, y = read_patients(X, y)
    if not is_outcome(y) or any(map(predicts_at_each_draw, estimators)):
        return X, y, groups
    landmarks = {protocol.landmark for protocol in filter(None, map(protocol_of, estimators))} - {None}
    if len(landmarks) > 1:
        raise ValueError(f"The models were locked for different landmarks, {show_some(list(landmarks))}.")
    whole = X
    for estimator in estimators:
        X, y = at_own_landmark(estimator, X, y)
    if groups is not None and len(X) < len(whole):
        check_same_patients(whole.index, groups := as_pandas(groups), "X", "groups")
        groups = np.asarray(groups)[whole.index.isin(X.index)]
    if has_trajectories(X):
        _refuse_whole_series(X, y)
    return X, y, groups


def _refuse_whole_series(X: Any, y: Any) -> None:
    """Refuse series that run on through follow-up, for models that predict once, at time zero."""
    duration = read_outcome(y)[1]
    for draws in draws_in(X).values():
        drawn = np.flatnonzero(draws.lengths)
        last = draws.times[draws.offsets[drawn + 1] - 1].clip(0)
        if draws.outcome_restarted or len(np.unique(last)) < 2 or len(np.unique(duration[drawn])) < 2:
            continue
        correlation, pvalue = spearmanr(last, duration[drawn])
        if correlation > _TRACKS_DURATION and pvalue < _CHANCE:
            raise ValueError(
                f"The draws of {show_some(draws.markers)} run on through follow-up, but these models predict once, at "
                "time zero, and would be scored on what they saw of the future. Cut the cohort with "
                "landmark(X, y, time) first, or use DynamicRiskModel."
            )
