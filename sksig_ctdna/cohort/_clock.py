"""The check that draws and durations count from the same moment, in the same unit."""

import warnings

import numpy as np

from .._core.types import Bools, Floats, Ints
from ._columns import show_some
from ._draws import Draws

# The closest two units in use, days and weeks, are a factor of 7 apart, and draws stop somewhat before follow-up does.
UNIT_GAP = 5
# Draws in months cover at most 1/30 of follow-up in days.
LEAST_COVERED = 1 / 25


def check_same_clock(draws: Draws, event: Ints, duration: Floats) -> None:
    """Refuse draws that cannot be on the clock of these patients' durations, and warn where that is doubtful.

    Draws may go on after an event, but a draw is a contact: few should come after a censored patient's last one.
    """
    markers = show_some(draws.markers)
    if draws.is_calendar:
        raise ValueError(
            f"The times of {markers} are dates, while durations start at each patient's own time zero. "
            "Name the column that holds it in to_trajectories(origin=...)."
        )
    drawn = np.flatnonzero((draws.lengths > 0) & (duration > 0))
    last = draws.times[draws.offsets[drawn + 1] - 1]
    if not (after_zero := last > 0).any():
        return
    last, end, censored = last[after_zero], duration[drawn[after_zero]], event[drawn[after_zero]] == 0
    late, far_too_late = last > end, last > UNIT_GAP * end
    too_early = draws.time_unit is None and last.max() < LEAST_COVERED * end.max()
    if not (too_early or _most(far_too_late) or (_most(late) and _most(late[censored]))):
        return
    message = (
        f"The draws of {markers} and the durations in y do not seem to share a clock: the median patient's last draw "
        f"is at {np.median(last):g}, and the median duration is {np.median(end):g}. Say what each is counted in, "
        "with to_outcome(unit=...) and to_trajectories(time_unit=...), and count both from the same origin."
    )
    if _most(far_too_late) and _most(far_too_late[censored]):
        raise ValueError(f"{message} If follow-up was cut short on purpose, drop the draws after it.")
    warnings.warn(message, stacklevel=3)


def _most(marked: Bools) -> bool:
    return bool(2 * np.count_nonzero(marked) > len(marked))
