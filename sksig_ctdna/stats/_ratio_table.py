"""A regression as a clinician's table: a row for each number, and for each level of a category."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import ndtr

from .._core.types import Array, Bools, Floats, Ints
from ..cohort import show
from ._estimates import Estimates
from ._undefined import UndefinedTestError
from ._variables import Variable

REFERENCE = "reference"
NO_EVENTS = "no events"
NO_REFERENCE_EVENTS = "no events in the reference level"
REDUNDANT = "constant, or repeats other columns"
INFINITE = "separates the events from the other patients"


class Term(NamedTuple):
    """A row of the table."""

    variable: Any
    #: Empty for a number.
    level: str
    patients: int
    events: int
    missing: int
    #: The row's column of the design, or -1 for a reference level.
    column: int
    #: What to say if its coefficient is infinite.
    why_infinite: str


@dataclass(frozen=True)
class Design:
    """Variables as the columns of a regression."""

    #: Columns × rows.
    columns: Floats
    #: By column: the place of its variable.
    variables: Ints
    terms: list[Term]

    @classmethod
    def of(cls, variables: Sequence[Variable], n_missing: Sequence[int], has_event: Bools, is_last: Bools) -> Self:
        """Lay out complete rows. A patient may have several, of which one `is_last`."""
        columns: list[Array] = []
        places, terms = [], []
        for place, (variable, missing) in enumerate(zip(variables, n_missing, strict=True)):
            for level, rows, column, why_infinite in _levels(variable, has_event):
                counts = int(np.count_nonzero(is_last[rows])), int(np.count_nonzero(has_event[rows])), missing
                terms.append(Term(variable.name, level, *counts, -1 if column is None else len(columns), why_infinite))
                if column is not None:
                    columns.append(column)
                    places.append(place)
        return cls(np.array(columns, np.float64).reshape(-1, len(has_event)), np.array(places, np.intp), terms)

    def tabulate(self, estimates: Estimates, errors: Floats, quantile: float, **by_column: Floats) -> dict[str, Any]:
        """Return the columns of the table, given a fit of this design."""
        names, levels, patients, events, missing, columns, _ = map(list, zip(*self.terms, strict=True))

        def by_term(values: Floats, at_reference: float = np.nan) -> Floats:
            return np.append(values, at_reference)[columns]

        return {
            **ratio_columns(by_term(estimates.coefficients, 0), by_term(errors), quantile),
            **{name: by_term(values) for name, values in by_column.items()},
            "variable": names,
            "level": levels,
            "patients": np.array(patients),
            "events": np.array(events),
            "missing": np.array(missing),
            "note": [_note(term, estimates) for term in self.terms],
        }


def ratio_columns(coefficients: Floats, errors: Floats, quantile: float) -> dict[str, Any]:
    """Return the hazard ratios, with Wald's limits and p-values."""
    with np.errstate(over="ignore"):
        return {
            "coefficient": coefficients,
            "standard_error": errors,
            "hazard_ratio": np.exp(coefficients),
            "lower": np.exp(coefficients - quantile * errors),
            "upper": np.exp(coefficients + quantile * errors),
            "pvalue": 2 * ndtr(-np.abs(coefficients / errors)),
        }


def ratio_table(parts: Sequence[dict[str, Any]]) -> pd.DataFrame:
    """Put the tables of some fits together, and say which ratios do not exist."""
    columns = (
        parts[0] if len(parts) == 1 else {name: [cell for part in parts for cell in part[name]] for name in parts[0]}
    )
    labels = [
        f"{name} = {level}" if level else name
        for name, level in zip(columns["variable"], columns["level"], strict=True)
    ]
    notes = zip(labels, columns["note"], strict=True)
    absent = [f"{show(label)} ({note})" for label, note in notes if note not in ("", REFERENCE)]
    if np.isnan(columns["standard_error"]).all():
        raise UndefinedTestError(f"No hazard ratio exists for {', '.join(absent) or 'a category with one level'}.")
    if absent:
        warnings.warn(f"No hazard ratio exists for {', '.join(absent)}. The table has NaN there.", stacklevel=2)
    # Inferring the type of text would take a tenth of the time of a small fit.
    text = {name: pd.Index(columns[name], object, tupleize_cols=False) for name in ("variable", "level", "note")}
    return pd.DataFrame(columns | text, index=pd.Index(labels, tupleize_cols=False), copy=False)


def _levels(variable: Variable, has_event: Bools) -> Iterator[tuple[str, Any, Array | None, str]]:
    """Yield each level's label, its rows, its column unless it is the reference, and why it could be infinite."""
    if variable.levels is None:
        yield "", slice(None), variable.values, INFINITE
        return
    first, *others = np.flatnonzero(np.bincount(variable.values.astype(np.intp)))
    reference = variable.values == first
    yield variable.levels[first], reference, None, ""
    why_infinite = INFINITE if has_event[reference].any() else NO_REFERENCE_EVENTS
    for code in others:
        rows = variable.values == code
        yield variable.levels[code], rows, rows, why_infinite


def _note(term: Term, estimates: Estimates) -> str:
    if term.column < 0:
        return REFERENCE
    if not np.isnan(estimates.coefficients[term.column]):
        return ""
    if not term.events:
        return NO_EVENTS
    return term.why_infinite if estimates.is_fitted[term.column] else REDUNDANT
