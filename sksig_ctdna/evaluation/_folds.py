"""The patients and the folds that `compare` and `validate` work on."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from sklearn.model_selection import RepeatedStratifiedKFold, check_cv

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


def read_patients(X: Any, y: Any) -> tuple[Any, Any]:
    """Return X and y with a row for each patient, and a `take` method."""
    X, y = as_pandas(X), as_pandas(y)
    is_panel = getattr(index_of(X), "nlevels", 1) == 2 and len(X) != len(y)
    X = as_trajectories(X) if is_panel or isinstance(X, list) else X
    check_same_length(len(X), len(y))
    check_same_patients(index_of(X), y)
    return X, y if hasattr(y, "take") else np.asarray(y)


def make_folds(X: Any, y: Any, cv: Any, n_repeats: int, groups: Any, random_state: Seed) -> list[tuple[Ints, Ints]]:
    """Return the positions of the training and the test rows of each fold. No patient is on both sides."""
    patients, groups = repeated_ids(X), as_pandas(groups)
    check_same_patients(index_of(X), groups, "X", "groups")
    if not isinstance(cv, str) and (hasattr(cv, "split") or isinstance(cv, Iterable)):
        splitter = check_cv(cv)
    else:
        is_plain = not is_outcome(y) and patients is None and groups is None
        splitter = (RepeatedStratifiedKFold if is_plain else EventStratifiedKFold)(
            n_splits=check_integer("cv", cv, 2),
            n_repeats=check_integer("n_repeats", n_repeats, 1),
            random_state=int(make_rng(random_state).integers(2**31)),
        )
    rows = np.arange(len(X))
    folds = [(rows[train], rows[test]) for train, test in splitter.split(X, y, groups)]
    for train, test in folds if patients is not None else ():
        if len(shared := X.index[test].intersection(X.index[train])):
            raise ValueError(
                f"cv puts patient {show_some(shared)} in both the training and the test rows. Give cv a number or an "
                "EventStratifiedKFold, which keep an id together. If these are different patients, reset the index."
            )
    return folds
