"""Close-by-One: every closed description exactly once, in batches, with memory for one branch only."""

from collections.abc import Iterator

import numpy as np

from ..._core.compilation import kernel
from ..._core.types import Bits, Ints
from ._bits import popcount
from ._scaling import Scaling

_BATCH_WORDS = 2**16
# What is remembered at each depth of the search.
_NODE, _CHAIN, _GUARDS = range(3)


def close_by_one(scaling: Scaling, generators: Bits, min_size: int) -> Iterator[tuple[Ints, Ints, Bits]]:
    """Yield the parents, the added conditions and the patients of the descriptions below the root, which is node 0.

    The descriptions are those closed on the `generators`. The next batch overwrites the arrays.
    """
    n_words, n_chains = len(generators), len(scaling.chain_offsets) - 1
    max_depth = min(scaling.n_patients, len(scaling.conditions)) + 2
    branch, frames = np.empty((max_depth, n_words), np.uint64), np.zeros((max_depth, 3), np.int64)
    steps, guards = np.empty((max_depth, n_chains), np.uint32), np.zeros(n_chains + 1, np.uint32)
    branch[0], steps[0] = scaling.everyone, scaling.chain_offsets[:-1]
    excluded, size = generators & ~scaling.members, max(_BATCH_WORDS // n_words, 16)
    batch = np.empty(size, np.int64), np.empty(size, np.int32), np.empty((size, n_words), np.uint64)
    context = scaling.members, excluded, generators, scaling.chain_offsets[1:], min_size
    depth, n_nodes = 0, 1
    while depth >= 0:
        depth, found = _resume(*context, branch, frames, steps, guards, depth, n_nodes, *batch)
        n_nodes += found
        yield batch[0][:found], batch[1][:found], batch[2][:found]


@kernel
def _resume(
    members: Bits,
    excluded: Bits,
    generators: Bits,
    chain_ends: Ints,
    min_size: int,
    branch: Bits,
    frames: Ints,
    steps: Ints,
    guards: Ints,
    depth: int,
    first_node: int,
    parents: Ints,
    conditions: Ints,
    extents: Bits,
) -> tuple[int, int]:
    """Search until the batch is full or `depth` falls below zero. Return the depth and the number found.

    A child tightens one chain by one step: to the first condition that excludes some generator. That step then guards
    the later chains. A child that meets a guard was reached through the guard's own chain already.
    """
    n_words, found = np.uint64(len(generators)), 0
    while depth >= 0 and found < len(parents):
        here, below = np.uint64(depth), np.uint64(depth + 1)
        chain, n_guards = np.uint64(frames[here, _CHAIN]), np.uint64(frames[here, _GUARDS])
        if chain == len(chain_ends):
            depth -= 1
            if depth >= 0:
                guards[frames[depth, _GUARDS] - 1] = steps[depth, frames[depth, _CHAIN] - 1]
            continue
        frames[here, _CHAIN] += 1

        step, cuts = np.uint64(steps[here, chain]), np.uint64(0)
        while step < np.uint64(chain_ends[chain]):
            for word in range(n_words):
                cuts |= branch[here, word] & excluded[step, word]
            if cuts:
                break
            step += np.uint64(1)
        steps[here, chain] = step
        if not cuts:
            continue
        guards[n_guards] = step
        frames[here, _GUARDS] += 1

        size, generated = 0, np.uint64(0)
        for word in range(n_words):
            child = branch[below, word] = branch[here, word] & members[step, word]
            size += popcount(child)
            generated |= child & generators[word]
        is_new = size >= min_size and generated != 0
        while is_new and n_guards:
            n_guards -= np.uint64(1)
            guard, place, outside = guards[n_guards], np.uint64(0), np.uint64(0)
            while place < n_words and not outside:
                following = min(place + np.uint64(1), n_words - np.uint64(1))  # two words a turn halve the branches
                outside = (
                    branch[below, place] & excluded[guard, place]
                    | branch[below, following] & excluded[guard, following]
                )
                place += np.uint64(2)
            is_new = outside != 0
        if not is_new:
            continue

        parents[found], conditions[found] = frames[here, _NODE], step
        for word in range(n_words):
            extents[found, word] = branch[below, word]
        for later in range(chain, np.uint64(len(chain_ends))):
            steps[below, later] = steps[here, later]
        steps[below, chain] += 1
        frames[below, _NODE], frames[below, _CHAIN] = first_node + found, chain
        frames[below, _GUARDS] = frames[here, _GUARDS] - 1
        found += 1
        depth += 1
    return depth, found


@kernel
def tightest_conditions(extent: Bits, members: Bits, chain_offsets: Ints) -> Ints:
    """Return the closed description of a set: in each chain, the last condition that all its patients meet."""
    met, count = np.empty(len(chain_offsets), np.int64), 0
    for chain in range(len(chain_offsets) - 1):
        low, high = chain_offsets[chain], chain_offsets[chain + 1]
        while low < high:
            middle, outside = (low + high) // 2, np.uint64(0)
            for word in range(len(extent)):
                outside |= extent[word] & ~members[middle, word]
            low, high = (low, middle) if outside else (middle + 1, high)
        if low > chain_offsets[chain]:
            met[count] = low - 1
            count += 1
    return met[:count]


@kernel
def close_on(generators: Bits, extents: Bits, members: Bits, chain_offsets: Ints) -> None:
    """Shrink each set to the patients who meet the closed description of its generators."""
    for row in range(len(extents)):
        for condition in tightest_conditions(extents[row] & generators, members, chain_offsets):
            for word in range(len(generators)):
                extents[row, word] &= members[condition, word]
