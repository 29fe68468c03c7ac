"""Reading baseline covariates: numbers, ordered categories and unordered ones."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from .._core.types import Bools, Floats, Ints
from ._columns import if_unknown, owner_in, read_numbers, show, show_some
from ._covariate_cells import are_measurements, category_key, is_filled, labels_of, refuse_other_objects
from ._covariate_codes import codes_among, codes_outside
from ._units import Range, question_unit, stored_range, usual_range

#: Each category costs a coefficient. A column with more is nearly always an id, a date or free text.
MAX_CATEGORIES = 50
#: The share of the numbers in `fit` that lie outside their usual range, half at each end.
UNUSUAL = 0.1
# A category that no training patient had is rare. If more than this share of the new patients have one, and more than
# a few of them, the column has been recoded.
_RARE, _FEW_PATIENTS = 0.1, 5


@dataclass(frozen=True)
class Covariate:
    """What was learned about one column of a table of patients."""

    name: Any
    #: None for numbers. Those of a pandas ``Categorical`` keep their order, and any others are sorted.
    categories: tuple[str, ...] | None = None
    #: True for numbers too.
    ordered: bool = True
    #: For numbers: the least and the greatest, and whether there are no others, as in a column of 0 and 1.
    span: tuple[float, float] | None = None
    is_binary: bool = False
    #: For numbers: the 5th and 95th percentiles, and the median.
    usual_range: tuple[float, float] | None = None
    median: float | None = None
    #: The share of all patients in each category, and with no value. A model from format 1 has no such summary.
    shares: tuple[float, ...] | None = None
    missing_share: float | None = None
    #: For numbers: what a change of unit is judged against.
    sizes: Range | None = None
    #: Whether a column that seems to have been recoded is refused. If not, it is refused only if no cell is known.
    refuses_recoding: bool = True

    @classmethod
    def learn(cls, column: pd.Series) -> tuple[Self, Floats]:
        """Return what a column is, and its numbers or the positions of its categories. NaN is a missing value."""
        categories, values = read_column(column)
        is_ordered = categories is None or (isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered)
        covariate = cls(column.name, categories, bool(is_ordered))
        known = np.sort(values[~np.isnan(values)])
        summary: dict[str, Any] = {"missing_share": 1 - len(known) / len(values)}
        if covariate.categories is not None:
            counts = np.bincount(known.astype(np.int64), minlength=len(covariate.categories))
            summary["shares"] = tuple((counts / len(values)).tolist())
        elif len(known):
            places = np.multiply([0, UNUSUAL / 2, 0.5, 1 - UNUSUAL / 2, 1], len(known) - 1)
            low, usual_low, median, usual_high, high = np.interp(places, np.arange(len(known)), known).tolist()
            summary |= {"span": (low, high), "usual_range": (usual_low, usual_high), "median": median}
            summary["sizes"] = usual_range(known)
            summary["is_binary"] = bool(((known == low) | (known == high)).all())
        return replace(covariate, **summary), values

    def read(self, column: pd.Series) -> Floats:
        """Return the values of new patients, as `learn` gives them. What `fit` never met is questioned."""
        values = _numbers(column) if self.categories is None else _positions(*labels_of(column), self.categories)
        if self.span is not None:
            values = _without_codes(self.name, values, codes_outside(values, *self.span))
        if (unseen := self._unseen(column, values)).any():
            values = np.where(unseen, np.nan, values)
            self._question_unseen(column, unseen, values)
        elif self.sizes is not None and not self.is_binary:
            question_unit(str(self.name), self.sizes, values)
        return values

    def as_state(self) -> dict[str, Any]:
        """Return what a locked model stores."""
        return {
            "name": self.name,
            "categories": self.categories,
            "ordered": self.ordered,
            "span": self.span,
            "is_binary": self.is_binary,
            "usual_range": self.usual_range,
            "median": self.median,
            "shares": self.shares,
            "missing_share": self.missing_share,
            "sizes": self.sizes,
            "refuses_recoding": self.refuses_recoding,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """Undo `as_state`. The summary may be absent."""
        name, categories, shares = state["name"], state["categories"], state.get("shares")
        if shares is not None and len(shares) != len(categories or ()):
            raise ValueError(f"the covariate {name!r} needs one share for each category")
        return cls(
            tuple(name) if isinstance(name, list) else name,
            None if categories is None else tuple(map(str, categories)),
            bool(state["ordered"]),
            _range(state["span"]),
            bool(state["is_binary"]),
            _range(state["usual_range"]),
            None if state.get("median") is None else float(state["median"]),
            None if shares is None else tuple(map(float, shares)),
            None if state.get("missing_share") is None else float(state["missing_share"]),
            stored_range(state["sizes"]) if "sizes" in state else _sizes_within(_range(state["usual_range"])),
            bool(state.get("refuses_recoding", True)),
        )

    def _unseen(self, column: pd.Series, values: Floats) -> Bools:
        """Return which cells hold a category, or a third value of a binary column, that `fit` never met."""
        if self.categories:
            codes, labels = labels_of(column)
            filled: Bools = np.array([*map(is_filled, labels), False])[codes]
            return filled & np.isnan(values)
        if self.is_binary and self.span is not None and self.span[0] < self.span[1]:
            return ~np.isnan(values) & ~np.isin(values, self.span)
        return np.zeros(len(values), bool)

    def _question_unseen(self, column: pd.Series, unseen: Bools, values: Floats) -> None:
        seen, matched = self.categories or self.span or (), values[~np.isnan(values)]
        problem = (
            f"Column {show(self.name)} has {show_some(list(column[unseen].unique()))}, but in fit it had "
            f"{show_some(seen, 10)}."
        )
        replaces_one = len(seen) == 2 and len(np.unique(matched)) < 2
        is_common = unseen.sum() >= max(_FEW_PATIENTS, _RARE * (len(matched) + unseen.sum()))
        if not len(matched) or (self.refuses_recoding and (replaces_one or is_common)):
            raise ValueError(f"{problem} Recode it as it was then, or leave a new category empty.")
        warnings.warn(f"{problem} Those cells are taken as missing.", stacklevel=3)


def learn_covariates(table: pd.DataFrame) -> tuple[list[Covariate], Floats]:
    """Return what each column is, and the values as covariates × patients."""
    learned = [Covariate.learn(column) for _, column in table.items()]
    values = np.array([values for _, values in learned]).reshape(len(learned), len(table))
    return [covariate for covariate, _ in learned], values


def read_covariates(covariates: Sequence[Covariate], table: pd.DataFrame) -> Floats:
    """Return the values of new patients as covariates × patients. Columns are found by name."""
    require_columns(table, (covariate.name for covariate in covariates))
    values = [covariate.read(table[covariate.name]) for covariate in covariates]
    return np.array(values).reshape(len(values), len(table))


def require_columns(table: pd.DataFrame, names: Iterable[Any]) -> None:
    """Refuse a table that lacks any of the columns seen in `fit`."""
    if absent := [name for name in names if name not in table.columns]:
        raise ValueError(f"X lacks the columns {show_some(absent)}, which it had in fit.")


def read_column(column: pd.Series) -> tuple[tuple[str, ...] | None, Floats]:
    """Return a column's categories, or None if it holds numbers, and its values as `Covariate.learn` gives them."""
    if column.dtype.kind not in "fiu":
        refuse_other_objects(column)
        codes, labels = labels_of(column)
        if (categories := _categories(column, codes, labels)) is not None:
            return categories, _positions(codes, labels, categories)
    numbers = _numbers(column)
    return None, _without_codes(column.name, numbers, codes_among(numbers))


def _categories(column: pd.Series, codes: Ints, labels: list[str]) -> tuple[str, ...] | None:
    """Return the categories of a column that is not of a numeric type, or None if it holds numbers all the same."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        declared = labels_of(column.dtype.categories.to_series())[1]
        if column.dtype.ordered:
            return _one_spelling_each(declared)
        categories = _one_spelling_each(filter(set(labels).__contains__, declared))
    elif are_measurements(labels):
        return None
    else:
        counts = np.bincount(codes + 1)[1:].tolist()
        commonest_first = sorted(zip(counts, labels, strict=True), key=lambda pair: (-pair[0], pair[1]))
        categories = tuple(sorted(_one_spelling_each(label for _, label in commonest_first), key=str.casefold))
    if len(categories) > min(MAX_CATEGORIES, max(np.count_nonzero(codes >= 0) / 2, 10)):
        raise ValueError(
            f"Column {show(column.name)} has {len(categories):,} different values in {len(column):,} patients, such as "
            f"{show_some(categories, 3)}. If it is an id, drop it or make it the index. If it is a measurement, make "
            f"it numbers. Otherwise merge its categories: the limit is {MAX_CATEGORIES}, and half the patients."
        )
    return categories


def _one_spelling_each(labels: Iterable[str]) -> tuple[str, ...]:
    """Return the first spelling of each category."""
    spellings: dict[str, str] = {}
    for label in filter(is_filled, labels):
        spellings.setdefault(category_key(label), label)
    return tuple(spellings.values())


def _positions(codes: Ints, labels: list[str], categories: Sequence[str]) -> Floats:
    """Return each cell's position among the categories, or NaN. The same spelling goes before another."""
    exact = {category: place for place, category in enumerate(categories)}
    alike = {category_key(category): place for category, place in reversed(exact.items())}
    found = (exact.get(label, alike.get(category_key(label), np.nan)) for label in labels)
    positions: Floats = np.array([*found, np.nan], np.float64)[codes]
    return positions


def _numbers(column: pd.Series) -> Floats:
    if column.dtype.kind == "f" and column.dtype.itemsize == 4:  # 0.1 must stay 0.1, as printed rules say
        digits = column.to_numpy(np.float32, na_value=np.nan).astype(str)
        column = pd.Series(digits.astype(np.float64), index=column.index, name=column.name)
    return read_numbers(column, owner_in(column.index))


def _without_codes(name: Any, numbers: Floats, is_code: Bools) -> Floats:
    if not is_code.any():
        return numbers
    codes = [int(code) if code.is_integer() else code for code in np.unique(numbers[is_code]).tolist()]
    warnings.warn(
        f"Column {show(name)} has {show_some(codes)} for {is_code.sum():,} of {len(numbers):,} patients. That is far "
        "from its other values and looks like a code, so it is taken as missing. " + if_unknown(codes[0]),
        stacklevel=3,
    )
    return np.where(is_code, np.nan, numbers)


def _range(ends: Any) -> tuple[float, float] | None:
    if ends is None:
        return None
    low, high = map(float, ends)
    return low, high


def _sizes_within(usual: tuple[float, float] | None) -> Range | None:
    """Stand in for the sizes, where only the usual range of a positive covariate was stored."""
    if usual is None or usual[0] <= 0:
        return None
    return usual[0], float(np.sqrt(usual[0] * usual[1])), usual[1]
