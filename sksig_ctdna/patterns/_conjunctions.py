"""The distinct sets of patients that a few conditions can describe, each with its shortest conjunction."""

import numpy as np

from .._core.compilation import inlined, kernel
from .._core.types import Bits, Ints
from ._bits import popcount
from ._scaling import Scaling

# Words of candidate sets per call, so that Ctrl-C gets through.
_BATCH_WORDS = 2**26
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def short_conjunctions(scaling: Scaling, max_conditions: int, min_size: int, limit: int) -> tuple[Ints, Ints] | None:
    """Return each node's parent and added condition, shorter conjunctions first. None if there are over `limit`.

    Node 0 is the empty conjunction.
    """
    limit = min(limit, (len(scaling.conditions) + 1) ** min(max_conditions, 64))
    parents, conditions = np.zeros(limit + 2, np.int32), np.zeros(limit + 2, np.int32)
    hashes, slots = np.zeros(limit + 2, np.uint64), np.zeros(1 << (2 * limit + 4).bit_length() - 1, np.int32)
    conditions[0], n_nodes, level = -1, 1, range(1)
    batch = max(_BATCH_WORDS // max(scaling.members.size, 1), 1)
    for _ in range(max_conditions):
        for first in level[::batch]:
            span = first, min(first + batch, level.stop)
            n_nodes = _extend(
                scaling.members, scaling.everyone, min_size, *span, n_nodes, parents, conditions, hashes, slots
            )
            if n_nodes > limit + 1:
                return None
        if not (level := range(level.stop, n_nodes)):
            break
    return parents[:n_nodes].copy(), conditions[:n_nodes].copy()


@kernel
def _extend(
    members: Bits,
    everyone: Bits,
    min_size: int,
    first: int,
    stop: int,
    n_nodes: int,
    parents: Ints,
    conditions: Ints,
    hashes: Bits,
    slots: Ints,
) -> int:
    """Add one later condition to each of some nodes, and keep the sets not seen before. Return the number of nodes."""
    scratch = np.empty((2, len(everyone)), np.uint64)
    for parent in range(first, stop):
        _rebuild(parent, parents, conditions, members, everyone, scratch, 0)
        for condition in range(conditions[parent] + 1, len(members)):
            size, digest, lost = 0, np.uint64(0), np.uint64(0)
            for word in range(len(everyone)):
                child = scratch[0, word] & members[condition, word]
                size += popcount(child)
                lost |= child ^ scratch[0, word]
                mixed = (child ^ (child >> np.uint64(29))) * (_MIXER * np.uint64(2 * word + 1))
                digest += mixed ^ (mixed >> np.uint64(32))
            if size < min_size or not lost:
                continue
            slot = np.int64(digest >> np.uint64(1)) & (len(slots) - 1)
            while slots[slot]:
                if hashes[slots[slot]] == digest:
                    _rebuild(slots[slot], parents, conditions, members, everyone, scratch, 1)
                    differences = np.uint64(0)
                    for word in range(len(everyone)):
                        differences |= scratch[1, word] ^ (scratch[0, word] & members[condition, word])
                    if not differences:
                        break
                slot = (slot + 1) & (len(slots) - 1)
            if not slots[slot]:
                slots[slot], parents[n_nodes], conditions[n_nodes], hashes[n_nodes] = n_nodes, parent, condition, digest
                n_nodes += 1
                if n_nodes == len(parents):
                    return n_nodes
    return n_nodes


@kernel
def extents_of(nodes: Ints, parents: Ints, conditions: Ints, members: Bits, everyone: Bits) -> Bits:
    """Return the patients of each node."""
    extents = np.empty((len(nodes), len(everyone)), np.uint64)
    for row in range(len(nodes)):
        _rebuild(nodes[row], parents, conditions, members, everyone, extents, row)
    return extents


@inlined
def _rebuild(node: int, parents: Ints, conditions: Ints, members: Bits, everyone: Bits, out: Bits, row: int) -> None:
    for word in range(len(everyone)):
        out[row, word] = everyone[word]
    while node:
        for word in range(len(everyone)):
            out[row, word] &= members[conditions[node], word]
        node = parents[node]
