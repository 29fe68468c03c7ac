"""Chen's identity, which extends a signature along a path: the one place where it is written.

Let a straight segment have the increment Δ, and let the word w be its prefix v and then the letter i. In Horner's form,

    B(w, m) = S(w) / m! + B(v, m + 1) Δᵢ,    B(empty word, m) = 1 / m!,

and the segment turns S(w) into B(w, 0). Words are visited depth first, each for a run of segments at once. So a term
stays in a register along the run, and only one word of each length has its B in memory, however large the signature.

Most words are leaves, which no other word extends. They need only B(w, 1) of their prefix w, so they are extended in
the same pass as w, and that B stays in a register too.
"""

import math
from typing import Any

from .._core.compilation import inlined, subroutine
from .._core.types import Array, Floats
from ._lanes import aligned_rows, load, multiply, multiply_add, store

#: Segments in a run. The increments of nine channels then fill half of a small first-level cache.
RUN = 32
#: What one pass takes on: values of B to store, or leaves. They fit in the sixteen registers of AVX2.
MOST_STORED, MOST_LEAVES = 2, 4


def horner_row(length: int, depth: int) -> int:
    """Return where the B of words of a length start. Row ``m * RUN + segment`` from there holds B(w, m)."""
    return length * (depth + 2) * RUN


def horner_rows(depth: int) -> Floats:
    """Return the workspace for B, with that of the empty word filled in."""
    rows = aligned_rows(horner_row(depth + 1, depth))
    for m in range(depth + 2):
        rows[m * RUN : (m + 1) * RUN] = 1 / math.factorial(m)
    return rows


@subroutine
def extend(passes: Array, terms: int, horner: int, increments: int, n_segments: int, afresh: bool) -> None:
    """Extend the terms by a run of segments, or start them `afresh` from row 0, which holds zeros.

    `passes` come from `plan_passes`. `terms`, `horner` and `increments` are addresses of rows.
    Row ``letter * RUN + segment`` holds an increment.
    """
    for number in range(len(passes)):
        this = passes[number]
        term = load(terms, 0 if afresh else this.row)
        if this.m:
            term = _store_horner(term, this, horner, increments, n_segments)
        else:
            term = _extend_leaves(term, this, terms, horner, increments, n_segments, afresh)
        if this.is_last:
            store(terms, this.row, term)


@inlined
def _store_horner(term: Any, this: Any, horner: int, increments: int, n_segments: int) -> Any:
    """Store B(w, m), and perhaps B(w, m + 1), for each segment. Return the word's new term."""
    increment, prefix, own, m, count = this.increment, this.prefix, this.own, this.m * RUN, this.count
    weight, next_weight = load(horner, m), load(horner, m + RUN)
    for segment in range(n_segments):
        step = load(increments, increment + segment)
        above = load(horner, prefix + m + RUN + segment)
        store(horner, own + m + segment, multiply_add(multiply(term, weight), above, step))
        if count > 1:
            above = load(horner, prefix + m + 2 * RUN + segment)
            store(horner, own + m + RUN + segment, multiply_add(multiply(term, next_weight), above, step))
        term = multiply_add(term, load(horner, prefix + RUN + segment), step)
    return term


@inlined
def _extend_leaves(
    term: Any, this: Any, terms: int, horner: int, increments: int, n_segments: int, afresh: bool
) -> Any:
    """Extend some leaves of a word, and return the word's new term."""
    increment, prefix, count = this.increment, this.prefix, this.count
    leaf, leaf_increment = this.leaf, this.leaf_increment
    first = second = third = fourth = load(terms, 0)
    if not afresh:  # a leaf that is not there reads the first one's row, and is never stored
        first, second = load(terms, leaf), load(terms, leaf + (count > 1))
        third, fourth = load(terms, leaf + 2 * (count > 2)), load(terms, leaf + 3 * (count > 3))
    for segment in range(n_segments):
        step = load(increments, increment + segment)
        above = multiply_add(term, load(horner, prefix + 2 * RUN + segment), step)
        term = multiply_add(term, load(horner, prefix + RUN + segment), step)
        first = multiply_add(first, above, load(increments, leaf_increment + segment))
        if count > 1:
            second = multiply_add(second, above, load(increments, leaf_increment + RUN + segment))
        if count > 2:
            third = multiply_add(third, above, load(increments, leaf_increment + 2 * RUN + segment))
        if count > 3:
            fourth = multiply_add(fourth, above, load(increments, leaf_increment + 3 * RUN + segment))
    if count > 0:
        store(terms, leaf, first)
    if count > 1:
        store(terms, leaf + 1, second)
    if count > 2:
        store(terms, leaf + 2, third)
    if count > 3:
        store(terms, leaf + 3, fourth)
    return term
