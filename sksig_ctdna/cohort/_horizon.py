"""The horizon that every method uses if it is given none."""

import numpy as np

from .._core.types import Bools, Floats
from ._draws import Draws
from ._times import is_after


def default_horizon(is_case: Bools, duration: Floats, draws: Draws | None = None) -> float:
    """Return the median time from a draw to the event, or NaN if no patient is a case.

    The draws that count lie between time zero and a case's event. Without any, the time is counted from time zero.
    """
    if draws is not None:
        end = duration[draws.owners]
        counted = is_case[draws.owners] & (draws.times > 0) & is_after(end, draws.times)
        if counted.any():
            return float(np.median((end - draws.times)[counted]))
    return float(np.median(duration[is_case])) if is_case.any() else np.nan
