"""Reading the labels that put patients in groups or strata."""

from typing import Any

import numpy as np
import pandas as pd

from .._core.types import Ints
from ..cohort import (
    as_pandas,
    check_same_length,
    check_same_patients,
    decoded,
    index_of,
    owner_in,
    read_ids,
    refuse,
    show_some,
)
from ._undefined import UndefinedTestError

MAX_GROUPS = 50


def read_groups(name: str, column: Any, y: Any, *, allow_missing: bool = False) -> tuple[Ints, Any]:
    """Return each patient's code, and the labels that the codes stand for: in their categories' order, or sorted.

    A missing label is refused, or else has the code -1.
    """
    if np.ndim(column := as_pandas(column)) != 1:
        raise ValueError(f"{name} must be one column, with a value for each patient.")
    check_same_length(len(y), len(column), "y", name)
    check_same_patients(index_of(y), column, "y", name)
    cells = column if isinstance(column, np.ndarray | pd.Series) else pd.Series(column)
    if isinstance(cells.dtype, np.dtypes.BoolDType) and 0 < np.count_nonzero(cells) < len(cells):
        return np.asarray(cells).view(np.uint8), np.array([False, True])
    codes, labels = pd.factorize(cells, sort=True)
    if any(map(_needs_tidying, np.asarray(labels))):
        codes, labels = read_ids(decoded(pd.Series(cells)))
    if codes.min() < 0 and not allow_missing:
        refuse(codes < 0, cells, name, owner_in(index_of(column)), "drop the patient, or give them a label.")
    return codes, labels


def read_strata(strata: Any, y: Any, beside: Any, name: str) -> Ints | None:
    """Return each patient's stratum, having checked that they are the patients of y and of the argument `name`."""
    if strata is None:
        return None
    check_same_patients(index_of(beside), strata, name, "strata")
    return read_groups("strata", strata, y)[0]


def read_comparison(test: str, y: Any, name: str, groups: Any, strata: Any) -> tuple[Ints, Any, Ints | None]:
    """Return the codes and labels of the groups that a test compares, and the codes of its strata."""
    codes, labels = read_groups(name, groups, y)
    if len(labels) < 2:
        raise UndefinedTestError(f"{test} needs two groups or more, but {name} has only {show_some(labels)}.")
    check_few_groups(name, labels)
    return codes, labels, read_strata(strata, y, groups, name)


def check_few_groups(name: str, labels: Any) -> None:
    """Refuse a column with so many values that it is an id or a measurement."""
    if len(labels) > MAX_GROUPS:
        raise ValueError(f"{name} has {len(labels):,} different values, over the limit of {MAX_GROUPS} groups.")


def _needs_tidying(label: Any) -> bool:
    return isinstance(label, bytes) or (isinstance(label, str) and (not label or label != label.strip()))
