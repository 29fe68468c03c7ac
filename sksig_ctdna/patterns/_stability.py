"""How often a fitted card comes back when the patients are resampled."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import check_is_fitted

from .._core.parameters import check_integer, check_number, make_rng
from .._core.types import Array, Floats, Seed
from ..cohort import as_pandas, pack_outcome, read_outcome_of
from ._grouper import PatternRiskGrouper
from .scorecard import ScoringSet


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
        Per row of `descriptions_`: its ``stability``, the share of resamples that found it again; its
        ``mean_overlap``; and the share of cards on which its variables were ``selected`` at all, in any bands.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.make_competing_risks(random_state=0)
    >>> grouper = sg.PatternRiskGrouper(max_conditions=1, random_state=0).fit(X, y)
    >>> sg.patterns.rule_stability(grouper, X, y, n_resamples=5).columns.tolist()
    ['rule', 'points', 'stability', 'mean_overlap', 'selected']
    """
    check_is_fitted(grouper)
    check_integer("n_resamples", n_resamples, 1)
    check_number("min_overlap", min_overlap, 0, 1, ends="(]")
    X, rng = as_pandas(X), make_rng(random_state)
    outcome, table = pack_outcome(*read_outcome_of(X, y)), grouper._table(X)
    rules = _rules_of(grouper, table)
    seeds = rng.integers(2**31, size=n_resamples)
    tasks = (delayed(_found_again)(grouper, table, outcome, rules, seed) for seed in seeds)
    overlaps, selected = np.array(Parallel(n_jobs)(tasks)).transpose(1, 0, 2)
    return grouper.descriptions_[["rule", "points"]].assign(
        stability=(overlaps >= min_overlap).mean(axis=0),
        mean_overlap=overlaps.mean(axis=0),
        selected=selected.mean(axis=0),
    )


def _rules_of(grouper: PatternRiskGrouper, table: pd.DataFrame) -> list[ScoringSet]:
    return list(grouper.result_.card.scoring_sets(grouper._values(table, warn_of_missing=False)))


def _found_again(grouper: PatternRiskGrouper, X: pd.DataFrame, y: Array, rules: list[ScoringSet], seed: int) -> Floats:
    """Return each rule's best overlap with a rule of one resample, and whether that card uses its features."""
    rows = np.random.default_rng(seed).integers(len(y), size=len(y))
    card = clone(grouper).set_params(random_state=seed, progress=False).fit(X.take(rows), y[rows]).result_.card
    values = card.read(X)
    found = list(card.scoring_sets(values))

    def overlap(rule: ScoringSet, other: ScoringSet) -> float:
        both, either = int(np.sum(rule.members & other.members)), int(np.sum(rule.members | other.members))
        return both / max(either, 1) if rule.points * other.points > 0 else 0.0

    overlaps = [max((overlap(rule, other) for other in found), default=0.0) for rule in rules]
    return np.array([overlaps, [rule.uses <= set(card.uses) for rule in rules]], np.float64)
