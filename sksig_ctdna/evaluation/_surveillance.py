"""What a surveillance paper reports: who was warned, how early, and at what cost in false alarms."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from .._core.parameters import check_probability
from .._core.types import Seed
from ._alarm_summary import summarise_alarms
from ._alarms import cross_validated_alarms


def surveillance_table(
    detector: Any,
    X: Any,
    y: Any,
    *,
    event_of_interest: int = 1,
    horizon: Any = "auto",
    baselines: Mapping[str, Any] | None = None,
    detected_above: float | Mapping[str, float] = 0,
    cv: Any = 5,
    groups: Any = None,
    n_repeats: int = 1,
    confidence_level: float = 0.95,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Cross-validate monitoring by a detector, by the simple rules and with no marker, on the same folds.

    Each patient is monitored from time zero to their event or last contact, by methods fitted to what `before_event`
    keeps of other patients. A patient with the event is found if any draw before it raised an alarm. A censored
    patient's first alarm is false if they then stayed event-free for `horizon`. If not it is unresolved: neither true
    nor false. Predictive values depend on this cohort's share of events.

    Parameters
    ----------
    detector : SkellamNullDetector, or a search or pipeline that ends in one
    X : series in any form that `as_trajectories` takes, or a DataFrame that holds trajectories
    y : outcome
        On the same clock as the draws.
    event_of_interest : int
    horizon : "auto", float or timedelta
        As for `before_event`.
    baselines : dict of estimators with a ``monitor``, optional
        By default, for each marker: any positive draw, unless every draw is positive and there is no limit; and a
        level threshold and the empirical Bayes rule at the detector's alpha. Then "no marker", which is
        `without_marker` of the detector: only the schedule of draws can tell it anything.
    detected_above : float, or dict of them by marker
        The level above which a draw is positive.
    cv : int, splitter or "prefit"
        It splits the patients that `before_event` keeps, and must hold out each once in each repeat. With "prefit",
        the detector and any given `baselines` are used as they are, and the default rules get five folds.
    groups : array-like, optional
        One for each patient in X. A group stays in one fold.
    n_repeats : int
        If `cv` is a number, how many times to split anew. Counts are then means over the repeats.
    confidence_level : float
        Of the intervals. They are Wilson's, widened for the sampling error of a threshold that this cohort set.
    random_state : int, RandomState, Generator or None
        For the folds, if `cv` is a number, and for the shuffle.
    n_jobs : int, optional
        Folds run through joblib.

    Returns
    -------
    DataFrame
        A row for each method: the counts ``events``, ``found``, ``event_free``, ``false_alarms`` and
        ``unresolved_alarms``; ``sensitivity``, ``specificity``, ``ppv`` and ``npv``, each with ``_lower`` and
        ``_upper``; and, among the patients found, the median ``lead_time`` with ``lead_time_q1`` and ``lead_time_q3``.

        ``matched_sensitivity`` is a baseline's sensitivity with its threshold moved to give as many false alarms as
        the detector. ``gain`` is the detector's sensitivity less that, from ``gain_lower`` to ``gain_upper``.

        ``attrs`` has the ``"horizon"``, and counts the patients ``"left_out"`` and the ``"unresolved_patients"``, who
        were monitored but have no resolved draw.

    References
    ----------
    Wilson (1927). Probable inference, the law of succession, and statistical inference. JASA 22.

    Newcombe (1998). Interval estimation for the difference between independent proportions. Statistics in Medicine 17.

    Bonett and Price (2012). Adjusted Wald confidence interval for a difference of binomial proportions based on paired
    data. Journal of Educational and Behavioral Statistics 37.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.make_ctdna(300, spacing=240, outcome=True, random_state=0)
    >>> table = sg.evaluation.surveillance_table(sg.SkellamNullDetector(), X, y)
    >>> table.index.tolist()
    ['detector', 'level threshold', 'empirical Bayes', 'no marker']
    >>> bool(table.loc["no marker", "gain_lower"] > 0)
    True
    """
    check_probability("confidence_level", confidence_level)
    alarms = cross_validated_alarms(
        detector,
        X,
        y,
        event_of_interest=event_of_interest,
        horizon=horizon,
        baselines=baselines,
        detected_above=detected_above,
        cv=cv,
        groups=groups,
        n_repeats=n_repeats,
        random_state=random_state,
        n_jobs=n_jobs,
    )
    return summarise_alarms(alarms, confidence_level)
