"""Reading one marker's results in a long table: its values, the laboratory's calls and the exposure."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._core.messages import Message, argument
from .._core.parameters import check_choice
from .._core.types import Bools, Floats
from ._columns import Owner, as_list, find_column, read_numbers, refuse, show
from ._words import is_one_of, read_calls, read_levels, without_missing

_WHOLE_OF = {"fractions": 1, "percent": 100}
# An exposure this large is a depth in reads, and not a volume in millilitres.
LEAST_DEPTH = 100


@dataclass(frozen=True)
class Marker:
    """The columns that describe one marker, by label, and the kind of its values."""

    values: Any
    exposure: Any
    detected: Any
    values_are: str | None


@dataclass(frozen=True)
class Results:
    """One marker's result in each row."""

    #: Counts if there is an exposure, and otherwise levels. NaN where the marker was not measured.
    values: Floats
    exposure: Floats | None
    #: Which rows the laboratory called positive, if its calls were given.
    called: Bools | None


def describe_markers(values: Any, exposure: Any, detected: Any, values_are: Any) -> list[Marker]:
    """Share out the arguments of `to_trajectories` among the markers."""
    labels = as_list(values)
    if not labels or len(set(map(str, labels))) < len(labels):
        raise ValueError(argument("values") + f" must name one or more different columns, got {values!r}.")

    def for_each(name: str, given: Any, may_be_shared: bool = True) -> list[Any]:
        items = as_list(given)
        if len(items) == 1 and (may_be_shared or given is None):
            return items * len(labels)
        if len(items) != len(labels):
            nothing = Message("None", "'none'")
            problem = f" must list one for each of the {len(labels)} markers, with " + nothing + " where there is none."
            raise ValueError(argument(name) + problem)
        return items

    # One assay's call says nothing of another marker.
    calls = for_each("detected", detected, may_be_shared=False)
    exposures, kinds = for_each("exposure", exposure), for_each("values_are", values_are)
    is_one_kind = len(as_list(values_are)) == 1 and any(label is not None for label in exposures)
    for depth, kind in zip(exposures, kinds, strict=True):
        check_choice("values_are", kind, (None, "counts", *_WHOLE_OF))
        if kind in _WHOLE_OF and depth is None and not is_one_kind:
            needs = argument("values_are", kind) + " needs the depth as " + argument("exposure")
            raise ValueError(needs + ". Without one, leave " + argument("values_are") + " out.")
    return list(map(Marker, labels, exposures, calls, kinds))


def failed_tests(table: pd.DataFrame, failed: Any, markers: list[Marker]) -> list[Bools]:
    """Return the rows in which each marker's test failed.

    A column that belongs to some of the markers, such as their depth, speaks for those. Any other speaks for the row.
    """
    if not isinstance(failed, Mapping | None):
        raise TypeError(f"failed must be a dict of columns and their words, such as {{'depth': 0}}; got {failed!r}.")
    rows = [np.zeros(len(table), bool) for _ in markers]
    for label, words in (failed or {}).items():
        has_failed = is_one_of(find_column(table, "failed", label), as_list(words))
        is_own = [label in (marker.values, marker.exposure, marker.detected) for marker in markers]
        for place in np.flatnonzero(is_own) if any(is_own) else range(len(markers)):
            rows[place] |= has_failed
    return rows


def read_results(
    table: pd.DataFrame, marker: Marker, failed: Bools, owner: Owner, not_detected: Any, missing: Any
) -> Results:
    """Read a marker's columns. A negative call makes the value 0."""

    def column(parameter: str, label: Any) -> pd.Series:
        cells = find_column(table, parameter, label)
        return cells.mask(failed) if failed.any() else cells

    values, called = read_levels(column("values", marker.values), owner, not_detected, missing), None
    if marker.detected is not None:
        calls = read_calls(column("detected", marker.detected), owner, not_detected, missing)
        values, called = _as_called(values, calls, marker, owner), calls == 1
    if marker.exposure is None:
        return Results(values, None, called)
    exposure = _read_exposure(without_missing(column("exposure", marker.exposure), missing), values, owner)
    return Results(_as_counts(values, exposure, marker, owner), exposure, called)


def _as_called(values: Floats, calls: Floats, marker: Marker, owner: Owner) -> Floats:
    if (uncalled := np.isnan(calls) & ~np.isnan(values)).any():
        warnings.warn(
            f"Results of {show(marker.values)} with no call in {show(marker.detected)} were left out: "
            f"{uncalled.sum():,}, the first for {owner(int(np.argmax(uncalled)))}.",
            stacklevel=5,
        )
    return np.select([calls == 1, calls == 0], [np.nan_to_num(values), 0.0], np.nan)


def _read_exposure(column: pd.Series, values: Floats, owner: Owner) -> Floats:
    exposure = read_numbers(column, owner)
    if not exposure.min(initial=1) > 0 and (unusable := ~np.isnan(values) & ~(exposure > 0)).any():
        first = exposure[np.argmax(unusable)]
        word = "" if np.isnan(first) else f"{first:g}"
        option = Message(f"failed={{{show(column.name)}: {word or None}}}", f'--failed "{column.name}={word}"')
        problem = "exposure must be present and above zero. If such tests failed, leave them out with " + option + "."
        refuse(unusable, column, column.name, owner, problem)
    return exposure


def _as_counts(values: Floats, exposure: Floats, marker: Marker, owner: Owner) -> Floats:
    """Turn fractions into counts, and refuse fractions that pass for counts."""
    if np.fmin.reduce(values, initial=0) < 0:
        refuse(values < 0, values, marker.values, owner, "a count cannot be negative.")
    largest, kind = np.fmax.reduce(values, initial=0), marker.values_are
    if kind in _WHOLE_OF:
        if largest > (whole := _WHOLE_OF[kind]):
            advice = f"{kind} cannot be above {whole}. See the other choices of " + argument("values_are")
            refuse(values > whole, values, marker.values, owner, advice + ": 'percent', 'counts'.")
        counts = values * exposure / whole
        return np.where(counts > 0.5, np.rint(counts), counts)  # rounding must not undo a detection
    if kind is None and largest <= _WHOLE_OF["percent"]:
        broken = values > np.floor(values)
        if broken.any() and (largest <= 1 or np.median(exposure[broken]) >= LEAST_DEPTH):
            fractions, percent, count = (argument("values_are", name) for name in (*_WHOLE_OF, "counts"))
            problem = "that looks like an allele fraction, which would be divided by the depth a second time. "
            advice = "Pass " + fractions + " or " + percent + "; or " + count + " if it is a count after all."
            refuse(broken, values, marker.values, owner, problem + advice)
    return values
