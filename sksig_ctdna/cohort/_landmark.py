"""Cutting a cohort at a landmark time."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from .._core.parameters import check_integer, check_number
from .._core.types import Array
from ._array import TrajectoryArray, trajectory_columns
from ._clock import check_same_clock
from ._columns import show_some
from ._conversion import as_trajectories
from ._outcome import read_outcome_of, to_outcome


def landmark(X: Any, y: Any, time: float, *, start: float | None = None, min_draws: int = 1) -> tuple[Any, Array]:
    """Keep what was known at a given time, and restart the outcome clock there.

    A whole series leaks the outcome, because patients who do badly have shorter ones. Cut the cohort before
    predicting from it. Draw times and durations must be on one clock.

    Parameters
    ----------
    X : Series of trajectories, or DataFrame with columns of them
    y : outcome
    time : float
        Draws up to and including this time are kept, and so are the patients followed beyond it.
    start : float, optional
        Draws before this time are dropped.
    min_draws : int
        Patients at risk with fewer draws in the window are left out, with a warning that names them.

    Returns
    -------
    X : Series or DataFrame
    y : outcome
        With durations counted from `time`.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.load_pbcseq()
    >>> X_cut, y_cut = sg.landmark(X, y, 730)
    >>> len(X), len(X_cut)
    (312, 278)
    """
    time = check_number("time", time)
    start = -np.inf if start is None else check_number("start", start, high=time)
    check_integer("min_draws", min_draws, 1)
    is_table = isinstance(X, pd.DataFrame) and bool(trajectory_columns(X))
    series = X if is_table else as_trajectories(X)
    event, duration = read_outcome_of(series, y)
    table = series.copy() if is_table else series.to_frame()

    at_risk, enough = duration > time, np.ones(len(table), bool)
    for label in trajectory_columns(table):
        draws = table[label].array.draws
        check_same_clock(draws, event, duration)
        window = draws.keep_rows((start <= draws.times) & (draws.times <= time))
        table[label] = TrajectoryArray(window)
        enough &= window.lengths >= min_draws
    kept = at_risk & enough
    if not kept.any():
        raise ValueError(f"At time={time:g} no patient is still at risk with {min_draws} or more draws in the window.")
    if (short := at_risk & ~enough).any():
        patients = show_some(table.index[short])
        warnings.warn(f"Left out for having fewer than {min_draws} draws in the window: {patients}.", stacklevel=2)
    table = table[kept]
    return table if is_table else table.iloc[:, 0].rename(series.name), to_outcome(event[kept], duration[kept] - time)
