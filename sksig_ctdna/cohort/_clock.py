"""The check that draws and durations count from the same moment, in the same unit."""

import warnings

import numpy as np

from .._core.messages import Message, argument
from .._core.types import Bools, Floats, Ints
from ._columns import show_some
from ._draws import Draws
from ._units import TIMES

# Draws in months cover at most 1/30 of follow-up in days.
LEAST_COVERED = 1 / 25


def check_same_clock(draws: Draws, event: Ints, duration: Floats) -> None:
    """Refuse draws that cannot be on the clock of these patients' durations, and warn where that is doubtful.

    Draws may go on after an event. But each draw is a contact, so few should come after a patient was censored.
    """
    refuse_dates(draws)
    if draws.outcome_restarted:
        raise ValueError(
            "X was cut by landmark, which restarts the clock of y but not that of the draws. This step sets the draws "
            "beside y by itself: give it the whole cohort."
        )
    drawn = np.flatnonzero((draws.lengths > 0) & (duration > 0))
    last = draws.times[draws.offsets[drawn + 1] - 1]
    if not (after_zero := last > 0).any():
        return
    last, end, censored = last[after_zero], duration[drawn[after_zero]], event[drawn[after_zero]] == 0
    late, far_too_late = last > end, last > TIMES.factor * end
    too_early = draws.time_unit is None and last.max() < LEAST_COVERED * end.max()
    if not (too_early or _most(far_too_late) or (_most(late) and _most(late[censored]))):
        return
    message = (
        f"The draws of {show_some(draws.markers)} and the durations do not seem to share a clock: the median "
        f"patient's last draw is at {np.median(last):g}, and the median duration is {np.median(end):g}. Count both "
        "from one origin, and give their units with "
        + Message("to_outcome(unit=...) and to_trajectories(time_unit=...).", "--duration-unit and --time-unit.")
    )
    if _most(far_too_late) and _most(far_too_late[censored]):
        raise ValueError(message + " If follow-up was cut short on purpose, drop the draws after it.")
    warnings.warn(message, stacklevel=3)


def refuse_dates(draws: Draws) -> None:
    """Refuse draws that are not counted from each patient's time zero."""
    if draws.is_calendar:
        raise ValueError(
            f"The times of {show_some(draws.markers)} are dates, while follow-up starts at each patient's own time "
            "zero. Name the column that holds it in " + argument("origin", of="to_trajectories") + "."
        )


def _most(marked: Bools) -> bool:
    return bool(2 * np.count_nonzero(marked) > len(marked))
