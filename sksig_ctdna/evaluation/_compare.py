"""A fair comparison of estimators on shared folds."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.base import clone
from sklearn.metrics import get_scorer, roc_auc_score
from sklearn.model_selection import RepeatedStratifiedKFold, check_cv
from sklearn.utils.parallel import Parallel, delayed

from .._core.parameters import check_integer, check_probability, make_rng
from .._core.types import Floats, Ints, Seed
from ..cohort import (
    as_trajectories,
    check_same_length,
    check_same_patients,
    index_of,
    is_outcome,
    read_labels,
    show_some,
)
from ._splitter import EventStratifiedKFold
from .metrics import (
    Scorer,
    brier_scorer,
    concordance_scorer,
    final_step,
    malignancy_score,
    own_setting,
    sensitivity_scorer,
)


@dataclass(frozen=True, eq=False)
class Comparison:
    """The result of `compare`.

    Attributes
    ----------
    summary : DataFrame
        A row per metric and estimator: the mean ``score`` with ``lower`` and ``upper`` limits; the ``difference``
        from the reference with its limits and two-sided ``pvalue``, not adjusted for the number of rows; the
        ``folds`` in which the metric existed; and the mean ``fit_seconds``.
    scores : DataFrame
        A row per metric, estimator and fold.
    reference : str
    confidence_level : float
    """

    summary: pd.DataFrame
    scores: pd.DataFrame
    reference: str
    confidence_level: float

    def __repr__(self) -> str:
        blocks = []
        for metric, rows in self.summary.set_index("estimator").rename_axis(None).groupby("metric", sort=False):
            columns = {
                "score": rows[["score", "lower", "upper"]].apply(format_interval, axis=1),
                "difference": rows[["difference", "difference_lower", "difference_upper"]].apply(
                    format_interval, axis=1
                ),
                "p": rows["pvalue"].map("{:.2g}".format, na_action="ignore"),
                "fit (s)": rows["fit_seconds"].map("{:.3f}".format),
            }
            blocks.append(f"{metric}, against {self.reference!r}\n{pd.DataFrame(columns).to_string(na_rep='')}")
        return "\n\n".join(blocks)


def format_interval(estimate_and_limits: Any) -> str:
    """Write an estimate with its limits, or nothing if there is none."""
    return "" if np.isnan(list(estimate_and_limits)).all() else "{:.3f} ({:.3f} to {:.3f})".format(*estimate_and_limits)


def compare(
    estimators: Mapping[str, Any],
    X: Any,
    y: Any,
    *,
    scoring: Any = None,
    reference: str | None = None,
    cv: Any = 5,
    n_repeats: int = 3,
    groups: Any = None,
    confidence_level: float = 0.95,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> Comparison:
    """Cross-validate estimators on the same folds, and test their differences.

    Training sets overlap, so fold scores are correlated. Intervals and p-values allow for that by Nadeau and Bengio's
    correction. A search such as ``GridSearchCV`` is an estimator like any other, and is nested in the folds.

    Parameters
    ----------
    estimators : dict of estimators, by name
    X : what the estimators take, with a row per patient
    y : two labels, or an outcome
    scoring : scorer, name of one, or a list or dict of them, optional
        For labels, the default is AUC, sensitivity at 95% specificity, and the sensitivity and specificity of each
        estimator's own calls. For an outcome, it is weighted concordance and minus the integrated Brier score.
    reference : str, optional
        The name that differences are taken from; by default the first.
    cv : int, splitter, or list of (train, test) positions
        A number gives that many folds, stratified on the label or the event.
    n_repeats : int
        Of those folds, when `cv` is a number.
    groups : array-like, optional
        For a splitter such as ``GroupKFold``.
    confidence_level : float
    random_state : int, RandomState, Generator or None
        For the folds.
    n_jobs : int, optional

    Returns
    -------
    Comparison

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.make_ctdna(300, random_state=0)
    >>> estimators = {"last value": sg.evaluation.ThresholdRule(), "detector": sg.SkellamNullDetector()}
    >>> summary = sg.evaluation.compare(estimators, X, y, scoring="roc_auc").summary
    >>> summary["difference"].iloc[1].item() > 0
    True
    """
    if not isinstance(estimators, Mapping) or not estimators:
        raise TypeError("estimators must be a dict from names to estimators, with at least one entry.")
    reference = next(iter(estimators)) if reference is None else reference
    if reference not in estimators:
        raise ValueError(f"reference={reference!r} is not one of the estimators, {show_some(list(estimators), 20)}.")
    check_probability("confidence_level", confidence_level)
    is_panel = getattr(index_of(X), "nlevels", 1) == 2 and len(X) != len(y)
    X = as_trajectories(X) if is_panel or isinstance(X, list) else X
    check_same_length(len(X), len(y))
    check_same_patients(index_of(X), y)
    scorers = _scorers(scoring, estimators, is_outcome(y))
    if groups is not None and isinstance(cv, Integral):
        raise ValueError("groups needs a splitter that uses them, such as cv=GroupKFold().")
    check_same_patients(index_of(X), groups, "X", "groups")
    folds = list(_splitter(cv, n_repeats, is_outcome(y), random_state).split(X, y, groups))
    if len(folds) < 2:
        raise ValueError("cv must give two folds or more, or there is no spread to build intervals from.")

    jobs = [(name, fold) for name in estimators for fold in range(len(folds))]
    y = y if hasattr(y, "take") else np.asarray(y)
    results = Parallel(n_jobs)(delayed(_run_fold)(estimators[name], X, y, *folds[fold], scorers) for name, fold in jobs)
    rows = [
        (metric, name, fold, scores[metric], seconds)
        for metric in scorers
        for (name, fold), (scores, seconds) in zip(jobs, results, strict=True)
    ]
    scores = pd.DataFrame(rows, columns=["metric", "estimator", "fold", "score", "fit_seconds"])
    overlap = float(np.mean([len(test) / len(train) for train, test in folds]))
    return Comparison(_summarise(scores, reference, overlap, confidence_level), scores, reference, confidence_level)


def _splitter(cv: Any, n_repeats: int, for_outcome: bool, random_state: Seed) -> Any:
    if hasattr(cv, "split") or isinstance(cv, Iterable):
        return check_cv(cv)
    splitter = EventStratifiedKFold if for_outcome else RepeatedStratifiedKFold
    seed = int(make_rng(random_state).integers(2**31))
    return splitter(
        n_splits=check_integer("cv", cv, 2), n_repeats=check_integer("n_repeats", n_repeats, 1), random_state=seed
    )


def _scorers(scoring: Any, estimators: Mapping[str, Any], for_outcome: bool) -> dict[str, Scorer]:
    setting = "event_of_interest" if for_outcome else "pos_label"
    values = list({own_setting(estimator, setting, None) for estimator in estimators.values()} - {None})
    if len(values) > 1:
        raise ValueError(f"The estimators disagree on {setting}: {show_some(values)}.")
    shared: Any = values[0] if values else None
    if scoring is None and for_outcome:
        scoring = {"concordance": concordance_scorer(event_of_interest=shared)}
        if all(hasattr(final_step(estimator)[0], "predict_cumulative_incidence") for estimator in estimators.values()):
            scoring["negative Brier score"] = brier_scorer(event_of_interest=shared)
    elif scoring is None:
        scoring = {
            "AUC": partial(_auc, pos_label=shared),
            "sensitivity at 95% specificity": sensitivity_scorer(pos_label=shared),
            "sensitivity of calls": partial(_share_right, of_malignant=True, pos_label=shared),
            "specificity of calls": partial(_share_right, of_malignant=False, pos_label=shared),
        }
    elif not isinstance(scoring, Mapping):
        listed = scoring if isinstance(scoring, list | tuple) else [scoring]
        scoring = {s if isinstance(s, str) else f"score {place}": s for place, s in enumerate(listed, 1)}
    return {name: get_scorer(scorer) for name, scorer in scoring.items()}


def _auc(estimator: Any, X: Any, y: Any, *, pos_label: Any) -> float:
    return float(roc_auc_score(*malignancy_score(estimator, X, y, pos_label)))


def _share_right(estimator: Any, X: Any, y: Any, *, of_malignant: bool, pos_label: Any) -> float:
    right = (np.asarray(estimator.predict(X)) == np.ravel(y))[read_labels(y, pos_label)[1] == of_malignant]
    return float(right.mean()) if len(right) else np.nan


def _run_fold(
    estimator: Any, X: Any, y: Any, train: Ints, test: Ints, scorers: Mapping[str, Scorer]
) -> tuple[dict[str, float], float]:
    start = time.perf_counter()
    fitted = clone(estimator).fit(X.take(train, axis=0), y.take(train, axis=0))
    seconds, held_out = time.perf_counter() - start, (X.take(test, axis=0), y.take(test, axis=0))
    return {name: scorer(fitted, *held_out) for name, scorer in scorers.items()}, seconds


def _summarise(scores: pd.DataFrame, reference: str, overlap: float, confidence_level: float) -> pd.DataFrame:
    parts, rows = dict(iter(scores.groupby(["metric", "estimator"], sort=False))), []
    for (metric, name), part in parts.items():
        values = part["score"].to_numpy()
        differences = values - parts[metric, reference]["score"].to_numpy()
        level = _corrected_mean(values, overlap, confidence_level)[:3]
        paired = _corrected_mean(differences, overlap, confidence_level) if name != reference else [np.nan] * 4
        rows.append((metric, name, *level, *paired, np.sum(~np.isnan(values)), part["fit_seconds"].mean()))
    limits = ["difference", "difference_lower", "difference_upper", "pvalue"]
    return pd.DataFrame(
        rows, columns=["metric", "estimator", "score", "lower", "upper", *limits, "folds", "fit_seconds"]
    )


def _corrected_mean(values: Floats, overlap: float, confidence_level: float) -> list[float]:
    """Return the mean, its limits, and the p-value of its being zero. `overlap` is test size over training size."""
    values = values[~np.isnan(values)]
    if len(values) < 2:
        return [float(values.mean()) if len(values) else np.nan, np.nan, np.nan, np.nan]
    mean, error = float(values.mean()), np.sqrt(values.var(ddof=1) * (1 / len(values) + overlap))
    margin = error * stats.t.ppf(0.5 + confidence_level / 2, len(values) - 1)
    pvalue = 2 * stats.t.sf(abs(mean) / error, len(values) - 1) if error > 1e-15 else 1.0 if mean == 0 else np.nan
    return [mean, mean - margin, mean + margin, pvalue]
