"""The family of descriptions that a search tests, and how its size is kept within bounds."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from math import comb

import numpy as np

from .._core.types import Bits, Floats, Ints
from ._bits import sizes
from ._close_by_one import close_by_one, close_on, tightest_conditions
from ._conjunctions import extents_of, short_conjunctions
from ._scaling import Condition, Scaling, SearchTooLargeError

#: What the default search fits itself into: descriptions, and descriptions × patients.
BUDGET = 1_000_000, 1_000_000_000
#: What no search may pass.
LIMIT = 10_000_000, 20_000_000_000

_BINS = (16, 12, 10, 8, 6, 5, 4)
# In smaller cohorts, bounds finer than deciles add luck and no accuracy.
_LARGE_COHORT, _DECILES = 1000, 10
_DEFAULT_CONDITIONS = 3
_CHUNK_WORDS = 2**17


@dataclass(frozen=True)
class Family:
    """Descriptions as a tree, eight bytes each: a node is its parent with one more condition."""

    scaling: Scaling
    parents: Ints
    conditions: Ints
    n_bins: int | None
    #: None if every closed description is here.
    max_conditions: int | None
    #: The patients on whom descriptions are closed, if not all.
    generators: Bits | None = None

    def extents(self, nodes: Ints) -> Bits:
        """Return the patients of some nodes."""
        scaling = self.scaling
        extents = extents_of(nodes, self.parents, self.conditions, scaling.members, scaling.everyone)
        if self.generators is not None:
            close_on(self.generators, extents, scaling.members, scaling.chain_offsets)
        return extents

    def chunks(self, nodes: Ints) -> list[Ints]:
        """Split nodes into runs whose extents take a megabyte at most. There is always one run."""
        size = max(_CHUNK_WORDS // max(self.scaling.members.shape[1], 16), 16)
        return [nodes[first : first + size] for first in range(0, max(len(nodes), 1), size)]

    def stream(self, nodes: Ints) -> Iterator[Bits]:
        """Yield the patients of the nodes, a chunk at a time."""
        return map(self.extents, self.chunks(nodes))

    def sizes(self, nodes: Ints) -> Ints:
        """Return the number of patients of each node."""
        return np.concatenate([sizes(extents) for extents in self.stream(nodes)])

    def balanced(self, min_inside: int, min_outside: int) -> Ints:
        """Return the nodes with enough patients on both sides."""
        inside = self.sizes(np.arange(len(self.parents)))
        return np.flatnonzero((inside >= min_inside) & (self.scaling.n_patients - inside >= min_outside))

    @cached_property
    def lengths(self) -> Ints:
        """The number of conditions of each node. A complete search does not know them, and takes them as equal."""
        lengths = np.full(len(self.parents), 0 if self.max_conditions else _DEFAULT_CONDITIONS, np.int16)
        ancestors: Ints = np.arange(len(self.parents) if self.max_conditions else 0)
        while ancestors.any():
            lengths += ancestors > 0
            ancestors = self.parents[ancestors]
        return lengths

    @cached_property
    def costs(self) -> Floats:
        """By length: the chi-squared that the best of so many descriptions gains by luck.

        Independent ones would gain 2 log(count). Nested descriptions are far from independent.
        """
        return np.asarray(1.5 * np.log(np.maximum(np.bincount(self.lengths), 1)), np.float32)

    def conjunction(self, node: int) -> list[Condition]:
        """Return a node's shortest conjunction or, in a complete search, its whole closed description."""
        scaling, places = self.scaling, []
        if self.max_conditions is None:
            places = list(
                tightest_conditions(self.extents(np.array([node]))[0], scaling.members, scaling.chain_offsets)
            )
        while self.max_conditions and node:
            places.append(self.conditions[node])
            node = self.parents[node]
        return [scaling.conditions[place] for place in places]


def search(
    scale: Callable[[int | None], Scaling],
    n_patients: int,
    n_bins: int | str | None,
    max_conditions: int | None,
    min_size: int,
    generators: Bits | None,
) -> Family:
    """Enumerate the family. With ``n_bins="auto"``, take the finest one that fits the budget."""
    plans: list[tuple[int | None, int | None]] = [(n_bins, max_conditions)] if not isinstance(n_bins, str) else []
    if not plans:
        # Only a search no deeper than the default is made shallower; a deeper one was sized by the user.
        shallower = range(max_conditions - 1, 0, -1) if max_conditions and max_conditions <= _DEFAULT_CONDITIONS else ()
        ladder = [bins for bins in _BINS if bins <= _DECILES or n_patients >= _LARGE_COHORT]
        plans = [(bins, conditions) for conditions in (max_conditions, *shallower) for bins in ladder]
    for plan, (bins, conditions) in enumerate(plans, 1):
        most, most_cells = LIMIT if plan == len(plans) else BUDGET
        scaling, limit = scale(bins), min(most, most_cells // n_patients)
        if conditions is None:
            tree = _all_closed(scaling, scaling.everyone if generators is None else generators, min_size, limit)
        else:
            tree = short_conjunctions(scaling, conditions, min_size, limit)
        if tree is not None:
            return Family(scaling, *tree, bins, conditions, generators)
    raise SearchTooLargeError(
        f"With n_bins={bins} and max_conditions={conditions} there are over {limit:,} descriptions, the limit for "
        f"{n_patients:,} patients. Lower max_conditions or n_bins, raise min_size, or use fewer features."
    )


def _all_closed(scaling: Scaling, generators: Bits, min_size: int, limit: int) -> tuple[Ints, Ints] | None:
    # Close-by-One is slow on a wide table, where short conjunctions alone soon show that the limit is passed.
    on_generators = replace(scaling, members=np.unique(scaling.members & generators, axis=0))
    enough = next((k for k in range(1, 6) if comb(len(on_generators.members), k) > 10 * limit), None)
    if enough and short_conjunctions(on_generators, enough, min_size, limit + 1) is None:
        return None
    parts, count = [np.zeros((2, 1), np.int32)], 0
    for parents, conditions, _ in close_by_one(scaling, generators, min_size):
        if (count := count + len(parents)) > limit:
            return None
        parts.append(np.array([parents, conditions], np.int32))
    parents, conditions = np.concatenate(parts, axis=1)
    return parents, conditions
