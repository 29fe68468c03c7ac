"""The distinct sets of patients that a few conditions can describe, each with its shortest conjunction."""

from typing import NamedTuple

import numpy as np

from ..._core.compilation import kernel
from ..._core.types import Bits, Ints
from ._bits import popcount
from ._scaling import Scaling

# Words of candidate sets per call, so that Ctrl-C gets through.
_BATCH_WORDS = 2**26
# Knuth's multiplier for hashing: 2⁶⁴ over the golden ratio.
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Tree(NamedTuple):
    """Descriptions by node: each is its parent with one more condition. Node 0 is the empty conjunction."""

    parents: Ints
    conditions: Ints
    sizes: Ints
    lengths: Ints


def short_conjunctions(scaling: Scaling, max_conditions: int, min_size: int, limit: int) -> Tree | None:
    """Return the tree, shorter conjunctions first, or None if there are over `limit`."""
    limit, members = min(limit, (len(scaling.conditions) + 1) ** min(max_conditions, 64)), scaling.members
    parents, conditions, sizes, lengths = np.zeros((4, limit + 2), np.int32)
    hashes, slots = np.zeros(limit + 2, np.uint64), np.zeros(1 << (2 * limit + 4).bit_length() - 1, np.int32)
    mixers = np.arange(1, 2 * members.shape[1], 2, dtype=np.uint64) * _MIXER
    tree, scratch = (parents, conditions, sizes), np.empty_like(mixers)
    conditions[0], sizes[0], n_nodes, level = -1, scaling.n_patients, 1, range(1)
    batch = max(_BATCH_WORDS // max(members.size, 1), 1)
    for length in range(1, max_conditions + 1):
        for first in level[::batch]:
            nodes = np.arange(first, min(first + batch, level.stop))
            extents = extents_of(scaling, parents, conditions, nodes)
            n_nodes = _extend(members, extents, min_size, first, n_nodes, *tree, hashes, slots, mixers, scratch)
            if n_nodes > limit + 1:
                return None
        if not (level := range(level.stop, n_nodes)):
            break
        lengths[level.start : level.stop] = length
    return Tree(parents[:n_nodes], conditions[:n_nodes], sizes[:n_nodes], lengths[:n_nodes])


def extents_of(scaling: Scaling, parents: Ints, conditions: Ints, nodes: Ints) -> Bits:
    """Return the patients of each node."""
    extents = np.tile(scaling.everyone, (len(nodes), 1))
    _narrow(extents, np.ascontiguousarray(nodes, np.int64), parents, conditions, scaling.members)
    return extents


@kernel
def _narrow(extents: Bits, nodes: Ints, parents: Ints, conditions: Ints, members: Bits) -> None:
    for row in range(len(nodes)):
        node = nodes[row]
        while node:
            condition = np.uint64(conditions[node])
            for word in range(extents.shape[1]):
                extents[row, word] &= members[condition, word]
            node = parents[node]


@kernel
def _extend(
    members: Bits,
    extents: Bits,
    min_size: int,
    first: int,
    n_nodes: int,
    parents: Ints,
    conditions: Ints,
    sizes: Ints,
    hashes: Bits,
    slots: Ints,
    mixers: Bits,
    child: Bits,
) -> int:
    """Add one later condition to each node from `first` on, and keep the sets not seen before. Return their number."""
    n_words = len(child)
    for row in range(len(extents)):
        parent = first + row
        for condition in range(conditions[parent] + 1, len(members)):
            size, digest = 0, np.uint64(0)
            for word in range(n_words):
                bits = child[word] = extents[row, word] & members[np.uint64(condition), word]
                size += popcount(bits)
                mixed = (bits ^ (bits >> np.uint64(29))) * mixers[word]
                digest += mixed ^ (mixed >> np.uint64(32))
            if size < min_size or size == sizes[parent]:
                continue
            slot = np.int64(digest >> np.uint64(1)) & (len(slots) - 1)
            while slots[slot]:
                node = slots[slot]
                if hashes[node] == digest and sizes[node] == size:
                    outside = np.uint64(0)
                    while node:
                        for word in range(n_words):
                            outside |= child[word] & ~members[conditions[node], word]
                        node = parents[node]
                    if not outside:
                        break
                slot = (slot + 1) & (len(slots) - 1)
            if not slots[slot]:
                slots[slot], hashes[n_nodes] = n_nodes, digest
                parents[n_nodes], conditions[n_nodes], sizes[n_nodes] = parent, condition, size
                n_nodes += 1
                if n_nodes == len(parents):
                    return n_nodes
    return n_nodes
