"""From trajectories and an outcome to the series and labels that a detector learns from."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from .._core.parameters import check_integer
from ._array import to_series, trajectory_columns
from ._clock import check_same_clock
from ._columns import show_some
from ._conversion import as_trajectories
from ._outcome import read_outcome_of
from ._times import is_after, is_before, read_span


def before_event(
    X: Any, y: Any, *, event_of_interest: int = 1, start: float | None = 0, column: Any = None
) -> tuple[pd.Series, pd.Series]:
    """Keep the draws that came before each patient's event, and label the patients by whether they had it.

    A draw on or after the day of a relapse cannot warn of it. A censored patient keeps the draws up to and including
    their last contact. A patient with a competing event is neither a case nor a control, and is left out, as is one
    with no draw left. A warning counts them.

    Parameters
    ----------
    X : series in any form that `as_trajectories` takes, or a DataFrame that holds trajectories
    y : outcome
        On the same clock as the draws.
    event_of_interest : int
    start : float or None
        Draws before this time are dropped: by default those before time zero, which is usually treatment.
    column : label, optional
        Which column of X to take, if several hold trajectories.

    Returns
    -------
    series : Series of trajectories
        With the ids of X, in its order.
    labels : Series
        1 for the event and 0 for censoring, with the same index. ``labels.attrs["left_out"]`` counts the patients
        left out for each reason: ``"competing event"`` and ``"no draw in follow-up"``.

    Examples
    --------
    >>> import pandas as pd, sksig_ctdna as sg
    >>> draws = pd.DataFrame({"id": list("AAABB"), "day": [-7, 90, 200, 30, 400], "count": [80, 5, 60, 0, 0]})
    >>> X = sg.to_trajectories(draws, patient="id", time="day", values="count")
    >>> series, relapsed = sg.before_event(X, sg.to_outcome([1, 0], [200, 400]))
    >>> series.tolist(), relapsed.tolist()
    ([<1 draw>, <2 draws>], [1, 0])
    """
    check_integer("event_of_interest", event_of_interest, 1)
    start = -np.inf if start is None else read_span("start", start)
    series = _series_in(X, column)
    event, duration = read_outcome_of(series, y)
    draws = series.array.draws
    check_same_clock(draws, event, duration)

    end = np.repeat(duration, draws.lengths)
    in_time = np.where(np.repeat(event == 0, draws.lengths), ~is_after(draws.times, end), is_before(draws.times, end))
    window = draws.keep_rows(in_time & ~is_before(draws.times, start))
    competing = (event > 0) & (event != event_of_interest)
    reasons = {"competing event": competing, "no draw in follow-up": ~competing & (window.lengths == 0)}
    kept = np.flatnonzero(~competing & (window.lengths > 0))
    account = "; ".join(
        f"{who.sum():,} with {reason.replace('competing', 'a competing')} ({show_some(series.index[who])})"
        for reason, who in reasons.items()
        if who.any()
    )
    if not len(kept):
        raise ValueError(f"No patient is left: {account}. Check event_of_interest and start.")
    if account:
        warnings.warn(f"Left out {len(series) - len(kept):,} of {len(series):,} patients: {account}.", stacklevel=2)
    labels = pd.Series((event[kept] > 0).astype(np.int64), series.index[kept], name="event")
    labels.attrs["left_out"] = {reason: int(who.sum()) for reason, who in reasons.items()}
    return to_series(window.take(kept), labels.index, series.name), labels


def _series_in(X: Any, column: Any) -> pd.Series:
    columns = trajectory_columns(X) if isinstance(X, pd.DataFrame) else []
    if column is None and len(columns) <= 1:
        return X[columns[0]] if columns else as_trajectories(X)
    if column not in columns:
        raise ValueError(f"column must name one of the columns of trajectories in X: {show_some(columns) or 'none'}.")
    return X[column]
