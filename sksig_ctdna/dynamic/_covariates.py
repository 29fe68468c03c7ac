"""Baseline covariates beside the trajectories."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from .._core.types import Floats, Ints
from ..cohort import (
    Trajectory,
    as_pandas,
    decoded,
    owner_in,
    parse_numbers,
    read_numbers,
    refuse,
    show,
    show_some,
    trajectory_columns,
)
from ._normal_scores import NormalScores
from ._terms import Term

# Each category costs a coefficient. A column with more is nearly always an id, a date or free text.
MAX_CATEGORIES = 30
# Stages and grades mix a few numbers with words, as in 1, 2, 3a, 3b, 4.
_FEW_CODES = 7
# Fewer patients than this may all be truly extreme.
_FEW_PATIENTS = 5
# Days against months rounded to whole numbers correlate above this. No baseline measurement comes near.
_SAME_NUMBERS = 0.995


@dataclass(frozen=True, eq=False)
class Covariate:
    """What was learned about one column: its normal scores if it holds numbers, or else its categories."""

    name: str
    normal_scores: NormalScores | None
    categories: tuple[str, ...]

    @classmethod
    def of(cls, column: pd.Series) -> Self:
        """Learn from the patients in `fit`."""
        name = str(column.name)
        if column.dtype.kind in "mMc":
            raise TypeError(f"Column {show(name)} holds {column.dtype}. Turn it into numbers, such as years of age.")
        numbers, is_text = parse_numbers(column)
        known = numbers[~np.isnan(numbers)]
        # Among many different numbers, a word such as "ND" is a fault for `read_numbers` to report.
        is_measurement = len(pd.unique(known)) > (_FEW_CODES if is_text.any() else 2)
        if is_measurement and not isinstance(column.dtype, pd.CategoricalDtype):
            read_numbers(column, owner_in(column.index))
            return cls(name, NormalScores.of(known), ())
        categories = sorted(set(_labels(column)[1]) - {""})
        if len(categories) > MAX_CATEGORIES:
            raise ValueError(
                f"Column {show(name)} has {len(categories):,} different values, such as {show_some(categories, 3)}. "
                f"If it is an id, drop it or make it the index. Otherwise merge them into {MAX_CATEGORIES} or fewer."
            )
        return cls(name, None, tuple(categories))

    def read(self, column: pd.Series) -> Floats:
        """Return each patient's normal score, or the position of their category. NaN is a missing value."""
        owner = owner_in(column.index)
        if self.normal_scores is not None:
            numbers = read_numbers(column, owner)
            _question_unit(self.name, numbers[~np.isnan(numbers)], *self.normal_scores.values[[0, -1]])
            return self.normal_scores.apply(numbers)
        codes, labels = _labels(column)
        places: Floats = np.append(pd.Index(self.categories).get_indexer(labels), -1)[codes]
        is_new = (places < 0) & np.append(np.not_equal(labels, ""), False)[codes]
        if is_new.any() and self.categories:
            seen = f"in fit its values were {show_some(self.categories)}."
            if not (places >= 0).any():
                refuse(is_new, column, self.name, owner, seen)
            new = show_some(column[is_new].unique())
            warnings.warn(f"Column {show(self.name)} has {new}, which count as missing: {seen}", stacklevel=2)
        return np.where(places < 0, np.nan, places)

    def terms(self, values: Floats) -> Iterator[Term]:
        """Yield the terms of values that `read` gave."""
        columns = [values] if self.normal_scores else [values == place for place in range(len(self.categories))]
        for column in (*columns, np.isnan(values)):
            yield Term("", "covariate", self.name, column)


def split_table(X: Any) -> tuple[Any, pd.DataFrame]:
    """Return the series in X, and the covariates beside them, whose labels become text."""
    X = as_pandas(X)
    # A ColumnTransformer without `set_output` hands on an array of objects.
    table = pd.DataFrame(X) if isinstance(X, np.ndarray) and X.ndim == 2 and X.dtype == object else X
    if not isinstance(table, pd.DataFrame):
        return X, pd.DataFrame()
    labels = [label for label, cells in table.items() if len(cells) and isinstance(cells.iloc[0], Trajectory)]
    labels = trajectory_columns(table) or labels
    if not labels:
        return X, pd.DataFrame()
    if len(labels) > 1:
        raise ValueError(
            f"X has trajectories in the columns {show_some(labels)}. Put all markers in one column, by giving "
            "to_trajectories a list as values. They need not be measured at the same visits."
        )
    covariates = table.drop(columns=labels).rename(columns=str)
    if covariates.columns.has_duplicates:
        repeated = covariates.columns[covariates.columns.duplicated()]
        raise ValueError(f"X has more than one column called {show_some(repeated)}.")
    return table[labels[0]], covariates


def refuse_copies_of_outcome(covariates: pd.DataFrame, event: Ints, duration: Floats) -> None:
    """Refuse a column that is the duration in some unit, or the event under other names."""
    for name, column in covariates.items():
        numbers, (codes, distinct) = parse_numbers(column)[0], pd.factorize(column)
        is_duration = len(distinct) > _FEW_CODES and abs(np.corrcoef(numbers, duration)[0, 1]) > _SAME_NUMBERS
        # It has one value for each event code, or one for the censored and one for the rest, and the like.
        is_event = 1 < len(distinct) <= _FEW_CODES and len(pd.unique(codes * 100 + event)) == len(pd.unique(event))
        if is_duration or is_event:
            raise ValueError(f"Column {show(name)} copies the outcome, which is not known at baseline. Drop it from X.")


def _question_unit(name: str, numbers: Floats, lowest: float, highest: float) -> None:
    """Warn if most numbers are outside the range of `fit`. A few patients must be outside by its whole width."""
    margin = highest - lowest if len(numbers) < _FEW_PATIENTS else 0
    if 2 * np.count_nonzero((numbers < lowest - margin) | (numbers > highest + margin)) > len(numbers):
        warnings.warn(
            f"Column {show(name)} seems to be in another unit: its median is {np.median(numbers):.3g}, and in fit it "
            f"ran from {lowest:.3g} to {highest:.3g}. If so the risks are wrong: convert the column.",
            stacklevel=2,
        )


def _labels(column: pd.Series) -> tuple[Ints, list[str]]:
    """Return codes and their text, so that 1, 1.0 and True are one category, and so are "Yes" and " yes"."""
    codes, distinct = pd.factorize(column)
    cells = decoded(pd.Series(np.asarray(distinct), name=column.name))
    numbers = parse_numbers(cells)[0]
    return codes, [
        str(cell).strip().casefold() if np.isnan(number) else f"{number:.15g}"
        for cell, number in zip(cells, numbers, strict=True)
    ]
