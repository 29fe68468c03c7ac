"""The metrics as scorers, for `scoring=`. Higher is always better.

`make_scorer` cannot serve here: it fixes the positive label when the scorer is made, where these ask the estimator.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..._core.types import Array
from ...cohort import (
    at_own_landmark,
    check_same_patients,
    index_of,
    pack_outcome,
    read_labels,
    read_outcome,
    read_outcome_of,
    read_span,
    read_spans,
    show_some,
)
from ...dynamic import auc_of
from ...stats import concordance, undefined
from ._metrics import brier_score, integrated_brier_score, lead_time, sensitivity_at_specificity
from ._risks import horizon_for, late_time, predicted_risks, predicts_at_each_draw, risk_scores, weighted_brier
from ._wrappers import final_step, own_setting

Scorer = Callable[[Any, Any, Any], float]


@dataclass(frozen=True)
class BoundedScorer:
    """A scorer whose scores lie within known bounds, as their confidence intervals then do."""

    score: Scorer
    bounds: tuple[float, float] = 0.0, 1.0

    def __call__(self, estimator: Any, X: Any, y: Any) -> float:
        return self.score(estimator, X, y)


def bounds_of(scorer: Scorer) -> tuple[float, float]:
    """Return the least and the greatest score that are possible, as far as that is known."""
    return scorer.bounds if isinstance(scorer, BoundedScorer) else (-np.inf, np.inf)


def sensitivity_scorer(specificity: float = 0.95, *, pos_label: Any = None) -> Scorer:
    """Return a scorer of `sensitivity_at_specificity`.

    Parameters
    ----------
    specificity : float
    pos_label : label, optional
        By default the estimator's own, or else the larger of two numbers.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.make_ctdna(200, random_state=0)
    >>> sg.evaluation.sensitivity_scorer()(sg.SkellamNullDetector().fit(X, y), X, y) > 0.8
    True
    """
    return BoundedScorer(partial(_sensitivity, specificity=specificity, pos_label=pos_label))


def recall_scorer(*, pos_label: Any = None) -> Scorer:
    """Return a scorer of the share of malignant patients that an estimator's own calls find.

    scikit-learn's ``scoring="recall"`` always scores the label 1, which is the benign one among labels 1 and 2.

    Parameters
    ----------
    pos_label : label, optional
        By default the estimator's own, or else the larger of two numbers.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.make_ctdna(200, random_state=0)
    >>> sg.evaluation.recall_scorer()(sg.SkellamNullDetector().fit(X, y + 1), X, y + 1) > 0.5
    True
    """
    return BoundedScorer(partial(share_right, of_malignant=True, pos_label=pos_label))


def lead_time_scorer(outcomes: pd.DataFrame, *, event_of_interest: int = 1) -> Scorer:
    """Return a scorer of the `lead_time` of a detector's `monitor`.

    Parameters
    ----------
    outcomes : DataFrame
        ``event`` and ``duration``, indexed by patient id. It is given here because the detector's y holds labels.
    event_of_interest : int
    """
    if not isinstance(outcomes, pd.DataFrame) or outcomes.index.has_duplicates:
        raise ValueError("outcomes must be a frame with the columns 'event' and 'duration', and a row per patient id.")
    read_outcome(outcomes)
    return partial(_lead_time, outcomes=outcomes, event_of_interest=event_of_interest)


def concordance_scorer(*, event_of_interest: int | None = None, horizon: Any = None, weighted: bool = True) -> Scorer:
    """Return a scorer of the `stats.concordance` of an estimator's `predict`.

    Parameters
    ----------
    event_of_interest : int, optional
        By default the estimator's own, or else 1.
    horizon : float or timedelta, optional
        With weights, it is by default the 90th percentile of the durations scored, which keeps the weights modest.
    weighted : bool
        Use censoring weights.
    """
    return BoundedScorer(partial(_concordance, event_of_interest=event_of_interest, horizon=horizon, weighted=weighted))


def time_dependent_auc_scorer(horizon: Any = None, *, event_of_interest: int | None = None) -> Scorer:
    """Return a scorer of the time-dependent AUC, as `validate` defines it.

    Parameters
    ----------
    horizon : float or timedelta, optional
        By default the estimator's own, or else the median time to the event in the patients scored.
    event_of_interest : int, optional
        By default the estimator's own, or else 1.
    """
    return BoundedScorer(partial(_time_dependent_auc, horizon=horizon, event_of_interest=event_of_interest))


def brier_scorer(times: Any = None, *, event_of_interest: int | None = None) -> Scorer:
    """Return a scorer of minus the Brier score of `predict_cumulative_incidence`.

    Parameters
    ----------
    times : float, timedelta or array-like, optional
        One time, or several to integrate over. By default, 20 from zero to the 90th percentile of the durations.
        A `DynamicRiskModel` is scored after every draw, at one time: by default its horizon.
    event_of_interest : int, optional
        By default the estimator's own, or else 1.
    """
    return BoundedScorer(partial(_negative_brier, times=times, event_of_interest=event_of_interest), (-1.0, 0.0))


def malignancy_score(estimator: Any, X: Any, y: Any, pos_label: Any) -> tuple[Array, Array]:
    """Return who is malignant, and a score that is higher for those whom the estimator thinks are."""
    classes, malignant = read_labels(y, own_setting(estimator, "pos_label", pos_label))
    column = list(estimator.classes_).index(classes.labels[classes.malignant])
    if hasattr(estimator, "decision_function"):
        return malignant, estimator.decision_function(X) * (1 if column else -1)
    return malignant, estimator.predict_proba(X)[:, column]


def share_right(estimator: Any, X: Any, y: Any, *, of_malignant: bool, pos_label: Any) -> float:
    """Return the sensitivity or the specificity of an estimator's own calls."""
    check_same_patients(index_of(X), y)
    malignant = read_labels(y, own_setting(estimator, "pos_label", pos_label))[1]
    right = (np.asarray(estimator.predict(X)) == np.ravel(y))[malignant == of_malignant]
    return float(right.mean()) if len(right) else undefined("The share of right calls is undefined: a class is absent.")


def _sensitivity(estimator: Any, X: Any, y: Any, *, specificity: float, pos_label: Any) -> float:
    check_same_patients(index_of(X), y)
    return sensitivity_at_specificity(*malignancy_score(estimator, X, y, pos_label), specificity=specificity)


def _lead_time(estimator: Any, X: Any, y: Any = None, *, outcomes: pd.DataFrame, event_of_interest: int) -> float:
    if (ids := index_of(X)) is None:
        raise TypeError("lead_time_scorer finds each patient's outcome by id, so X must be indexed by id.")
    if len(unknown := ids.difference(outcomes.index)):
        raise ValueError(f"outcomes has no row for patient {show_some(unknown)}.")
    detector, series = final_step(estimator, X)
    alarms = detector.monitor(series)["alarm_time"].set_axis(ids)
    return lead_time(outcomes.loc[ids], alarms, event_of_interest=event_of_interest)


def _concordance(
    estimator: Any, X: Any, y: Any, *, event_of_interest: int | None, horizon: Any, weighted: bool
) -> float:
    if predicts_at_each_draw(estimator):
        raise TypeError(
            "The risk after a patient's last draw knows how long they were followed, so its concordance would mislead. "
            "Use time_dependent_auc_scorer."
        )
    X, y, cause = _scored_cohort(estimator, X, y, event_of_interest)
    if horizon is not None:
        horizon = read_span("horizon", horizon)
    elif weighted:
        horizon = late_time(y["duration"])
    return concordance(y, risk_scores(estimator, X), event_of_interest=cause, horizon=horizon, weighted=weighted)


def _time_dependent_auc(estimator: Any, X: Any, y: Any, *, horizon: Any, event_of_interest: int | None) -> float:
    X, y, cause = _scored_cohort(estimator, X, y, event_of_interest)
    rows, risks = predicted_risks(estimator, X, y, [horizon_for(estimator, y, cause, horizon)], cause)
    return auc_of(rows, risks[:, 0])


def _negative_brier(estimator: Any, X: Any, y: Any, *, times: Any, event_of_interest: int | None) -> float:
    X, y, cause = _scored_cohort(estimator, X, y, event_of_interest)
    if predicts_at_each_draw(estimator):
        if np.size(times) != 1:
            raise ValueError("A model of the risk after each draw is scored at one time, by default its horizon.")
        times = [horizon_for(estimator, y, cause)] if times is None else read_spans("times", times).ravel()
        rows, risks = predicted_risks(estimator, X, y, times, cause)
        rows.question_weights()
        return -weighted_brier(rows.is_case, risks[:, 0], rows.weights())
    times = np.unique(np.linspace(0, late_time(y["duration"]), 20) if times is None else read_spans("times", times))
    incidence = predicted_risks(estimator, X, y, times, cause)[1]
    if len(times) == 1:
        return -float(brier_score(y, incidence, times, event_of_interest=cause)[0])
    return -integrated_brier_score(y, incidence, times, event_of_interest=cause)


def _scored_cohort(estimator: Any, X: Any, y: Any, event_of_interest: int | None) -> tuple[Any, Array, int]:
    """Return X and the outcome at the landmark of a loaded model, and the event that is scored."""
    X, y = at_own_landmark(estimator, X, y)
    return X, pack_outcome(*read_outcome_of(X, y)), own_setting(estimator, "event_of_interest", event_of_interest, 1)
