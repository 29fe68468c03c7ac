"""Reading a table of patients into numeric, ordered and nominal features."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_array

from .._core.types import Floats
from ..cohort import Owner, Trajectory, owner_in, parse_numbers, read_numbers, show, show_some

MAX_CATEGORIES = 50
# This many different numbers make a measurement, even in a text or categorical column.
_MEASUREMENT = 8
_BOOLEANS = {"false": "False", "true": "True"}


@dataclass(frozen=True)
class Feature:
    """What was learned about one column."""

    name: Any
    #: None for numbers.
    categories: tuple[str, ...] | None = None
    ordered: bool = True

    def read(self, column: pd.Series) -> Floats:
        """Return numbers, or positions among the categories. Missing values and unseen categories are NaN."""
        if self.categories is None:
            if str(column.dtype).lower() in ("float32", "float[pyarrow]"):  # 0.1 must stay 0.1, as printed rules say
                digits = column.to_numpy(np.float32, na_value=np.nan).astype(str)
                column = pd.Series(digits.astype(np.float64), index=column.index, name=column.name)
            return read_numbers(column, owner_in(column.index))
        codes, labels = _factorize(column)
        places = {category: float(place) for place, category in enumerate(self.categories)}
        if set(places) <= set(_BOOLEANS.values()):
            labels = [{"0": "False", "1": "True"}.get(label, label) for label in labels]
        positions: Floats = np.array([*(places.get(label, np.nan) for label in labels), np.nan])[codes]
        return positions


def as_table(X: Any) -> pd.DataFrame:
    """Return X as a frame. The columns of an array are called x0, x1, ..."""
    if isinstance(X, pd.Series):
        X = X.to_frame()
    if not isinstance(X, pd.DataFrame):
        cells = check_array(np.array(X, object) if isinstance(X, list) else X, dtype=None, ensure_all_finite=False)
        return pd.DataFrame(cells, columns=[f"x{place}" for place in range(cells.shape[1])])
    if X.empty:
        raise ValueError(f"X has {len(X)} patients and {X.shape[1]} columns, and needs at least one of each.")
    if X.columns.has_duplicates:
        raise ValueError(f"X has more than one column called {show_some(X.columns[X.columns.duplicated()])}.")
    return X


def require_columns(table: pd.DataFrame, names: list[Any]) -> None:
    """Refuse a table that lacks any of the columns seen in `fit`."""
    if absent := [name for name in names if name not in table.columns]:
        raise ValueError(f"X lacks the columns {show_some(absent)}, which it had in fit.")


def read_features(table: pd.DataFrame) -> tuple[list[Feature], Floats]:
    """Return what each column is, and features × patients as `Feature.read` gives them."""
    features = [_learn(column, owner_in(table.index)) for _, column in table.items()]
    return features, np.array([feature.read(table[feature.name]) for feature in features]).reshape(-1, len(table))


def _learn(column: pd.Series, owner: Owner) -> Feature:
    if column.dtype.kind in "fiu":
        return Feature(column.name)
    _refuse_other_objects(column, owner)
    is_categorical = isinstance(column.dtype, pd.CategoricalDtype)
    if is_categorical and column.cat.ordered:
        return Feature(column.name, tuple(dict.fromkeys(map(_label, column.cat.categories))))
    labels = sorted({label for label in _factorize(column)[1] if label})
    if _are_measurements(labels) and (not is_categorical or len(labels) >= _MEASUREMENT):
        return Feature(column.name)
    if len(labels) > MAX_CATEGORIES or len(labels) > max(column.count() / 2, 10):
        raise ValueError(
            f"Column {show(column.name)} has {len(labels):,} different values in {len(column):,} patients, such as "
            f"{show_some(labels, 3)}. If it is an id, drop it or make it the index. Otherwise merge its categories: "
            f"the limit is {MAX_CATEGORIES}, and half the patients."
        )
    return Feature(column.name, tuple(labels), ordered=False)


def _are_measurements(labels: list[str]) -> bool:
    """Whether the labels are all numbers, or so many are that the rest, such as "ND", are faults to report."""
    unreadable = parse_numbers(pd.Series([label.replace(",", ".") for label in labels], dtype=object))[1]
    return not unreadable.any() or bool(np.sum(~unreadable) >= max(_MEASUREMENT, len(labels) / 2))


def _refuse_other_objects(column: pd.Series, owner: Owner) -> None:
    if column.dtype.kind in "mMc":
        raise TypeError(f"Column {show(column.name)} holds {column.dtype}. Turn it into numbers, such as years of age.")
    if isinstance(column.dtype, pd.CategoricalDtype | pd.StringDtype):
        return
    for row, cell in enumerate(column):
        if isinstance(cell, Trajectory):
            raise TypeError(
                f"Column {show(column.name)} holds trajectories. Turn them into features first, with "
                "SignatureTransformer in a ColumnTransformer."
            )
        if not pd.api.types.is_scalar(cell):
            raise TypeError(
                f"Column {show(column.name)} has {cell!r} for {owner(row)}: the argument must be a string or a number."
            )


def _factorize(column: pd.Series) -> tuple[Any, list[str]]:
    codes, distinct = pd.factorize(column)
    return codes, [_label(cell) for cell in distinct]


def _label(cell: Any) -> str:
    """Return a category as text, so that 1, 1.0 and " 1" are one category, and so are True and "TRUE"."""
    text = str(int(cell) if isinstance(cell, float | np.floating) and float(cell).is_integer() else cell).strip()
    return _BOOLEANS.get(text.lower(), text)
