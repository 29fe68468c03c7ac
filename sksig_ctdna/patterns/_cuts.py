"""Cutting a points total into groups."""

import numpy as np

from .._core.types import Floats, Ints


def best_cuts(totals: Ints, observed: Floats, expected: Floats, n_groups: int, min_size: int) -> Ints | None:
    """Return the lowest total of each group but the first, or None if the patients cannot fill so many groups.

    The cuts maximise concordance: the area under the curve of observed against expected events.
    """
    levels, level_of = np.unique(totals, return_inverse=True)
    size, excess, exposed = (
        np.append(0, np.cumsum(np.bincount(level_of, weights))) for weights in (None, observed - expected, expected)
    )
    # The worth of a group made of the levels from one row's place up to one column's.
    worth = (excess - excess[:, None]) * (exposed + exposed[:, None])
    worth[size - size[:, None] < min_size] = -np.inf
    best, starts = worth[0], []
    for _ in range(n_groups - 1):
        options = best[:, None] + worth
        starts.append(options.argmax(axis=0))
        best = options.max(axis=0)
    if not np.isfinite(best[-1]):
        return None
    places = [len(levels)]
    for start in reversed(starts):
        places.append(start[places[-1]])
    cuts: Ints = levels[places[:0:-1]]
    return cuts
