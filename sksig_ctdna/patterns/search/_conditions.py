"""Conditions on one feature, and their conjunctions in words that say exactly what they do."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Literal

import numpy as np

from ..._core.types import Bools, Floats
from ...cohort import Covariate


@dataclass(frozen=True)
class Condition:
    """One bound or one excluded category. A missing value meets no condition."""

    #: The place of the feature among all of them.
    feature: int
    relation: Literal["<=", ">", "!=", "is known"]
    #: A number, or the place of a category.
    value: float = 0.0

    def holds(self, values: Floats) -> Bools:
        """Return which patients meet the condition, given this feature's values."""
        if self.relation == "<=":
            return values <= self.value
        if self.relation == ">":
            return values > self.value
        known: Bools = ~np.isnan(values)
        return known & (values != self.value) if self.relation == "!=" else known


def meets(conditions: Iterable[Condition], values: Floats) -> Bools:
    """Return which patients meet every condition, given features × patients."""
    met = np.ones(values.shape[1], bool)
    for condition in conditions:
        met &= condition.holds(values[condition.feature])
    return met


def without_uninformative(conditions: Sequence[Condition], values: Floats) -> tuple[Condition, ...]:
    """Drop the conditions that exclude nobody whom the others let in, trying the loosest first."""
    kept, size = list(conditions), meets(conditions, values).sum()
    for condition in sorted(conditions, key=lambda condition: -meets([condition], values).sum()):
        others = kept.copy()
        others.remove(condition)
        if meets(others, values).sum() == size:
            kept = others
    return tuple(kept)


def describe(conditions: Sequence[Condition], features: Sequence[Covariate]) -> str:
    """Write a conjunction out, one clause to a feature."""
    places = sorted({condition.feature for condition in conditions})
    return " and ".join(_clause(features[place], [c for c in conditions if c.feature == place]) for place in places)


def write_interval(feature: Covariate, low: float | None, high: float | None) -> str:
    """Write that a number is above `low` and at most `high`, or name the one value that this leaves."""
    name, (least, greatest) = feature.name, feature.span or (np.nan, np.nan)
    if feature.is_binary and least <= ((high or 0.0) if low is None else low) < greatest:
        return f"{name} = {_number(least if low is None else greatest)}"
    if low is None and high == least == 0:
        return f"{name} = 0"
    if low is not None and high is not None:
        return f"{_number(low)} < {name} <= {_number(high)}"
    return f"{name} <= {_number(high)}" if high is not None else f"{name} > {_number(low or 0.0)}"


def write_categories(name: object, categories: Sequence[str]) -> str:
    """Write that a category is one of these. Listing the others instead would seem to admit an unseen one."""
    return f"{name} = {categories[0]}" if len(categories) == 1 else f"{name} in {{{', '.join(categories)}}}"


def _clause(feature: Covariate, conditions: Sequence[Condition]) -> str:
    if all(condition.relation == "is known" for condition in conditions):
        return f"{feature.name} is known"
    if feature.categories is not None:
        places = np.arange(len(feature.categories), dtype=float)
        allowed = np.all([condition.holds(places) for condition in conditions], axis=0)
        return write_categories(feature.name, list(compress(feature.categories, allowed)))
    low = max((c.value for c in conditions if c.relation == ">"), default=None)
    return write_interval(feature, low, min((c.value for c in conditions if c.relation == "<="), default=None))


def _number(value: float) -> str:
    """Write a number in full, with no trailing zeros."""
    if value and not 1e-7 <= abs(value) < 1e15:
        return np.format_float_scientific(value, trim="-")
    return np.format_float_positional(value + 0.0, trim="-")
