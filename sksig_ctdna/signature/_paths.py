"""From draws to the points of a path: the log scale, and markers that were not measured together."""

import numpy as np

from .._core.compilation import kernel
from .._core.types import Bools, Floats, Ints
from ..cohort import Draws

_FLOOR_QUANTILES = 0.05, 0.5


def floor_of(levels: Floats) -> float:
    """Return the level below which noise stops being proportional to the level, or 1 if none is positive.

    It is a quantile of the positive levels, equal to the share of zeros but kept from 5% to 50%: the more results
    fall under the detection limit, the more of the rest are blips just above it.
    """
    if not len(positive := levels[levels > 0]):
        return 1.0
    n_zeros = np.count_nonzero(levels == 0)
    return float(np.quantile(positive, np.clip(n_zeros / (n_zeros + len(positive)), *_FLOOR_QUANTILES)))


def learn_floors(draws: Draws) -> Floats:
    """Return the floor of each marker."""
    return np.array([floor_of(levels) for levels in draws.levels.T])


def on_log_scale(draws: Draws, floors: Floats) -> Draws:
    """Return log(1 + level / floor), which keeps zero at zero and has no unit."""
    return draws.with_levels(np.log1p(draws.levels / floors))


def without_gaps(draws: Draws) -> tuple[Draws, Bools | None]:
    """Return every marker's level at every visit, and which patients never had which markers measured.

    A marker runs straight between its own measurements, and flat before the first and after the last.
    """
    levels = draws.levels
    if draws.is_complete or levels.shape[1] == 1 or not np.isnan(levels.max(initial=0)):
        return draws.with_levels(levels), None
    filled = np.array(levels)
    unmeasured = _interpolate(draws.offsets, draws.times, filled)
    return draws.with_levels(filled), unmeasured


@kernel
def _interpolate(offsets: Ints, times: Floats, levels: Floats) -> Bools:
    unmeasured = np.zeros((len(offsets) - 1, levels.shape[1]), np.bool_)
    for patient in range(len(offsets) - 1):
        start, stop = offsets[patient], offsets[patient + 1]
        for marker in range(levels.shape[1]):
            known = start - 1
            for row in range(start, stop):
                if np.isnan(levels[row, marker]):
                    continue
                slope = 0.0
                if known >= start:
                    slope = (levels[row, marker] - levels[known, marker]) / (times[row] - times[known])
                for gap in range(known + 1, row):
                    levels[gap, marker] = levels[row, marker] - slope * (times[row] - times[gap])
                known = row
            unmeasured[patient, marker] = known < start
            for gap in range(known + 1, stop):
                levels[gap, marker] = 0.0 if known < start else levels[known, marker]
    return unmeasured
