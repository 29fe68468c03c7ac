"""The metrics as scorers, for `scoring=`. Higher is always better."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from ..._core.types import Array
from ...cohort import check_same_patients, index_of, read_labels, read_outcome, read_outcome_of, show_some, to_outcome
from ...stats import concordance
from ._metrics import brier_score, integrated_brier_score, lead_time, sensitivity_at_specificity

Scorer = Callable[[Any, Any, Any], float]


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
    return partial(_sensitivity, specificity=specificity, pos_label=pos_label)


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


def concordance_scorer(
    *, event_of_interest: int | None = None, horizon: float | None = None, weighted: bool = True
) -> Scorer:
    """Return a scorer of the `stats.concordance` of an estimator's `predict`.

    Parameters
    ----------
    event_of_interest : int, optional
        By default the estimator's own, or else 1.
    horizon : float, optional
        With weights, it is by default the 90th percentile of the durations scored, which keeps the weights modest.
    weighted : bool
        Use censoring weights.
    """
    return partial(_concordance, event_of_interest=event_of_interest, horizon=horizon, weighted=weighted)


def brier_scorer(times: Any = None, *, event_of_interest: int | None = None) -> Scorer:
    """Return a scorer of minus the Brier score of `predict_cumulative_incidence`.

    Parameters
    ----------
    times : float or array-like, optional
        One time, or several to integrate over. By default, 20 from zero to the 90th percentile of the durations.
    event_of_interest : int, optional
        By default the estimator's own, or else 1.
    """
    return partial(_negative_brier, times=times, event_of_interest=event_of_interest)


def final_step(estimator: Any, X: Any = None) -> tuple[Any, Any]:
    """Look through searches and pipelines, which do not pass on our own methods. Return the last step and its X."""
    while True:
        if isinstance(estimator, Pipeline):
            X = estimator[:-1].transform(X) if X is not None and len(estimator) > 1 else X
            estimator = estimator[-1]
        elif hasattr(estimator, "best_estimator_"):
            estimator = estimator.best_estimator_
        elif hasattr(estimator, "refit") and hasattr(estimator, "estimator"):
            estimator = estimator.estimator
        else:
            return estimator, X


def own_setting(estimator: Any, name: str, given: Any, default: Any = None) -> Any:
    """Return the setting that was given, or else the estimator's. The two may not disagree."""
    settings = final_step(estimator)[0].get_params()
    own = next((value for key, value in settings.items() if key.split("__")[-1] == name and value is not None), None)
    if given is not None and own is not None and given != own:
        raise ValueError(f"The scorer has {name}={given!r}, but the estimator has {name}={own!r}.")
    return next((value for value in (given, own) if value is not None), default)


def malignancy_score(estimator: Any, X: Any, y: Any, pos_label: Any) -> tuple[Array, Array]:
    """Return who is malignant, and a score that is higher for those whom the estimator thinks are."""
    classes, malignant = read_labels(y, own_setting(estimator, "pos_label", pos_label))
    column = list(estimator.classes_).index(classes.labels[classes.malignant])
    if hasattr(estimator, "decision_function"):
        return malignant, estimator.decision_function(X) * (1 if column else -1)
    return malignant, estimator.predict_proba(X)[:, column]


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


def _late_time(y: Any) -> float:
    """Return a time that some patients are followed beyond."""
    duration = read_outcome(y)[1]
    return float(min(np.quantile(duration, 0.9), np.nextafter(duration.max(), 0)))


def _concordance(
    estimator: Any, X: Any, y: Any, *, event_of_interest: int | None, horizon: float | None, weighted: bool
) -> float:
    cause, y = own_setting(estimator, "event_of_interest", event_of_interest, 1), to_outcome(*read_outcome_of(X, y))
    horizon = _late_time(y) if weighted and horizon is None else horizon
    return concordance(y, estimator.predict(X), event_of_interest=cause, horizon=horizon, weighted=weighted)


def _negative_brier(estimator: Any, X: Any, y: Any, *, times: Any, event_of_interest: int | None) -> float:
    cause, y = own_setting(estimator, "event_of_interest", event_of_interest, 1), to_outcome(*read_outcome_of(X, y))
    times = np.unique(np.linspace(0, _late_time(y), 20) if times is None else times)
    model, features = final_step(estimator, X)
    incidence = model.predict_cumulative_incidence(features, times)
    if len(times) == 1:
        return -float(brier_score(y, incidence, times, event_of_interest=cause)[0])
    return -integrated_brier_score(y, incidence, times, event_of_interest=cause)
