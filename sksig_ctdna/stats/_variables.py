"""The variables of a regression table, and the patients who lack one."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from .._core.types import Bools, Floats, Ints
from ..cohort import as_pandas, as_table, read_column, show
from ._undefined import UndefinedTestError


@dataclass(frozen=True)
class Variable:
    """One column of X."""

    name: Any
    #: Numbers, or positions among the levels. NaN is a missing value.
    values: Floats
    #: None for numbers, which booleans are too.
    levels: tuple[str, ...] | None = None

    def take(self, rows: Ints | Bools | slice) -> Self:
        """Return the values of some rows."""
        return replace(self, values=self.values[rows])


def as_frame(X: Any) -> pd.DataFrame:
    """Return a frame, a column or an array as a frame. The columns of an array are numbered."""
    X = as_pandas(X)
    return as_table(X if isinstance(X, pd.DataFrame) else pd.DataFrame(X))


def read_variable(column: pd.Series) -> Variable:
    """Read numbers, booleans, text or categories."""
    if column.dtype.kind == "b":
        return Variable(column.name, column.to_numpy(np.float64, na_value=np.nan))
    categories, values = read_column(column)
    return Variable(column.name, values, categories)


def complete_cases(missing: Mapping[Any, Bools]) -> Bools:
    """Return which patients have no missing value, given those who lack each column. Warn of the others."""
    complete: Bools = ~np.any(list(missing.values()), axis=0)
    if complete.all():
        return complete
    counts = ", ".join(f"{lacks.sum():,} in {show(name)}" for name, lacks in missing.items() if lacks.any())
    if not complete.any():
        raise UndefinedTestError(f"No hazard ratio exists, since every patient has a missing value: {counts}.")
    left_out = f"{np.count_nonzero(~complete):,} of {len(complete):,} patients"
    warnings.warn(f"{left_out} are left out for missing values: {counts}.", stacklevel=2)
    return complete
