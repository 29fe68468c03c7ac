"""Folds that share out each kind of event evenly."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.model_selection import BaseCrossValidator

from .._core.parameters import check_integer, make_rng
from .._core.types import Ints, Seed
from ..cohort import read_outcome_of


class EventStratifiedKFold(BaseCrossValidator):
    """Shuffled, optionally repeated, folds with like shares of each event code.

    scikit-learn's ``StratifiedKFold`` would take each (event, time) pair for a class of its own. A cause may have
    fewer patients than there are folds.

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

    def __init__(self, n_splits: int = 5, *, n_repeats: int = 1, random_state: Seed = None) -> None:
        self.n_splits = check_integer("n_splits", n_splits, 2)
        self.n_repeats = check_integer("n_repeats", n_repeats, 1)
        self.random_state = random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Return the number of folds, repeats included."""
        return self.n_splits * self.n_repeats

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Ints, Ints]]:
        """Yield the positions of the training and the test patients. y is an outcome."""
        if groups is not None:
            raise ValueError(
                "EventStratifiedKFold does not keep groups together. Use StratifiedGroupKFold on y['event']."
            )
        event, _ = read_outcome_of(X, y)
        check_integer("n_splits", self.n_splits, 2, len(event))
        rng, fold = make_rng(self.random_state), np.empty(len(event), np.int64)
        for _repeat in range(self.n_repeats):
            shuffled = rng.permutation(len(event))
            fold[shuffled[np.argsort(event[shuffled], kind="stable")]] = np.arange(len(event)) % self.n_splits
            for held_out in range(self.n_splits):
                yield np.flatnonzero(fold != held_out), np.flatnonzero(fold == held_out)
