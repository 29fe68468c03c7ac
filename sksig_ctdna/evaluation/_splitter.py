"""Folds that share out each kind of event evenly."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.model_selection import BaseCrossValidator, StratifiedGroupKFold

from .._core.parameters import check_integer, make_rng
from .._core.types import Ints, Seed
from ..cohort import as_pandas, check_same_length, check_same_patients, index_of, is_outcome, read_outcome_of


class EventStratifiedKFold(BaseCrossValidator):
    """Shuffled, optionally repeated, folds with like shares of each event code.

    scikit-learn's ``StratifiedKFold`` would take each (event, time) pair for a class of its own. A cause may have
    fewer patients than there are folds. y may also hold labels.

    Rows of one group stay together. Without `groups`, so do rows of X with the same id in its index.

    Parameters
    ----------
    n_splits : int
    n_repeats : int
    random_state : int, RandomState, Generator or None

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> y = sg.to_outcome([0, 0, 1, 1, 2, 2], [1, 2, 3, 4, 5, 6])
    >>> folds = sg.evaluation.EventStratifiedKFold(2, random_state=0).split(y, y)
    >>> [y["event"][test].tolist() for _, test in folds]
    [[0, 1, 2], [0, 1, 2]]
    """

    __metadata_request__split: ClassVar = {"groups": True}

    def __init__(self, n_splits: int = 5, *, n_repeats: int = 1, random_state: Seed = None) -> None:
        self.n_splits = check_integer("n_splits", n_splits, 2)
        self.n_repeats = check_integer("n_repeats", n_repeats, 1)
        self.random_state = random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Return the number of folds, repeats included."""
        return self.n_splits * self.n_repeats

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Ints, Ints]]:
        """Yield the positions of the training and the test patients."""
        X, y = as_pandas(X), as_pandas(y)
        strata = read_outcome_of(X, y)[0] if is_outcome(y) else _codes(X, y, "y")
        members = repeated_ids(X) if groups is None else _codes(X, as_pandas(groups), "groups")
        check_integer("n_splits", self.n_splits, 2, len(strata) if members is None else members.max() + 1)
        rng = make_rng(self.random_state)
        for _repeat in range(self.n_repeats):
            fold = self._deal(strata, rng) if members is None else self._deal_groups(strata, members, rng)
            for held_out in range(self.n_splits):
                yield np.flatnonzero(fold != held_out), np.flatnonzero(fold == held_out)

    def _deal(self, strata: Ints, rng: np.random.Generator) -> Ints:
        shuffled, fold = rng.permutation(len(strata)), np.empty(len(strata), np.int64)
        fold[shuffled[np.argsort(strata[shuffled], kind="stable")]] = np.arange(len(strata)) % self.n_splits
        return fold

    def _deal_groups(self, strata: Ints, members: Ints, rng: np.random.Generator) -> Ints:
        counts, fold = np.bincount(strata), np.empty(len(strata), np.int64)
        strata = np.where(counts[strata] < self.n_splits, counts.argmax(), strata)  # too rare to share out
        # It breaks ties by the order of the groups, so renaming them at random shuffles the folds.
        renamed = rng.permutation(members.max() + 1)[members]
        for place, (_, test) in enumerate(StratifiedGroupKFold(self.n_splits).split(strata, strata, renamed)):
            fold[test] = place
        return fold


def repeated_ids(X: Any) -> Ints | None:
    """Return a code for each row's patient, if the index of X lists any more than once."""
    ids = index_of(X)
    return None if ids is None or ids.is_unique else ids.factorize(use_na_sentinel=False)[0]


def _codes(X: Any, column: Any, name: str) -> Ints:
    codes: Ints = pd.factorize(np.ravel(column), sort=True)[0]
    check_same_length(len(X), len(codes), "X", name)
    check_same_patients(index_of(X), column, "X", name)
    if (codes < 0).any():
        raise ValueError(f"{name} is missing in row {np.argmin(codes)}, and every patient needs a value.")
    return codes
