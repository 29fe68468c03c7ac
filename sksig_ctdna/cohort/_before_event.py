"""From trajectories and an outcome to the series and labels that a detector learns from."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._core.messages import argument
from .._core.parameters import check_integer, check_number
from .._core.types import Bools, Floats
from ._array import to_series, trajectory_columns
from ._clock import check_same_clock
from ._columns import show_some
from ._conversion import as_trajectories
from ._draws import Draws
from ._horizon import default_horizon
from ._outcome import read_outcome_of
from ._rounding import precedes_end
from ._times import is_after, is_before, read_span

_REASONS = {
    "competing event": "a competing event",
    "no draw in follow-up": "no draw in follow-up",
    "only unresolved draws": "only unresolved draws, too close to their last contact",
}


@dataclass(frozen=True)
class FollowUp:
    """Every patient's draws up to their event or last contact."""

    index: pd.Index
    name: Any
    #: A patient with a competing event has none.
    draws: Draws
    #: For each draw.
    is_resolved: Bools
    is_case: Bools
    duration: Floats
    horizon: float
    #: For each reason, the patients who have no resolved draw because of it.
    left_out: dict[str, Bools]

    @property
    def resolved(self) -> Draws:
        """The draws of the cases, and those after which a censored patient stayed event-free for the horizon."""
        return self.draws.keep_rows(self.is_resolved)

    def as_series(self, draws: Draws) -> pd.Series:
        """Return draws of these patients as a column of trajectories."""
        return to_series(draws, self.index, self.name)

    def warn_of(self, reasons: list[str]) -> dict[str, int]:
        """Name the patients who are left out for these reasons, and return their numbers."""
        left_out = {reason: self.index[self.left_out[reason]] for reason in reasons}
        account = "; ".join(
            f"{len(who):,} with {_REASONS[reason]} ({show_some(who)})" for reason, who in left_out.items() if len(who)
        )
        if (total := sum(map(len, left_out.values()))) == len(self.index):
            raise ValueError(
                f"No patient is left: {account}. Check " + argument("event_of_interest") + " and the times."
            )
        if total:
            warnings.warn(f"Left out {total:,} of {len(self.index):,} patients: {account}.", stacklevel=3)
        return {reason: len(who) for reason, who in left_out.items()}


def before_event(
    X: Any, y: Any, *, event_of_interest: int = 1, start: Any = 0, horizon: Any = "auto", column: Any = None
) -> tuple[pd.Series, pd.Series]:
    """Keep the draws whose meaning is known, and label the patients by whether they had the event.

    A patient with the event keeps the draws before it: one on its day cannot warn of it. If durations are rounded to
    steps of s, a draw within s / 2 of the event may have been on its day, and is dropped too.

    A censored patient may be about to relapse. Their draw is known to be benign only if they stayed event-free for
    `horizon` after it. Later draws are *unresolved*, and are dropped.

    A patient with a competing event is neither a case nor a control, and is left out, as is one with no draw left.
    A warning counts them.

    Parameters
    ----------
    X : series in any form that `as_trajectories` takes, or a DataFrame that holds trajectories
    y : outcome
        On the same clock as the draws.
    event_of_interest : int
    start : float, timedelta or None
        Draws before this time are dropped. A draw at time zero is baseline, like those before it, so the default
        keeps only later ones. None keeps all.
    horizon : "auto", float or timedelta
        By default the median time from a draw to the event, and 0 if nobody had it. 0 keeps every draw up to the last
        contact, which suits controls who are known to have stayed well.
    column : label, optional
        Which column of X to take, if several hold trajectories.

    Returns
    -------
    series : Series of trajectories
        With the ids of X, in its order.
    labels : Series
        1 for the event and 0 for censoring, with the same index. ``labels.attrs["left_out"]`` counts the patients
        left out for each reason: ``"competing event"``, ``"no draw in follow-up"`` and ``"only unresolved draws"``.
        ``labels.attrs["horizon"]`` is the horizon that was used.

    Examples
    --------
    >>> import pandas as pd, sksig_ctdna as sg
    >>> draws = pd.DataFrame({"id": list("AAABBB"), "day": [0, 90, 200, 30, 250, 400], "count": [80, 5, 60, 0, 0, 9]})
    >>> X = sg.to_trajectories(draws, patient="id", time="day", values="count")
    >>> series, relapsed = sg.before_event(X, sg.to_outcome([1, 0], [200, 400]))
    >>> series.tolist(), relapsed.tolist(), relapsed.attrs["horizon"]
    ([<1 draw>, <2 draws>], [1, 0], 110.0)
    """
    followed = follow_up(X, y, event_of_interest, start, horizon, column)
    left_out = followed.warn_of(list(_REASONS))
    kept = followed.resolved.lengths > 0
    labels = pd.Series(followed.is_case.astype(np.int64), followed.index, name="event")[kept]
    labels.attrs = {"left_out": left_out, "horizon": followed.horizon}
    return followed.as_series(followed.resolved)[kept], labels


def follow_up(X: Any, y: Any, event_of_interest: int, start: Any, horizon: Any, column: Any = None) -> FollowUp:
    """Cut each patient's draws as `before_event` does, and leave nobody out."""
    check_integer("event_of_interest", event_of_interest, 1)
    start = -np.inf if start is None else read_span("start", start)
    series = _series_in(X, column)
    event, duration = read_outcome_of(series, y)
    draws = series.array.draws
    check_same_clock(draws, event, duration)

    is_case, censored = event == event_of_interest, event == 0
    in_time = is_case[draws.owners] & precedes_end(draws, duration)
    in_time |= censored[draws.owners] & ~is_after(draws.times, duration[draws.owners])
    draws = draws.keep_rows(in_time & ~is_before(draws.times, start) & ((draws.times > 0) | (start < 0)))

    if isinstance(horizon, str) and horizon == "auto":
        horizon = default_horizon(is_case, duration, draws) if is_case.any() else 0.0
    horizon = check_number("horizon", read_span("horizon", horizon), 0)
    is_resolved = is_case[draws.owners] | ~is_after(draws.times + horizon, duration[draws.owners])
    has_resolved = draws.sum_by_patient(is_resolved) > 0
    left_out = {
        "competing event": ~is_case & ~censored,
        "no draw in follow-up": (is_case | censored) & (draws.lengths == 0),
        "only unresolved draws": (draws.lengths > 0) & ~has_resolved,
    }
    if left_out["only unresolved draws"].any() and not has_resolved[censored].any():
        raise ValueError(
            f"No censored patient stayed event-free for {horizon:g} after a draw, so none is known to be benign. Set a "
            "shorter " + argument("horizon") + ", or 0 if they are known to have stayed well."
        )
    return FollowUp(series.index, series.name, draws, is_resolved, is_case, duration, horizon, left_out)


def _series_in(X: Any, column: Any) -> pd.Series:
    columns = trajectory_columns(X) if isinstance(X, pd.DataFrame) else []
    if column is None and len(columns) <= 1:
        return X[columns[0]] if columns else as_trajectories(X)
    if column not in columns:
        raise ValueError(f"column must name one of the columns of trajectories in X: {show_some(columns) or 'none'}.")
    return X[column]
