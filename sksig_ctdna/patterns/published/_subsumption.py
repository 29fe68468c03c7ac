"""Dropping the descriptions that others contain."""

import numpy as np

from ..._core.compilation import kernel
from ..._core.types import Bits, Bools, Ints
from ..search import Family


def without_subsumed(family: Family, nodes: Ints, is_higher: Bools) -> Ints:
    """Return the places of the nodes whose patients do not all lie within another of the same direction."""
    inside, kept = family.tree.sizes[nodes], []
    for places in (np.flatnonzero(is_higher), np.flatnonzero(~is_higher)):
        maximal = family.extents(places[:0])
        for chunk in family.chunks(places[np.argsort(-inside[places], kind="stable")]):
            sets = np.vstack([maximal, family.extents(nodes[chunk])])
            is_maximal = _mark_maximal(sets, len(maximal))
            kept.append(chunk[is_maximal[len(maximal) :]])
            maximal = sets[is_maximal]
    return np.sort(np.concatenate(kept))


@kernel
def _mark_maximal(sets: Bits, n_known: int) -> Bools:
    """Mark the sets that no earlier one contains. They come largest first, and the first `n_known` are maximal."""
    is_maximal, maximal, count = np.ones(len(sets), np.bool_), np.arange(len(sets)), n_known
    for row in range(n_known, len(sets)):
        for other in maximal[:count]:
            word = 0
            while word < sets.shape[1] and not sets[row, word] & ~sets[other, word]:
                word += 1
            if word == sets.shape[1]:
                is_maximal[row] = False
                break
        maximal[count] = row
        count += is_maximal[row]
    return is_maximal
