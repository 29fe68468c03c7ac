"""Scaling: the yes-or-no conditions from which descriptions are built."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..._core.types import Bits, Floats, Ints
from ...cohort import Covariate, to_offsets
from ._bits import pack
from ._bounds import round_bounds
from ._conditions import Condition

#: Conditions × patients: 250 MB of bits.
MAX_CELLS = 2_000_000_000


class SearchTooLargeError(ValueError):
    """The search is past a limit."""


@dataclass(frozen=True)
class Scaling:
    """Conditions in chains. Along a chain, each condition is tighter than the one before."""

    conditions: list[Condition]
    chain_offsets: Ints
    #: The patients who meet each condition.
    members: Bits
    n_patients: int

    @cached_property
    def everyone(self) -> Bits:
        """The set of all patients."""
        return pack(np.ones(self.n_patients, bool))


def scale(
    features: Sequence[Covariate], values: Floats, n_bins: int | None, cut_points: Mapping[Any, Floats]
) -> Scaling:
    """Return the conditions for features × patients. Without `n_bins`, every distinct value is a bound."""
    chains: list[list[Condition]] = []
    for place, (feature, column) in enumerate(zip(features, values, strict=True)):
        known = column[~np.isnan(column)]
        if 0 < len(known) < len(column):
            chains.append([Condition(place, "is known")])
        if not feature.ordered:
            categories = np.unique(known).tolist()
            chains += [[Condition(place, "!=", value)] for value in categories if len(categories) > 1]
            continue
        bounds = bounds_of(feature, known, n_bins, cut_points).tolist()
        chains.append([Condition(place, ">", bound) for bound in bounds])
        chains.append([Condition(place, "<=", bound) for bound in bounds[::-1]])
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


def bounds_of(feature: Covariate, known: Floats, n_bins: int | None, cut_points: Mapping[Any, Floats]) -> Floats:
    """Return where a feature may be cut, given its known values. Categories are cut after each but the last."""
    if feature.categories is not None:
        return np.unique(known)[:-1]
    return cut_points[feature.name] if feature.name in cut_points else round_bounds(known, n_bins)
