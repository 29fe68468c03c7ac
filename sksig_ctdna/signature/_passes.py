"""The order of work in `_chen.extend`: a list of passes, each of which is one loop over a run of segments."""

from collections.abc import Sequence

import numpy as np

from .._core.types import Array
from ._chen import MOST_LEAVES, MOST_STORED, RUN, horner_row
from ._words import Word

_FIELDS = (
    "row",  # of the word's term
    "increment",  # the first row of its last letter's increments
    "prefix",  # where the prefix's B starts
    "own",  # where the word's own B starts
    "m",  # the pass stores B(w, m) onwards, or extends leaves if this is 0
    "count",  # how many of either
    "leaf",  # the row of the first leaf's term
    "leaf_increment",
    "is_last",  # all of a word's passes start from its old term, so only the last stores the new one
)
_PASS = np.dtype([(field, np.int32) for field in _FIELDS])


def plan_passes(words: Sequence[Word]) -> Array:
    """Return the passes that extend some words, which are in alphabetical order and have the rows from 1 on."""
    heights = dict.fromkeys([(), *words], 0)  # how many letters a word's longest extension adds
    for word in reversed(words):
        heights[word[:-1]] = max(heights[word[:-1]], heights[word] + 1)
    leaves, passes = _leaves(words, heights), []
    for row, word in enumerate(words, 1):
        if word not in leaves:
            continue
        needed = range(1, heights[word] + 1 if heights[word] > 1 else 0)
        jobs = [(m, min(MOST_STORED, needed.stop - m), 0, 0) for m in needed[::MOST_STORED]]
        jobs += [(0, len(rows), rows[0], words[rows[0] - 1][-1] * RUN) for rows in leaves[word]]
        jobs = jobs or [(0, 0, 0, 0)]  # a single letter that nothing extends
        place = row, word[-1] * RUN, horner_row(len(word) - 1, heights[()]), horner_row(len(word), heights[()])
        passes += [(*place, *job, job is jobs[-1]) for job in jobs]
    return np.array(passes, _PASS)


def _leaves(words: Sequence[Word], heights: dict[Word, int]) -> dict[Word, list[list[int]]]:
    """Return the rows of the leaves of each word that is not one, in groups whose last letters follow each other."""
    leaves: dict[Word, list[list[int]]] = {}
    for row, word in enumerate(words, 1):
        if heights[word] or len(word) == 1:
            leaves[word] = []
            continue
        groups = leaves[word[:-1]]
        if words[row - 2] == (*word[:-1], word[-1] - 1) and len(groups[-1]) < MOST_LEAVES:
            groups[-1].append(row)
        else:
            groups.append([row])
    return leaves
