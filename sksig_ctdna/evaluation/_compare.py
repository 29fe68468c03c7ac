"""A fair comparison of estimators on shared folds."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from .._core.parameters import check_flags, check_probability
from .._core.types import Floats, Ints, Seed
from .._core.wrappers import steps_of
from ..cohort import SeriesEstimator, is_outcome, read_outcome
from ._cohort import read_cohort
from ._comparison import SCORES_COLUMNS, SUMMARY_COLUMNS, Comparison, Estimate, read_reference
from ._folds import Fold, in_folds, is_prefit, make_folds
from ._intervals import jackknife_blocks
from ._matching import match_follow_up as matched
from ._series_in_tables import has_trajectories
from .metrics import Scorer, bounds_of, choose_scorers

# Each block of the jackknife costs a prediction for the whole cohort. Few, large blocks also suit scores that move in
# steps, such as the sensitivity at a specificity.
_N_BLOCKS = 20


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
    match_follow_up: bool = True,
    confidence_level: float = 0.95,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> Comparison:
    """Cross-validate estimators on the same folds, and test their differences.

    Training sets overlap, so fold scores are correlated. Intervals and p-values allow for that by Nadeau and Bengio's
    correction. A search such as ``GridSearchCV`` is an estimator like any other, and is nested in the folds.

    Fitted or loaded estimators are compared on one cohort with ``cv="prefit"``. The intervals then come from a
    jackknife over patients, which leaves the same patients out for every estimator.

    Parameters
    ----------
    estimators : dict of estimators, by name
    X : what the estimators take, with a row per patient
    y : two labels, or an outcome
    scoring : scorer, name of one, or a list or dict of them, optional
        For labels, the default is AUC, sensitivity at 95% specificity, and the sensitivity and specificity of each
        estimator's own calls. For an outcome, it is weighted concordance and minus the integrated Brier score.
        For models of the risk after each draw, it is the time-dependent AUC and minus the Brier score, over all draws.
        Names such as "recall" and "precision" score the malignant class.
    reference : str, optional
        The name that differences are taken from; by default the first.
    cv : int, splitter, list of (train, test) positions, or "prefit"
        A number gives that many folds, stratified on the label or the event.
    n_repeats : int
        Of those folds, when `cv` is a number.
    groups : array-like, optional
        Rows of one group, such as a site, stay in one fold. Rows with one id in the index of X always do. With
        "prefit", the jackknife leaves them out together.
    match_follow_up : bool
        If X holds series and y labels, first cut the series with `match_follow_up`. Otherwise series that stop at the
        event give their label away by their length.
    confidence_level : float
    random_state : int, RandomState, Generator or None
        For the folds, or the blocks of the jackknife.
    n_jobs : int, optional

    Returns
    -------
    Comparison

    References
    ----------
    Nadeau and Bengio (2003). Inference for the generalization error. Machine Learning 52.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.make_ctdna(300, random_state=0)
    >>> estimators = {"last value": sg.evaluation.ThresholdRule(), "detector": sg.SkellamNullDetector()}
    >>> summary = sg.evaluation.compare(estimators, X, y, scoring="roc_auc").summary
    >>> summary["difference"].iloc[1].item() > 0
    True
    """
    reference = read_reference(estimators, reference, "estimators")
    check_probability("confidence_level", confidence_level)
    check_flags(match_follow_up=match_follow_up)
    X, y, groups = read_cohort(list(estimators.values()), X, y, groups)
    scorers = choose_scorers(scoring, list(estimators.values()), y)
    if match_follow_up and _classifies_series(list(estimators.values()), X, y):
        X = matched(X, y)
    folds = make_folds(X, y, cv, n_repeats, groups, random_state)
    n_folds = len(folds)

    estimate: Callable[[Floats], Estimate]
    if is_prefit(cv):
        block = jackknife_blocks(X, _N_BLOCKS, random_state, groups)
        folds += [Fold(None, np.flatnonzero(block != left_out)) for left_out in np.unique(block)]
        estimate = Estimate.from_jackknife
    elif n_folds < 2:
        raise ValueError("cv must give two folds or more, or there is no spread to build intervals from.")
    else:
        overlap = np.mean([len(test) / (len(X) if train is None else len(train)) for train, test in folds])
        estimate = partial(Estimate.from_folds, overlap=float(overlap))

    measure = partial(_score, scorers, X, y)
    results = {name: in_folds(estimator, X, y, folds, measure, n_jobs) for name, estimator in estimators.items()}
    summary, by_fold, n_rarer = [], [], _rarest_count(y)
    for metric, scorer in scorers.items():
        bounds = bounds_of(scorer)
        scores = {name: np.array([fold.result[metric] for fold in result]) for name, result in results.items()}
        for name, own in scores.items():
            seconds = [fold.fit_seconds for fold in results[name][:n_folds]]
            level = estimate(own).as_score(bounds, confidence_level, n_rarer)
            paired = estimate(own - scores[reference]).as_difference(bounds, confidence_level)
            paired = [np.nan] * len(paired) if name == reference else paired
            summary.append((metric, name, *level, *paired, np.sum(~np.isnan(own[:n_folds])), np.mean(seconds)))
            by_fold += [(metric, name, fold, own[fold], seconds[fold]) for fold in range(n_folds)]
    tables = pd.DataFrame(summary, columns=SUMMARY_COLUMNS), pd.DataFrame(by_fold, columns=SCORES_COLUMNS)
    return Comparison(*tables, reference, confidence_level)


def _classifies_series(estimators: Sequence[Any], X: Any, y: Any) -> bool:
    """Whether X holds series and y two labels. A plain array is series only to an estimator that reads it so."""
    if is_outcome(y) or len(pd.unique(np.ravel(y))) != 2:
        return False
    steps = [step for estimator in estimators for step in steps_of(estimator)]
    return has_trajectories(X) or any(isinstance(step, SeriesEstimator) for step in steps)


def _score(scorers: Mapping[str, Scorer], X: Any, y: Any, estimator: Any, test: Ints) -> dict[str, float]:
    X, y = X.take(test, axis=0), y.take(test, axis=0)
    return {name: float(scorer(estimator, X, y)) for name, scorer in scorers.items()}


def _rarest_count(y: Any) -> int:
    """Count the patients with the rarer label or status. A score of 0 or 1 in every fold rests on this many."""
    labels = read_outcome(y)[0] > 0 if is_outcome(y) else np.ravel(y)
    return int(pd.Series(labels).value_counts().min())
