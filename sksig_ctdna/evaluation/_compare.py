"""A fair comparison of estimators on shared folds."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.model_selection import cross_validate

from .._core.parameters import check_probability
from .._core.types import Floats, Seed
from ..cohort import show_some
from ._folds import make_folds, read_patients
from ._intervals import format_interval
from .metrics import Scorer, choose_scorers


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
        For models of the risk after each draw, it is the time-dependent AUC and minus the Brier score, over all draws.
        Names such as "recall" and "precision" score the malignant class.
    reference : str, optional
        The name that differences are taken from; by default the first.
    cv : int, splitter, or list of (train, test) positions
        A number gives that many folds, stratified on the label or the event.
    n_repeats : int
        Of those folds, when `cv` is a number.
    groups : array-like, optional
        Rows of one group, such as a site, stay in one fold. Rows with one id in the index of X always do.
    confidence_level : float
    random_state : int, RandomState, Generator or None
        For the folds.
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
    if not isinstance(estimators, Mapping) or not estimators:
        raise TypeError("estimators must be a dict from names to estimators, with at least one entry.")
    reference = next(iter(estimators)) if reference is None else reference
    if reference not in estimators:
        raise ValueError(f"reference={reference!r} is not one of the estimators, {show_some(list(estimators), 20)}.")
    check_probability("confidence_level", confidence_level)
    X, y = read_patients(X, y)
    scorers = choose_scorers(scoring, list(estimators.values()), y)
    folds = make_folds(X, y, cv, n_repeats, groups, random_state)
    if len(folds) < 2:
        raise ValueError("cv must give two folds or more, or there is no spread to build intervals from.")

    scoring = partial(_score_apart, scorers)
    results = {
        name: cross_validate(estimator, X, y, scoring=scoring, cv=folds, n_jobs=n_jobs, error_score="raise")
        for name, estimator in estimators.items()
    }
    rows = [
        (metric, name, fold, result[f"test_{metric}"][fold], result["fit_time"][fold])
        for metric in scorers
        for name, result in results.items()
        for fold in range(len(folds))
    ]
    scores = pd.DataFrame(rows, columns=["metric", "estimator", "fold", "score", "fit_seconds"])
    overlap = float(np.mean([len(test) / len(train) for train, test in folds]))
    return Comparison(_summarise(scores, reference, overlap, confidence_level), scores, reference, confidence_level)


def _score_apart(scorers: Mapping[str, Scorer], estimator: Any, X: Any, y: Any) -> dict[str, float]:
    """Given a dict, `cross_validate` shares one response among scorers even if their positive labels differ."""
    return {name: scorer(estimator, X, y) for name, scorer in scorers.items()}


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
