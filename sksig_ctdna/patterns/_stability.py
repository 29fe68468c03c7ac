"""How often a fitted rule comes back when the patients are resampled."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import check_is_fitted

from .._core.parameters import check_integer, check_number, make_rng
from .._core.types import Array, Bools, Floats, Ints, Seed
from ..cohort import read_outcome_of, to_outcome
from ._features import as_table
from ._grouper import PatternRiskGrouper


def rule_stability(
    grouper: PatternRiskGrouper,
    X: Any,
    y: Any,
    *,
    n_resamples: int = 50,
    min_overlap: float = 0.7,
    random_state: Seed = None,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Refit on bootstrap samples, and see how often each rule is found again.

    Repeated patients make a bootstrap sample look more significant than it is, so this measures whether the wording
    of a rule is stable, and is no second test of it.

    Parameters
    ----------
    grouper : PatternRiskGrouper
        Fitted on X and y.
    X : DataFrame or 2-D array
    y : outcome
    n_resamples : int
    min_overlap : float
        A rule is found again if one of the same direction selects nearly the same patients of X: the patients in
        both, over those in either, must reach this.
    random_state : int, RandomState, Generator or None
    n_jobs : int, optional

    Returns
    -------
    DataFrame
        Per rule: its ``stability``, the share of resamples that found it again, and its ``mean_overlap``.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.make_competing_risks(random_state=0)
    >>> grouper = sg.PatternRiskGrouper(max_conditions=1, random_state=0).fit(X, y)
    >>> sg.patterns.rule_stability(grouper, X, y, n_resamples=5).columns.tolist()
    ['rule', 'points', 'stability', 'mean_overlap']
    """
    check_is_fitted(grouper)
    check_integer("n_resamples", n_resamples, 1)
    check_number("min_overlap", min_overlap, 0, 1, ends="(]")
    outcome, rng = to_outcome(*read_outcome_of(X, y)), make_rng(random_state)
    rules = _signed_members(grouper, X)
    table = as_table(X) if isinstance(X, pd.DataFrame | pd.Series) else np.asarray(X)
    tasks = (
        delayed(_best_overlaps)(grouper, table, outcome, rules, seed) for seed in rng.integers(2**31, size=n_resamples)
    )
    overlaps = np.array(Parallel(n_jobs)(tasks))
    stability = {"stability": (overlaps >= min_overlap).mean(axis=0), "mean_overlap": overlaps.mean(axis=0)}
    return grouper.descriptions_[["rule", "points"]].assign(**stability)


def _signed_members(grouper: PatternRiskGrouper, X: Any) -> tuple[Bools, Ints]:
    return grouper.explain(X).iloc[:, :-2].to_numpy(bool).T, np.sign(grouper.descriptions_["points"].to_numpy())


def _best_overlaps(grouper: PatternRiskGrouper, X: Any, y: Array, rules: tuple[Bools, Ints], seed: int) -> Floats:
    rows = np.random.default_rng(seed).integers(len(y), size=len(y))
    refitted = clone(grouper).set_params(random_state=seed, progress=False).fit(X.take(rows, axis=0), y[rows])
    (members, signs), (found, found_signs) = rules, _signed_members(refitted, X)
    both, either = ((join(members[:, None], found)).sum(axis=2) for join in (np.logical_and, np.logical_or))
    overlaps: Floats = np.where(signs[:, None] == found_signs, both / np.maximum(either, 1), 0).max(axis=1, initial=0)
    return overlaps
