"""Chen's identity, which extends a signature along a path: the one place where it is written.

Let a straight segment have the increment Δ, and let the word w be its prefix v and then the letter i. In Horner's form,

    B(w, m) = S(w) / m! + B(v, m + 1) Δᵢ,    B(empty word, m) = 1 / m!,

and the segment turns S(w) into B(w, 0). Words are visited depth first, each for a run of segments at once. So a term
stays in a register along the run, and only one word of each length has its B in memory, however large the signature.
"""

import math

from .._core.compilation import subroutine
from .._core.types import Floats, Ints
from ._lanes import aligned_rows, load, multiply, multiply_add, store

#: Segments in a run. The increments of nine channels then fill half of a small first-level cache.
RUN = 16


def horner_rows(depth: int) -> Floats:
    """Return the workspace for B, by length of word, m and segment, with that of the empty word filled in."""
    rows = aligned_rows((depth + 1) ** 2 * RUN)
    for m in range(depth + 1):
        rows[m * RUN : (m + 1) * RUN] = 1 / math.factorial(m)
    return rows


@subroutine
def extend(tree: Ints, depth: int, terms: int, horner: int, increments: int, n_segments: int, afresh: bool) -> None:
    """Extend the terms by a run of segments, or start them `afresh` from row 0, which holds zeros.

    `terms`, `horner` and `increments` are addresses of rows. Row ``letter * RUN + segment`` holds an increment.
    """
    node = 0
    while node < len(tree):
        own, prefix = tree[node, 2] * (depth + 1) * RUN, (tree[node, 2] - 1) * (depth + 1) * RUN
        term = start = load(terms, 0 if afresh else tree[node, 0])
        increment = tree[node, 1] * RUN
        if tree[node, 3]:
            for m in range(1, tree[node, 3] + 1):
                term, inverse_factorial = start, load(horner, m * RUN)
                for segment in range(n_segments):
                    step, above = load(increments, increment + segment), load(horner, prefix + (m + 1) * RUN + segment)
                    store(horner, own + m * RUN + segment, multiply_add(multiply(term, inverse_factorial), above, step))
                    term = multiply_add(term, load(horner, prefix + RUN + segment), step)
            store(terms, tree[node, 0], term)
            node += 1
            continue
        # Most words have no extension. Three of one prefix take no longer than one, which waits for its own results.
        second, third = node + min(tree[node, 4], 1), node + min(tree[node, 4], 2)
        second_term, second_increment = load(terms, 0 if afresh else tree[second, 0]), tree[second, 1] * RUN
        third_term, third_increment = load(terms, 0 if afresh else tree[third, 0]), tree[third, 1] * RUN
        for segment in range(n_segments):
            above = load(horner, prefix + RUN + segment)
            term = multiply_add(term, above, load(increments, increment + segment))
            second_term = multiply_add(second_term, above, load(increments, second_increment + segment))
            third_term = multiply_add(third_term, above, load(increments, third_increment + segment))
        store(terms, tree[node, 0], term)
        store(terms, tree[second, 0], second_term)
        store(terms, tree[third, 0], third_term)
        node = third + 1
