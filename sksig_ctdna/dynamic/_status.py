"""Marker status: whether a marker was detected in a window, and how that changed between two windows."""

from typing import Any

import numpy as np
import pandas as pd

from .._core.parameters import check_number
from .._core.types import Bools, Ints
from ..cohort import Draws, is_after
from ._windows import in_window, one_marker, read_window

STATUSES = "negative", "positive", "not evaluable"
CHANGES = "stays negative", "clears", "converts", "stays positive", "not evaluable"

_NEGATIVE, _POSITIVE, _NOT_EVALUABLE = range(3)


def marker_status(X: Any, window: tuple[Any, Any], *, marker: str | None = None, above: float = 0) -> pd.Series:
    """Return whether each patient's marker was detected in a window of time.

    A status is known only at the end of the window. To relate it to an outcome, first `landmark` the cohort there.

    Parameters
    ----------
    X : trajectories, or a frame that holds one column of them
    window : (start, end)
        Numbers or timedeltas. Both ends are included.
    marker : str, optional
        Needed if X has several.
    above : float
        A draw is positive if its level is above this. At 0, the laboratory's call decides, if `to_trajectories` was
        given one.

    Returns
    -------
    Series
        Of categories: "positive" if any draw in the window is, and otherwise "negative", or "not evaluable" if the
        window has no draw.

    Examples
    --------
    >>> import pandas as pd, sksig_ctdna as sg
    >>> draws = pd.DataFrame({"id": list("aabbc"), "day": [20, 50, 20, 90, 90]})
    >>> draws["call"] = ["negative", "positive", "negative", "positive", "negative"]
    >>> X = sg.to_trajectories(draws, patient="id", time="day", values="call")
    >>> sg.marker_status(X, window=(14, 63)).tolist()
    ['positive', 'negative', 'not evaluable']
    """
    cohort = one_marker(X, marker)
    codes = _status(cohort.draws, in_window(cohort.draws, *read_window("window", window)), above)
    return pd.Series(pd.Categorical.from_codes(codes, STATUSES), cohort.index, name="status")


def status_change(
    X: Any, first: tuple[Any, Any], second: tuple[Any, Any], *, marker: str | None = None, above: float = 0
) -> pd.Series:
    """Return how each patient's `marker_status` changed from one window to a later one.

    A change is known only at the end of the second window. To relate it to an outcome, `landmark` the cohort there.

    Parameters
    ----------
    X, marker, above
        As in `marker_status`.
    first, second : (start, end)
        The windows, which must not overlap. If the second starts where the first ends, a draw at that time belongs to
        the first.

    Returns
    -------
    Series
        Of categories: "stays negative", "clears", "converts", "stays positive", or "not evaluable" if either window
        has no draw.

    Examples
    --------
    >>> import pandas as pd, sksig_ctdna as sg
    >>> draws = pd.DataFrame({"id": list("aabb"), "day": [30, 180] * 2, "level": [2.5, 0, 0, 0.4]})
    >>> X = sg.to_trajectories(draws, patient="id", time="day", values="level")
    >>> sg.status_change(X, (14, 63), (150, 210)).tolist()
    ['clears', 'converts']
    """
    first, second = read_window("first", first), read_window("second", second)
    if second[0] < first[1]:
        raise ValueError(f"The second window starts at {second[0]:g}, before the first ends at {first[1]:g}.")
    cohort = one_marker(X, marker)
    draws = cohort.draws
    before = _status(draws, in_window(draws, *first), above)
    after = _status(draws, in_window(draws, *second) & is_after(draws.times, first[1]), above)
    is_known = (before != _NOT_EVALUABLE) & (after != _NOT_EVALUABLE)
    codes = np.where(is_known, before + 2 * after, CHANGES.index("not evaluable"))
    return pd.Series(pd.Categorical.from_codes(codes, CHANGES), cohort.index, name="status change")


def _status(draws: Draws, counted: Bools, above: float) -> Ints:
    is_positive = draws.is_positive(check_number("above", above))[:, 0]
    any_positive, any_draw = (draws.sum_by_patient(rows) > 0 for rows in (counted & is_positive, counted))
    return np.select([any_positive, any_draw], [_POSITIVE, _NEGATIVE], _NOT_EVALUABLE)
