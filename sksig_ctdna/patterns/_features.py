"""Reading a table of patients into numeric, ordered and nominal features."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype
from sklearn.utils import check_array

from .._core.types import Bools, Floats
from ..cohort import Owner, Trajectory, as_pandas, decoded, owner_in, parse_numbers, read_numbers, show, show_some

MAX_CATEGORIES = 50
UNUSUAL = 0.1
# This many different numbers make a measurement, even in a text column with some cells that are not.
_MEASUREMENT = 8
_BOOLEANS = {"false": "False", "true": "True"}


@dataclass(frozen=True)
class Feature:
    """What was learned about one column."""

    name: Any
    #: None for numbers.
    categories: tuple[str, ...] | None = None
    ordered: bool = True
    #: For numbers: the least and the greatest, and whether there are no others, as in a column of 0 and 1.
    span: tuple[float, float] | None = None
    is_binary: bool = False
    #: For numbers: the range that leaves out a share `UNUSUAL` of them, half at each end.
    usual_range: tuple[float, float] | None = None

    def read(self, column: pd.Series) -> Floats:
        """Return numbers, or positions among the categories. Missing values and unseen categories are NaN."""
        if self.categories is None:
            if str(column.dtype).lower() in ("float32", "float[pyarrow]"):  # 0.1 must stay 0.1, as printed rules say
                digits = column.to_numpy(np.float32, na_value=np.nan).astype(str)
                column = pd.Series(digits.astype(np.float64), index=column.index, name=column.name)
            return read_numbers(column, owner_in(column.index))
        codes, labels = _factorize(column)
        folded = [category.casefold() for category in self.categories]
        places = {label: place for place, label in enumerate(folded) if folded.count(label) == 1}
        if set(places) <= set(_BOOLEANS):
            places |= {digit: places[word] for digit, word in (("0", "false"), ("1", "true")) if word in places}
        exact = {category: place for place, category in enumerate(self.categories)}
        found = (exact.get(label, places.get(label.casefold(), np.nan)) for label in labels)
        positions: Floats = np.array([*found, np.nan], np.float64)[codes]
        return positions

    def unseen(self, column: pd.Series, values: Floats) -> Bools:
        """Return which cells, read as these values, hold a category or a code that `fit` never met."""
        if self.categories is None:
            return self.is_binary & ~np.isnan(values) & ~np.isin(values, self.span or ())
        codes, labels = _factorize(column)
        filled: Bools = np.array([*map(bool, labels), False])[codes]
        return filled & np.isnan(values)


def as_table(X: Any) -> pd.DataFrame:
    """Return X as a frame. The columns of an array are called x0, x1, ..."""
    if isinstance(X := as_pandas(X), pd.Series):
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
    values = np.array([feature.read(table[feature.name]) for feature in features]).reshape(-1, len(table))
    return list(map(_with_span, features, values)), values


def _with_span(feature: Feature, values: Floats) -> Feature:
    if feature.categories is not None or not len(known := values[~np.isnan(values)]):
        return feature
    low, usual_low, usual_high, high = np.quantile(known, [0, UNUSUAL / 2, 1 - UNUSUAL / 2, 1]).tolist()
    is_binary = bool(((known == low) | (known == high)).all())
    return replace(feature, span=(low, high), is_binary=is_binary, usual_range=(usual_low, usual_high))


def _learn(column: pd.Series, owner: Owner) -> Feature:
    if column.dtype.kind in "fiu":
        return Feature(column.name)
    _refuse_other_objects(column, owner)
    is_categorical = isinstance(column.dtype, pd.CategoricalDtype)
    if is_categorical and column.cat.ordered:
        return Feature(column.name, tuple(dict.fromkeys(map(_label, decoded(column.cat.categories.to_series())))))
    labels = sorted({label for label in _factorize(column)[1] if label})
    if not is_categorical and _are_measurements(labels):
        return Feature(column.name)
    if len(labels) > MAX_CATEGORIES or len(labels) > max(column.count() / 2, 10):
        raise ValueError(
            f"Column {show(column.name)} has {len(labels):,} different values in {len(column):,} patients, such as "
            f"{show_some(labels, 3)}. If it is an id, drop it or make it the index. If it is a measurement, make it "
            f"numbers. Otherwise merge its categories: the limit is {MAX_CATEGORIES}, and half the patients."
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
    if infer_dtype(column) in ("string", "boolean"):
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
    return codes, [_label(cell) for cell in decoded(pd.Series(distinct))]


def _label(cell: Any) -> str:
    """Return a category as text, so that 1, 1.0 and " 1" are one category, and so are True and "TRUE"."""
    text = str(int(cell) if isinstance(cell, float | np.floating) and float(cell).is_integer() else cell).strip()
    return _BOOLEANS.get(text.lower(), text)
