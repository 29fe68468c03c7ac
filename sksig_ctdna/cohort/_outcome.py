"""Competing-risk outcomes."""

from typing import Any

import numpy as np
import pandas as pd

from .._core.types import Array, Floats, Ints
from ._columns import owner_in, read_numbers, read_times, refuse, show

OUTCOME = np.dtype([("event", np.int64), ("duration", np.float64)])

# Past either limit, the column is far more likely to hold whole days than causes.
MAX_CAUSES = 20
MAX_EVENT_CODE = 99


def to_outcome(event: Any, duration: Any) -> Array:
    """Pair each patient's event code with their follow-up time.

    Parameters
    ----------
    event : array-like of whole numbers or booleans
        0 for censored, and 1, 2, ... for the causes: at most 20 of them, with codes up to 99.
    duration : array-like of numbers or timedeltas
        The time to the event or to censoring. Timedeltas are counted in days.

    Returns
    -------
    structured array
        With the fields ``event`` and ``duration``, as scikit-survival and hazardous read it.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> sg.to_outcome([1, 0, 2], [120, 365, 48.5]).tolist()
    [(1, 120.0), (0, 365.0), (2, 48.5)]
    """
    if np.ndim(event) != 1 or np.ndim(duration) != 1 or len(event) != len(duration):
        raise ValueError(
            f"event and duration must be columns of one length, got shapes {np.shape(event)} and {np.shape(duration)}."
        )
    indexes = [column.index for column in (event, duration) if isinstance(column, pd.Series)]
    if len(indexes) == 2:
        check_same_patients(indexes[0], duration, "event", "duration")
    owner = owner_in(indexes[0] if indexes else None)
    event, duration = _named(event, "event"), _named(duration, "duration")
    codes, (times, is_calendar) = read_numbers(event, owner), read_times(duration, owner)

    swapped = "Are event and duration swapped?"
    if (faulty := ~(codes >= 0) | (codes != np.floor(codes)) | (codes > MAX_EVENT_CODE)).any():
        problem = f"event codes must be whole numbers from 0 (censored) to {MAX_EVENT_CODE}. {swapped}"
        refuse(faulty, event, event.name, owner, problem)
    if np.count_nonzero(np.bincount(codes.astype(np.int64))[1:]) > MAX_CAUSES:
        refuse(codes == codes.max(), event, event.name, owner, f"there are over {MAX_CAUSES} causes. {swapped}")
    if is_calendar:
        refuse(~np.isnan(times), duration, duration.name, owner, "that is a date. Subtract the start of follow-up.")
    if (faulty := ~(times >= 0)).any():
        refuse(faulty, duration, duration.name, owner, "a duration must be present and not negative.")
    outcome = np.empty(len(codes), OUTCOME)
    outcome["event"], outcome["duration"] = codes, times
    return outcome


def is_outcome(y: Any) -> bool:
    """Whether y has the shape of an outcome rather than of labels."""
    if isinstance(y, pd.DataFrame):
        return bool(y.shape[1] > 1)
    return getattr(getattr(y, "dtype", None), "names", None) is not None


def read_outcome(y: Any) -> tuple[Ints, Floats]:
    """Return the event codes and durations of our own outcome, scikit-survival's or hazardous's."""
    if not _is_sound(y):
        names = list(y.columns if isinstance(y, pd.DataFrame) else y.dtype.names) if is_outcome(y) else []
        if "event" in names and ("duration" in names or "time" in names):
            names = ["event", "duration" if "duration" in names else "time"]
        elif len(names) != 2 or isinstance(y, pd.DataFrame):
            raise ValueError(
                "y must be an outcome: the result of to_outcome(event, duration), a scikit-survival array, "
                "or a frame with the columns 'event' and 'duration'."
            )
        y = to_outcome(y[names[0]], y[names[1]])
    if not len(y):
        raise ValueError("y has no patients.")
    return np.array(y["event"]), np.array(y["duration"])


def check_same_patients(ids: pd.Index | None, other: Any, name: str = "X", other_name: str = "y") -> None:
    """Refuse a pandas object whose index disagrees with `ids`. Arrays are matched by position."""
    if ids is None or not isinstance(other, pd.Series | pd.DataFrame) or ids.equals(other.index):
        return
    check_same_length(len(ids), len(other), name, other_name)
    differ = ids.to_numpy(object) != other.index.to_numpy(object)
    if differ.any():
        row = int(np.argmax(differ))
        raise ValueError(
            f"The indexes of {name} and {other_name} disagree: row {row} is patient {show(ids[row])} in {name} and "
            f"{show(other.index[row])} in {other_name}. Index both by patient id, in the same order."
        )


def check_same_length(length: int, other_length: int, name: str = "X", other_name: str = "y") -> None:
    """Refuse two inputs with different numbers of patients."""
    if length != other_length:
        hint = " If X has one row per draw, see to_trajectories." if name == "X" and length > other_length else ""
        raise ValueError(
            f"{name} and {other_name} have inconsistent numbers of patients: {length:,} and {other_length:,}.{hint}"
        )


def read_outcome_of(X: Any, y: Any) -> tuple[Ints, Floats]:
    """Read an outcome, and check that it is about the rows of X."""
    event, duration = read_outcome(y)
    check_same_length(len(X), len(event))
    check_same_patients(index_of(X), y)
    return event, duration


def index_of(data: Any) -> pd.Index | None:
    """Return the index of a pandas object, and None for anything else."""
    return data.index if isinstance(data, pd.Series | pd.DataFrame) else None


def _named(column: Any, default: str) -> pd.Series:
    series = pd.Series(column)
    return series.rename(default) if series.name is None else series


def _is_sound(y: Any) -> bool:
    """Whether y is an outcome of ours that still holds valid numbers: the quick path through `read_outcome`."""
    if not (isinstance(y, np.ndarray) and y.dtype == OUTCOME and y.ndim == 1 and len(y)):
        return False
    event, duration = y["event"], y["duration"]
    return bool(0 <= event.min() <= event.max() <= MAX_CAUSES and 0 <= duration.min() <= duration.max() < np.inf)
