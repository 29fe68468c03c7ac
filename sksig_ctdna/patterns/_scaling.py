"""Scaling: the yes-or-no conditions from which descriptions are built."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any, NamedTuple

import numpy as np

from .._core.types import Bits, Bools, Floats, Ints
from ..cohort import to_offsets
from ._bits import pack
from ._features import Feature

#: Conditions × patients: 250 MB of bits.
MAX_CELLS = 2_000_000_000
# Values this close differ by rounding only, and no bound goes between them.
_SAME = 1e-12


class SearchTooLargeError(ValueError):
    """The search is past a limit."""


class Relation(Enum):
    """How a condition compares a feature with its value."""

    AT_MOST = "<="
    ABOVE = ">"
    NOT = "!="
    KNOWN = "is known"


class Condition(NamedTuple):
    """One bound or one excluded category. A missing value meets no condition."""

    feature: int
    relation: Relation
    value: float = np.nan

    def holds(self, values: Floats) -> Bools:
        """Return which patients meet the condition, given this feature's values."""
        if self.relation is Relation.AT_MOST:
            return values <= self.value
        if self.relation is Relation.ABOVE:
            return values > self.value
        meets: Bools = ~np.isnan(values) & (values != self.value)
        return meets


@dataclass(frozen=True)
class Scaling:
    """Conditions in chains. Along a chain, each condition is tighter than the one before."""

    conditions: list[Condition]
    chain_offsets: Ints
    #: The patients who meet each condition.
    members: Bits
    n_patients: int

    @property
    def everyone(self) -> Bits:
        """The set of all patients."""
        return pack(np.ones(self.n_patients, bool))


def scale(features: Sequence[Feature], values: Floats, n_bins: int | None, cut_points: Mapping[Any, Floats]) -> Scaling:
    """Return the conditions for features × patients. Without `n_bins`, every distinct value is a bound."""
    chains: list[list[Condition]] = []
    for place, (feature, column) in enumerate(zip(features, values, strict=True)):
        known = column[~np.isnan(column)]
        if 0 < len(known) < len(column):
            chains.append([Condition(place, Relation.KNOWN)])
        if not feature.ordered:
            categories = np.unique(known)
            chains += [[Condition(place, Relation.NOT, value)] for value in categories if len(categories) > 1]
            continue
        bounds = cut_points.get(feature.name, None)
        if bounds is None:
            bounds = _bounds(known, None if feature.categories else n_bins)
        chains.append([Condition(place, Relation.ABOVE, bound) for bound in bounds])
        chains.append([Condition(place, Relation.AT_MOST, bound) for bound in bounds[::-1]])
    chains = sorted(filter(None, chains), key=len)  # long chains last make Close-by-One fail fewer candidates
    conditions, n_patients = [condition for chain in chains for condition in chain], values.shape[1]
    if len(conditions) * n_patients > MAX_CELLS:
        raise SearchTooLargeError(
            f"{len(conditions):,} conditions on {n_patients:,} patients is over the limit of {MAX_CELLS:,} in all. "
            "Lower n_bins, or use fewer features."
        )
    members = np.empty((len(conditions), -(-n_patients // 64)), np.uint64)
    for row, condition in enumerate(conditions):
        members[row] = pack(condition.holds(values[condition.feature]))
    return Scaling(conditions, to_offsets(np.array([len(chain) for chain in chains], int)), members, n_patients)


def _bounds(values: Floats, n_bins: int | None) -> Floats:
    """Return the values that have a gap above them: all, or the nearest to each quantile."""
    distinct, counts = np.unique(values, return_counts=True)
    has_gap = np.diff(distinct) > _SAME * np.abs(distinct[1:])
    bounds, shares = distinct[:-1][has_gap], np.cumsum(counts)[:-1][has_gap] / len(values)
    if n_bins is None or len(bounds) < n_bins:
        return bounds
    nearest = np.searchsorted((shares[:-1] + shares[1:]) / 2, np.arange(1, n_bins) / n_bins)
    return bounds[np.unique(nearest)]
