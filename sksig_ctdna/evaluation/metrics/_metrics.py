"""Measures of detection and of risk prediction."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_curve
from sklearn.utils import check_array

from ..._core.parameters import check_probability
from ..._core.types import Floats
from ...cohort import (
    check_same_length,
    check_same_patients,
    duration_step,
    index_of,
    owner_in,
    read_labels,
    read_outcome_of,
    read_spans,
    read_times,
)
from ...dynamic import Landmarks
from ...stats import OF_INTEREST, to_status, undefined
from ._risks import weighted_brier

# 1 − 0.9 falls just short of 0.1.
_ROUNDING = 1e-12


def sensitivity_at_specificity(y: Any, score: Any, *, specificity: float = 0.95, pos_label: Any = None) -> float:
    """Return the share of malignant patients found by the lowest threshold that keeps a specificity.

    The threshold is set on these same patients, which puts all methods at equal false alarms.

    Parameters
    ----------
    y : array-like of two labels
    score : array-like
        Higher means more likely malignant.
    specificity : float
    pos_label : label, optional
        The malignant label. By default it is the larger of two numbers.

    Returns
    -------
    float

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> sg.evaluation.sensitivity_at_specificity([0, 0, 1, 1], [0.1, 0.4, 0.3, 0.9])
    0.5
    """
    check_probability("specificity", specificity)
    check_same_patients(index_of(score), y, "score")
    malignant, score = read_labels(y, pos_label)[1], check_array(score, ensure_2d=False, input_name="score")
    check_same_length(len(score), len(malignant), "score")
    if score.ndim != 1:
        raise ValueError(f"score must hold one number per patient, got shape {score.shape}.")
    if not malignant.any():
        return undefined("Sensitivity is undefined: no patient is malignant.")
    false_alarms, sensitivity, _ = roc_curve(malignant, score, drop_intermediate=False)
    return float(sensitivity[false_alarms <= 1 - specificity + _ROUNDING].max())


def lead_time(y: Any, alarm_time: Any, *, event_of_interest: int = 1) -> float:
    """Return the mean warning that patients with the event got. No alarm, or a late one, counts as none.

    Counting the misses keeps a method from looking good by flagging only the easy cases. Report false alarms beside
    it: flagging everyone at once gives the longest lead. With rounded durations, an alarm that may have come on the day
    of the event is late.

    Parameters
    ----------
    y : outcome
    alarm_time : array-like
        On the outcome's clock, and missing for no alarm, as `SkellamNullDetector.monitor` gives it.
    event_of_interest : int

    Returns
    -------
    float

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> sg.evaluation.lead_time(sg.to_outcome([1, 1, 0], [400, 300, 900]), [100, None, 50])
    150.0
    """
    event, duration = read_outcome_of(alarm_time, y)
    alarms, is_calendar = read_times(pd.Series(alarm_time, name="alarm_time"), owner_in(index_of(alarm_time)))
    if is_calendar:
        raise ValueError("alarm_time holds dates, but durations start at time zero. Use to_trajectories(origin=...).")
    if not (cases := to_status(event, event_of_interest) == OF_INTEREST).any():
        return undefined(f"Lead time is undefined: nobody has event {event_of_interest}.")
    warning = duration - alarms
    return float(np.where(warning > duration_step(duration) / 2, warning, 0)[cases].mean())


def brier_score(y: Any, incidence: Any, times: Any, *, event_of_interest: int = 1) -> Floats:
    """Return the mean squared error of predicted incidence at each time, with censoring weights.

    The weights come from the Kaplan-Meier estimate of censoring in y. A patient who is censored exactly at one of the
    times counts as event-free until then.

    Parameters
    ----------
    y : outcome
    incidence : array of shape (patients, times)
    times : array-like of numbers or timedeltas
        Within follow-up.
    event_of_interest : int

    Returns
    -------
    array of shape (times,)

    References
    ----------
    Schoop, Beyersmann, Schumacher and Binder (2011). Quantifying the predictive accuracy of time-to-event models in
    the presence of competing risks. Biometrical Journal 53.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> sg.evaluation.brier_score(sg.to_outcome([1, 2], [1, 3], censored=0), [[0.5], [0.0]], [2]).tolist()
    [0.125]
    """
    event, duration = read_outcome_of(incidence, y)
    incidence = check_array(incidence, input_name="incidence")
    times = read_spans("times", times).ravel()
    if incidence.shape[1] != len(times) or incidence.min() < 0 or incidence.max() > 1:
        raise ValueError(f"incidence must hold probabilities, in one column for each of the {len(times)} times.")
    rows = Landmarks.at_time_zero(to_status(event, event_of_interest), duration, times.max())
    if not rows.is_followed.all():
        raise ValueError(f"times reaches {times.max():g}, but nobody is followed beyond {duration.max():g}.")
    rows.question_weights()
    by_time = zip(map(rows.within, times), incidence.T, strict=True)
    return np.array([weighted_brier(until.is_case, risk, until.weights()) for until, risk in by_time])


def integrated_brier_score(y: Any, incidence: Any, times: Any, *, event_of_interest: int = 1) -> float:
    """Return the mean of `brier_score` from the first time to the last, by the trapezoid rule.

    Parameters
    ----------
    y, incidence, event_of_interest
        As for `brier_score`.
    times : array-like
        Two or more, in increasing order.

    Returns
    -------
    float

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> y = sg.to_outcome([1, 2], [1, 3], censored=0)
    >>> sg.evaluation.integrated_brier_score(y, [[0.5, 1.0], [0.0, 0.0]], [1, 2])
    0.0625
    """
    scores, times = (
        brier_score(y, incidence, times, event_of_interest=event_of_interest),
        read_spans("times", times).ravel(),
    )
    if len(times) < 2 or (np.diff(times) <= 0).any():
        raise ValueError("times must hold two or more times, in increasing order.")
    return float(np.trapezoid(scores, times) / (times[-1] - times[0]))
