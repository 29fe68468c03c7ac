"""The cells of a covariate that is not plainly numeric, and the table that holds the covariates."""

import unicodedata
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype
from sklearn.utils import check_array

from .._core.types import Ints
from ._array import trajectory_columns
from ._columns import MISSING, decoded, owner_in, parse_numbers, show, show_some
from ._frames import as_pandas
from ._trajectory import Trajectory

# Stages and grades mix a few numbers with words, as in 1, 2, 3a, 3b, 4. This many different numbers are a measurement.
_MEASUREMENT = 8
_BOOLEANS = {"false": "False", "true": "True"}


def as_table(X: Any) -> pd.DataFrame:
    """Return X as a frame. The columns of an array are called x0, x1, ..."""
    if isinstance(X := as_pandas(X), pd.Series):
        X = X.to_frame()
    if not isinstance(X, pd.DataFrame):
        cells = check_array(np.array(X, object) if isinstance(X, list) else X, dtype=None, ensure_all_finite=False)
        return pd.DataFrame(cells, columns=[f"x{place}" for place in range(cells.shape[1])])
    if X.empty:
        raise ValueError(f"X has {len(X)} patients and {X.shape[1]} columns, and needs at least one of each.")
    _refuse_repeated_names(X)
    return X


def split_table(X: Any) -> tuple[Any, pd.DataFrame]:
    """Return the series in X, and the covariates beside them, whose labels become text."""
    X = as_pandas(X)
    # A ColumnTransformer without `set_output` hands on an array of objects.
    table = pd.DataFrame(X) if isinstance(X, np.ndarray) and X.ndim == 2 and X.dtype == object else X
    if not isinstance(table, pd.DataFrame):
        return X, pd.DataFrame()
    labels = trajectory_columns(table) or [
        label for label, cells in table.items() if len(cells) and isinstance(cells.iloc[0], Trajectory)
    ]
    if not labels:
        return X, pd.DataFrame()
    if len(labels) > 1:
        raise ValueError(
            f"X has trajectories in the columns {show_some(labels)}. Put all markers in one column, by giving "
            "to_trajectories a list as values. They need not be measured at the same visits."
        )
    covariates = table.drop(columns=labels).rename(columns=str)
    _refuse_repeated_names(covariates)
    return table[labels[0]], covariates


def labels_of(column: pd.Series) -> tuple[Ints, list[str]]:
    """Return each cell's place among the distinct cells, -1 if it is empty, and those cells as text."""
    codes, distinct = pd.factorize(column)
    cells = np.asarray(distinct, object).tolist()
    if any(isinstance(cell, bytes) for cell in cells):
        cells = decoded(pd.Series(cells, dtype=object, name=column.name)).tolist()
    return codes, [_label(cell) for cell in cells]


def is_filled(label: str) -> bool:
    """Whether a label is neither empty nor a word for a missing value, such as "N/A"."""
    return bool(label) and label.casefold() not in MISSING


def category_key(label: str) -> str:
    """Return what the spellings of one category share: "Yes" and "yes." are one, and so are 1, 1.0 and True."""
    text = unicodedata.normalize("NFKC", label).rstrip(".").casefold()
    try:
        return f"{float({'false': '0', 'true': '1'}.get(text, text)):.15g}"
    except ValueError:
        return text


def are_measurements(labels: list[str]) -> bool:
    """Whether the labels are all numbers, or so many are that the rest, such as "ND", are faults to report."""
    labels = [label.replace(",", ".") for label in labels if is_filled(label)]
    if labels and not any(label.lstrip("+-.")[:1].isdigit() for label in labels):
        return False
    unreadable = parse_numbers(pd.Series(labels, dtype=object))[1]
    return not unreadable.any() or bool(np.sum(~unreadable) >= max(_MEASUREMENT, len(unreadable) / 2))


def refuse_other_objects(column: pd.Series) -> None:
    """Refuse dates, trajectories, lists and the like."""
    if column.dtype.kind in "mMc":
        raise TypeError(f"Column {show(column.name)} holds {column.dtype}. Turn it into numbers, such as years of age.")
    if isinstance(column.dtype, pd.CategoricalDtype | pd.StringDtype) or infer_dtype(column) in ("string", "boolean"):
        return
    for row, cell in enumerate(column):
        if isinstance(cell, Trajectory):
            raise TypeError(
                f"Column {show(column.name)} holds trajectories. Turn them into features first, with "
                "SignatureTransformer in a ColumnTransformer."
            )
        if not pd.api.types.is_scalar(cell):
            raise TypeError(
                f"Column {show(column.name)} has {cell!r} for {owner_in(column.index)(row)}: the argument must be a "
                "string or a number."
            )


def _refuse_repeated_names(table: pd.DataFrame) -> None:
    if table.columns.has_duplicates:
        raise ValueError(f"X has more than one column called {show_some(table.columns[table.columns.duplicated()])}.")


def _label(cell: Any) -> str:
    text = str(int(cell) if isinstance(cell, float | np.floating) and float(cell).is_integer() else cell).strip()
    return _BOOLEANS.get(text.lower(), text)
