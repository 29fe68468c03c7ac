"""Chen's identity, which extends a signature along a path: the one place where it is written.

Let a straight segment have the increment Δ, and let the word w be its prefix v and then the letter i. In Horner's form,

    B(w, m) = S(w) / m! + B(v, m + 1) Δᵢ,    B(empty word, m) = 1 / m!,

and the segment turns S(w) into B(w, 0). Words are visited depth first, each for a run of segments at once. So a term
stays in a register along the run, and only one word of each length has its B in memory, however large the signature.
"""

import math

from .._core.compilation import kernel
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


@kernel
def extend(tree: Ints, depth: int, terms: int, horner: int, increments: int, n_segments: int, afresh: bool) -> None:
    """Extend the terms by a run of segments, or start them `afresh` from row 0, which holds zeros.

    `terms`, `horner` and `increments` are addresses of rows. Row ``letter * RUN + segment`` holds an increment.
    """
    for node in range(len(tree)):
        row, increment, length = tree[node, 0], tree[node, 1] * RUN, tree[node, 2]
        own, prefix = length * (depth + 1) * RUN, (length - 1) * (depth + 1) * RUN
        term = start = load(terms, 0 if afresh else row)
        if tree[node, 3] == 0:
            for segment in range(n_segments):
                term = multiply_add(term, load(horner, prefix + RUN + segment), load(increments, increment + segment))
        for m in range(1, tree[node, 3] + 1):
            term, inverse_factorial = start, load(horner, m * RUN)
            for segment in range(n_segments):
                step, above = load(increments, increment + segment), load(horner, prefix + (m + 1) * RUN + segment)
                store(horner, own + m * RUN + segment, multiply_add(multiply(term, inverse_factorial), above, step))
                term = multiply_add(term, load(horner, prefix + RUN + segment), step)
        store(terms, row, term)
