"""Cutting a cohort at a landmark time."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._core.messages import Message
from .._core.parameters import check_integer
from ._array import TrajectoryArray, trajectory_columns
from ._clock import check_same_clock, refuse_dates
from ._columns import show_some
from ._conversion import as_trajectories
from ._outcome import is_survival_array, pack_outcome, read_outcome_of
from ._times import is_after, is_before, read_span


def landmark(X: Any, y: Any = None, time: Any = None, *, start: Any = None, min_draws: int = 1) -> Any:
    """Keep what was known at a given time, and restart the outcome clock there.

    A whole series leaks the outcome, because patients who do badly have shorter ones. Cut the cohort before
    predicting from it. Draw times and durations must be on one clock.

    Parameters
    ----------
    X : Series of trajectories, or DataFrame with columns of them
    y : outcome, optional
        Leave it out for new patients, as in ``landmark(X, time=730)``.
    time : float or timedelta
        Draws up to and including this time are kept, and so are the patients followed beyond it.
    start : float or timedelta, optional
        Draws before this time are dropped.
    min_draws : int
        Patients at risk with fewer draws in the window are left out, with a warning that names them.

    Returns
    -------
    X : Series or DataFrame
        The draws keep their times. Without y, it is returned alone.
    y : outcome
        With durations counted from `time`. A scikit-survival array stays one.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.load_pbcseq()
    >>> X_cut, y_cut = sg.landmark(X, y, 730)
    >>> len(X), len(X_cut)
    (312, 278)
    """
    if time is None:
        raise TypeError("landmark needs a time: landmark(X, y, 730), or landmark(X, time=730) for new patients.")
    time, start = read_span("time", time), -np.inf if start is None else read_span("start", start)
    if start > time:
        raise ValueError(f"start must not be after time, got {start:g} and {time:g}.")
    check_integer("min_draws", min_draws, 1)
    is_table = isinstance(X, pd.DataFrame) and bool(trajectory_columns(X))
    series = X if is_table else as_trajectories(X)
    table = series.copy() if is_table else series.to_frame()
    at_risk, enough = np.ones(len(table), bool), np.ones(len(table), bool)
    if y is not None:
        event, duration = read_outcome_of(series, y)
        at_risk = is_after(duration, time)

    for label in trajectory_columns(table):
        draws = table[label].array.draws
        if y is None:
            refuse_dates(draws)
        else:
            check_same_clock(draws, event, duration)
        window = draws.keep_rows(~is_after(draws.times, time) & ~is_before(draws.times, start))
        table[label] = TrajectoryArray(replace(window, outcome_restarted=True) if y is not None else window)
        enough &= window.lengths >= min_draws
    kept = at_risk & enough
    if not kept.any():
        when = Message(f"At time={time:g}", f"At the landmark, time {time:g},")
        raise ValueError(when + f" no patient is still at risk with {min_draws} or more draws in the window.")
    if (short := at_risk & ~enough).any():
        patients = show_some(table.index[short])
        warnings.warn(f"Left out for having fewer than {min_draws} draws in the window: {patients}.", stacklevel=2)
    cut = table[kept] if is_table else table[kept].iloc[:, 0].rename(series.name)
    if y is None:
        return cut
    outcome = pack_outcome(event[kept], duration[kept] - time)
    if is_survival_array(y):
        outcome = outcome.astype(list(zip(y.dtype.names, (bool, np.float64), strict=True)))
    return cut, outcome
