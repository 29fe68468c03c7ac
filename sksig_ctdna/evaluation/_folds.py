"""The one cross-validation loop, and the patients and folds that it works on."""

import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import RepeatedStratifiedKFold, check_cv
from sklearn.utils.parallel import Parallel, delayed

from .._core.parameters import check_integer, make_rng
from .._core.types import Ints, Seed
from ..cohort import (
    as_pandas,
    as_trajectories,
    check_same_length,
    check_same_patients,
    index_of,
    is_outcome,
    show_some,
)
from ._splitter import EventStratifiedKFold, repeated_ids


class Fold(NamedTuple):
    """The positions of the patients on each side. With none to train on, the estimator is used as it is."""

    train: Ints | None
    test: Ints


class HeldOut(NamedTuple):
    """What was measured in one fold."""

    result: Any
    fit_seconds: float


def read_patients(X: Any, y: Any) -> tuple[Any, Any]:
    """Return X and y with a row for each patient, and a `take` method."""
    X, y = as_pandas(X), as_pandas(y)
    is_panel = getattr(index_of(X), "nlevels", 1) == 2 and len(X) != len(y)
    X = as_trajectories(X) if is_panel or isinstance(X, list) else X
    check_same_length(len(X), len(y))
    check_same_patients(index_of(X), y)
    return X, y if hasattr(y, "take") else np.asarray(y)


def is_prefit(cv: Any) -> bool:
    """Whether `cv` says that the estimators are fitted already."""
    if isinstance(cv, str) and cv != "prefit":
        raise ValueError(f"cv must be a number of folds, a splitter, a list of folds, or 'prefit'; got {cv!r}.")
    return isinstance(cv, str)


def make_folds(X: Any, y: Any, cv: Any, n_repeats: int, groups: Any, random_state: Seed) -> list[Fold]:
    """Return the folds, one repeat after another. No patient is on both sides of a fold."""
    patients, groups, rows = repeated_ids(X), as_pandas(groups), np.arange(len(X))
    check_same_patients(index_of(X), groups, "X", "groups")
    n_repeats = check_integer("n_repeats", n_repeats, 1)
    if is_prefit(cv):
        return [Fold(None, rows)]
    if hasattr(cv, "split") or isinstance(cv, Iterable):
        splitter = check_cv(cv)
    else:
        is_plain = not is_outcome(y) and patients is None and groups is None
        splitter = (RepeatedStratifiedKFold if is_plain else EventStratifiedKFold)(
            n_splits=check_integer("cv", cv, 2),
            n_repeats=n_repeats,
            random_state=int(make_rng(random_state).integers(2**31)),
        )
    folds = [Fold(rows[train], rows[test]) for train, test in splitter.split(X, y, groups)]
    for train, test in folds if patients is not None else ():
        if len(shared := X.index[test].intersection(X.index[train])):
            raise ValueError(
                f"cv puts patient {show_some(shared)} in both the training and the test rows. Give cv a number or an "
                "EventStratifiedKFold, which keep an id together. If these are different patients, reset the index."
            )
    return folds


def in_folds(
    estimator: Any, X: Any, y: Any, folds: Sequence[Fold], measure: Callable[[Any, Ints], Any], n_jobs: int | None
) -> list[HeldOut]:
    """Fit a copy of the estimator in each fold, and call `measure` with it and the positions of the test patients."""
    return list(Parallel(n_jobs)(delayed(_held_out)(estimator, X, y, fold, measure) for fold in folds))


def _held_out(estimator: Any, X: Any, y: Any, fold: Fold, measure: Callable[[Any, Ints], Any]) -> HeldOut:
    start = time.perf_counter()
    if fold.train is not None:
        estimator = clone(estimator).fit(X.take(fold.train, axis=0), y.take(fold.train, axis=0))
    seconds = time.perf_counter() - start
    return HeldOut(measure(estimator, fold.test), seconds)
