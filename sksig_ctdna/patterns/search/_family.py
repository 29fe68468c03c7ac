"""The family of descriptions that a search tests, and how its size is kept within bounds."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from math import comb

import numpy as np

from ..._core.types import Bits, Floats, Ints
from ._bits import sizes
from ._bounds import finest_bins
from ._close_by_one import close_by_one, close_on, tightest_conditions
from ._conditions import Condition, without_uninformative
from ._conjunctions import Tree, extents_of, short_conjunctions
from ._scaling import Scaling, SearchTooLargeError

#: What the default search fits itself into: descriptions, and descriptions × patients.
BUDGET = 1_000_000, 1_000_000_000
#: What no search may pass.
LIMIT = 10_000_000, 20_000_000_000

_BINS = (16, 12, 10, 8, 6, 5, 4)
_DEFAULT_CONDITIONS = 3
# The best of k independent descriptions gains 2 log(k) in chi-squared by chance. Nested ones gain about this × log(k).
_GAIN_BY_CHANCE = 1.5
# A megabyte.
_CHUNK_WORDS = 2**17


@dataclass(frozen=True)
class Family:
    """The descriptions of a search. A complete search does not know their lengths, and takes them as equal."""

    scaling: Scaling
    tree: Tree
    n_bins: int | None
    #: None if every closed description is here.
    max_conditions: int | None
    #: The patients on whom descriptions are closed, if not all.
    generators: Bits | None = None

    def extents(self, nodes: Ints) -> Bits:
        """Return the patients of some nodes."""
        scaling = self.scaling
        extents = extents_of(scaling, self.tree.parents, self.tree.conditions, nodes)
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

    def balanced(self, min_inside: int, min_outside: int) -> Ints:
        """Return the nodes with enough patients on both sides."""
        inside = self.tree.sizes
        return np.flatnonzero((inside >= min_inside) & (self.scaling.n_patients - inside >= min_outside))

    @cached_property
    def costs(self) -> Floats:
        """By length: the chi-squared that the best of so many descriptions gains by chance."""
        return np.asarray(_GAIN_BY_CHANCE * np.log(np.maximum(np.bincount(self.tree.lengths), 1)), np.float32)

    def shortest_conjunction(self, node: int, values: Floats) -> tuple[Condition, ...]:
        """Return a node's conjunction, without the conditions that exclude nobody."""
        conditions = self.conjunction(node)
        return conditions if self.max_conditions else without_uninformative(conditions, values)

    def conjunction(self, node: int) -> tuple[Condition, ...]:
        """Return a node's shortest conjunction or, in a complete search, its whole closed description."""
        scaling, places = self.scaling, []
        if self.max_conditions is None:
            places = list(
                tightest_conditions(self.extents(np.array([node]))[0], scaling.members, scaling.chain_offsets)
            )
        while self.max_conditions and node:
            places.append(self.tree.conditions[node])
            node = self.tree.parents[node]
        return tuple(scaling.conditions[place] for place in places)


def search(
    scale: Callable[[int | None], Scaling],
    n_patients: int,
    n_bins: int | str | None,
    max_conditions: int | None,
    min_size: int,
    generators: Bits | None,
) -> Family:
    """Enumerate the family. With ``n_bins="auto"``, take the finest one that fits the budget."""

    def attempt(bins: int | None, conditions: int | None, most: tuple[int, int]) -> Family | None:
        scaling, limit = scale(bins), _limit(most, n_patients)
        if conditions is None:
            return _all_closed(scaling, bins, generators, min_size, limit)
        tree = short_conjunctions(scaling, conditions, min_size, limit)
        return tree and Family(scaling, tree, bins, conditions)

    if isinstance(n_bins, str):
        ladder = [bins for bins in _BINS if bins <= finest_bins(n_patients)]
        # Only a search no deeper than the default is made shallower; a deeper one was sized by the user.
        shallower = range(max_conditions - 1, 0, -1) if max_conditions and max_conditions <= _DEFAULT_CONDITIONS else ()
        for conditions in (max_conditions, *shallower):
            if family := _finest(partial(attempt, conditions=conditions, most=BUDGET), ladder):
                return family
        n_bins, max_conditions = ladder[-1], conditions
    if family := attempt(n_bins, max_conditions, LIMIT):
        return family
    raise SearchTooLargeError(
        f"With n_bins={n_bins} and max_conditions={max_conditions} there are over {_limit(LIMIT, n_patients):,} "
        f"descriptions, the limit for {n_patients:,} patients. Lower max_conditions or n_bins, raise min_size, or use "
        "fewer features."
    )


def _limit(most: tuple[int, int], n_patients: int) -> int:
    return min(most[0], most[1] // n_patients)


def _finest(attempt: Callable[[int], Family | None], ladder: list[int]) -> Family | None:
    """Try the most bins, which usually fit, and then bisect the rest."""
    found, low, high, rung = None, 0, len(ladder), 0
    while low < high:
        if family := attempt(ladder[rung]):
            found, high = family, rung
        else:
            low = rung + 1
        rung = (low + high) // 2
    return found


def _all_closed(scaling: Scaling, bins: int | None, closed_on: Bits | None, min_size: int, limit: int) -> Family | None:
    generators = scaling.everyone if closed_on is None else closed_on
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
    tree = Tree(parents, conditions, np.empty_like(parents), np.full_like(parents, _DEFAULT_CONDITIONS))
    family = Family(scaling, tree, bins, None, closed_on)
    tree.sizes[:] = np.concatenate([sizes(extents) for extents in family.stream(np.arange(len(parents)))])
    return family
