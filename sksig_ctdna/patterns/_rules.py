"""Rules: descriptions in the user's own words, which say exactly what they do."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import compress
from math import ceil
from typing import Any

import numpy as np

from .._core.types import Bools, Floats
from ._features import Feature
from ._scaling import Condition, Relation


@dataclass(frozen=True)
class Rule:
    """A conjunction, and the points that a patient gets for meeting it."""

    conditions: tuple[Condition, ...]
    points: int
    #: NaN for a rule that was not tested as such.
    p_adjusted: float = np.nan

    def text(self, features: Sequence[Feature]) -> str:
        """Write the rule out, one clause to a feature."""
        places = sorted({condition.feature for condition in self.conditions})
        clauses = (_clause(features[place], [c for c in self.conditions if c.feature == place]) for place in places)
        return " and ".join(clauses)


def meets(conditions: Iterable[Condition], values: Floats) -> Bools:
    """Return which patients meet every condition, given features × patients."""
    met = np.ones(values.shape[1], bool)
    for condition in conditions:
        met &= condition.holds(values[condition.feature])
    return met


def fired(rules: Sequence[Rule], values: Floats) -> Bools:
    """Return rules × patients: who meets each rule."""
    return np.array([meets(rule.conditions, values) for rule in rules], bool).reshape(-1, values.shape[1])


def without_uninformative(conditions: Sequence[Condition], values: Floats) -> list[Condition]:
    """Drop the conditions that exclude nobody whom the others let in, trying the loosest first."""
    kept, size = list(conditions), meets(conditions, values).sum()
    for condition in sorted(conditions, key=lambda condition: -meets([condition], values).sum()):
        others = kept.copy()
        others.remove(condition)
        if meets(others, values).sum() == size:
            kept = others
    return kept


def with_short_bounds(
    conditions: Sequence[Condition], features: Sequence[Feature], values: Floats, fixed: Collection[Any]
) -> tuple[Condition, ...]:
    """Move each bound to the shortest number that selects the same patients. Features in `fixed` keep theirs."""
    rounded = list(conditions)
    for place, condition in enumerate(conditions):
        feature, column = features[condition.feature], values[condition.feature]
        if feature.categories is not None or feature.name in fixed or condition.relation is Relation.KNOWN:
            continue
        for deciding in (column[meets(rounded[:place] + rounded[place + 1 :], values)], column):
            below, above = deciding[deciding <= condition.value], deciding[deciding > condition.value]
            if len(below) and len(above):
                rounded[place] = condition._replace(value=shortest_between(below.max(), above.min()))
                break
    return tuple(rounded)


def shortest_between(low: float, high: float) -> float:
    """Return the number with the fewest digits from `low` up to, but not including, `high`."""
    start, stop = Fraction(repr(float(low))), Fraction(repr(float(high)))
    step = Fraction(10) ** (Decimal(max(abs(low), abs(high))).adjusted() + 1)
    while True:
        first, last = ceil(start / step), ceil(stop / step) - 1
        if first <= last and low <= (bound := float((first + last + 1) // 2 * step)) < high:
            return bound
        if step < (stop - start) / 1000:  # neighbouring floats have no number between them
            return float(low)
        step /= 10


def _clause(feature: Feature, conditions: Sequence[Condition]) -> str:
    if feature.categories is not None:
        return _category_clause(feature.name, feature.categories, conditions)
    low = max((c.value for c in conditions if c.relation is Relation.ABOVE), default=None)
    high = min((c.value for c in conditions if c.relation is Relation.AT_MOST), default=None)
    if high is None:
        return f"{feature.name} is known" if low is None else f"{feature.name} > {_number(low)}"
    return f"{'' if low is None else f'{_number(low)} < '}{feature.name} <= {_number(high)}"


def _category_clause(name: Any, categories: Sequence[str], conditions: Sequence[Condition]) -> str:
    allowed = np.all([condition.holds(np.arange(len(categories), dtype=float)) for condition in conditions], axis=0)
    # Listing what is left out would be shorter, but would seem to admit an unseen category.
    kept = list(compress(categories, allowed))
    return f"{name} = {kept[0]}" if len(kept) == 1 else f"{name} in {{{', '.join(kept)}}}"


def _number(value: float) -> str:
    """Write a number in full, with no trailing zeros."""
    if value and not 1e-7 <= abs(value) < 1e15:
        return np.format_float_scientific(value, trim="-")
    return np.format_float_positional(value + 0.0, trim="-")
