"""What a surveillance paper reports: who was warned, how early, and at what cost in false alarms."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binomtest
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils.parallel import Parallel, delayed

from .._core.parameters import check_probability
from .._core.types import Bools, Floats, Ints, Seed
from ..cohort import as_pandas, before_event, index_of, read_outcome, show_some
from ._splitter import EventStratifiedKFold
from .baselines import AnyPositiveRule, EmpiricalBayesRule, ThresholdRule
from .metrics import final_step, own_setting


def surveillance_table(
    detector: Any,
    X: Any,
    y: Any,
    *,
    event_of_interest: int = 1,
    baselines: Mapping[str, Any] | None = None,
    cv: Any = 5,
    confidence_level: float = 0.95,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Cross-validate monitoring by a detector and by the simple rules, on the same folds.

    Each patient is monitored on the draws that `before_event` keeps, by methods fitted to other patients. A patient
    with the event is found if any draw before it raised an alarm. An alarm in a censored patient counts as false,
    though the event may have come after their last contact. Predictive values depend on this cohort's share of events.

    Parameters
    ----------
    detector : SkellamNullDetector, or a search or pipeline that ends in one
    X : series in any form that `as_trajectories` takes, or a DataFrame that holds trajectories
    y : outcome
        On the same clock as the draws.
    event_of_interest : int
    baselines : dict of estimators with a ``monitor``, optional
        By default, for each marker: any positive draw, and a level threshold and the empirical Bayes rule at the
        detector's alpha.
    cv : int or splitter
        It must hold out each patient once.
    confidence_level : float
        Of Wilson's intervals. They treat the fitted methods as fixed.
    random_state : int, RandomState, Generator or None
        For the folds, if `cv` is a number.
    n_jobs : int, optional
        Folds run through joblib.

    Returns
    -------
    DataFrame
        A row for each method: the counts ``events``, ``found``, ``event_free`` and ``false_alarms``;
        ``sensitivity``, ``specificity``, ``ppv`` and ``npv``, each with ``_lower`` and ``_upper``; and, among the
        patients found, the median ``lead_time`` with ``lead_time_q1`` and ``lead_time_q3``. ``attrs["left_out"]``
        counts the patients left out.

    References
    ----------
    Wilson (1927). Probable inference, the law of succession, and statistical inference. JASA 22.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.make_ctdna(300, spacing=120, outcome=True, random_state=0)
    >>> sg.evaluation.surveillance_table(sg.SkellamNullDetector(), X, y).index.tolist()
    ['detector', 'any positive draw', 'level threshold', 'empirical Bayes']
    """
    check_probability("confidence_level", confidence_level)
    options: dict[str, Any] = {"baselines": baselines, "cv": cv, "random_state": random_state, "n_jobs": n_jobs}
    alarms = cross_validated_alarms(detector, X, y, event_of_interest=event_of_interest, **options)
    return summarise_alarms(alarms, confidence_level)


def cross_validated_alarms(
    detector: Any,
    X: Any,
    y: Any,
    *,
    event_of_interest: int = 1,
    baselines: Mapping[str, Any] | None = None,
    cv: Any = 5,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Return the patients behind `surveillance_table`, whose parameters it shares.

    Returns
    -------
    DataFrame
        A row for each patient: ``event`` (1 or 0) and ``duration``, and then each method's time of first alarm.
    """
    X = as_pandas(X)
    series, labels = before_event(X, y, event_of_interest=event_of_interest)
    ids = index_of(X)
    if ids is not None and ids.has_duplicates and ids.nlevels == series.index.nlevels:
        raise ValueError(f"X lists patient {show_some(ids[ids.duplicated()])} more than once.")
    if not 2 <= labels.sum() <= len(labels) - 2:
        raise ValueError(
            f"A surveillance table needs at least two patients with event {event_of_interest} and two without, but "
            f"{labels.sum():,} of {len(labels):,} have it."
        )
    everyone = series.index if ids is None else ids.droplevel(list(range(series.index.nlevels, ids.nlevels))).unique()
    kept = series.index.to_numpy() if ids is None else everyone.get_indexer(series.index)
    others = _simple_rules(detector, series.array.draws.markers) if baselines is None else baselines
    if clashes := {"event", "duration", "detector"} & set(others):
        raise ValueError(f"baselines cannot be named {show_some(sorted(clashes))}.")
    methods = {"detector": detector, **others}
    inputs = [_input_of(method, X, kept, series) for method in methods.values()]

    splitter = EventStratifiedKFold(cv, random_state=random_state) if isinstance(cv, int) else cv
    folds = list(splitter.split(series, labels) if hasattr(splitter, "split") else splitter)
    tested = np.concatenate([test for _, test in folds])
    if not np.array_equal(np.sort(tested), np.arange(len(labels))):
        raise ValueError(f"cv must hold out each of the {len(labels):,} patients that before_event keeps exactly once.")
    jobs = (delayed(_alarm_times)(list(methods.values()), inputs, labels.to_numpy(), *fold) for fold in folds)
    times = np.vstack(Parallel(n_jobs=n_jobs)(jobs))[np.argsort(tested)]
    table = pd.DataFrame({"event": labels.to_numpy(), "duration": read_outcome(y)[1][kept]}, index=labels.index)
    table[list(methods)] = times
    table.attrs["left_out"] = labels.attrs["left_out"]
    return table


def summarise_alarms(alarms: pd.DataFrame, confidence_level: float = 0.95) -> pd.DataFrame:
    """Turn `cross_validated_alarms` into `surveillance_table`."""
    case, rows = alarms["event"].to_numpy() == 1, {}
    for method, times in alarms.drop(columns=["event", "duration"]).items():
        alarmed = times.notna().to_numpy()
        row = {
            "events": case.sum(),
            "found": alarmed[case].sum(),
            "event_free": (~case).sum(),
            "false_alarms": alarmed[~case].sum(),
        }
        shares = {
            "sensitivity": alarmed[case],
            "specificity": ~alarmed[~case],
            "ppv": case[alarmed],
            "npv": ~case[~alarmed],
        }
        for name, successes in shares.items():
            row |= dict(zip((name, f"{name}_lower", f"{name}_upper"), _share(successes, confidence_level), strict=True))
        quartiles = (alarms["duration"] - times)[case].quantile([0.5, 0.25, 0.75])
        rows[method] = row | dict(zip(("lead_time", "lead_time_q1", "lead_time_q3"), quartiles, strict=True))
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("method")
    table.attrs = dict(alarms.attrs)
    return table


def _share(successes: Bools, confidence_level: float) -> tuple[float, ...]:
    if not len(successes):
        return np.nan, np.nan, np.nan
    return successes.mean(), *binomtest(int(successes.sum()), len(successes)).proportion_ci(confidence_level, "wilson")


def _simple_rules(detector: Any, markers: tuple[str, ...]) -> dict[str, Any]:
    alpha, rules = own_setting(detector, "alpha", None, 0.05), dict[str, Any]()
    for marker in markers:
        which = f" ({marker})" if len(markers) > 1 else ""
        rules[f"any positive draw{which}"] = AnyPositiveRule(marker=marker)
        rules[f"level threshold{which}"] = ThresholdRule(alpha=alpha, marker=marker)
        rules[f"empirical Bayes{which}"] = EmpiricalBayesRule(alpha=alpha, marker=marker)
    return rules


def _input_of(method: Any, X: Any, kept: Ints, series: pd.Series) -> Any:
    """A pipeline may pick its column from a frame, so it gets the frame, with the cut series in place of the whole."""
    if isinstance(getattr(method, "estimator", method), Pipeline) and series.name in getattr(X, "columns", ()):
        frame = X.iloc[kept].copy()
        frame[series.name] = series.array
        return frame
    return series


def _alarm_times(methods: list[Any], inputs: list[Any], labels: Ints, train: Ints, test: Ints) -> Floats:
    times = []
    for method, X in zip(methods, inputs, strict=True):
        if not hasattr(final_step(method)[0], "monitor"):
            raise TypeError(f"{method!r} has no monitor method, so it cannot raise alarms.")
        # The labels are 0 and 1 here, whatever the user's own are.
        default_labels = {name: None for name in method.get_params() if name.endswith("pos_label")}
        fitted = clone(method).set_params(**default_labels).fit(X.iloc[train], labels[train])
        last_step, series = final_step(fitted, X.iloc[test])
        times.append(last_step.monitor(series)["alarm_time"].to_numpy(float))
    return np.column_stack(times)
