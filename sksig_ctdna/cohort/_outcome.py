"""Competing-risk outcomes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from .._core.messages import Message
from .._core.types import Array, Floats, Ints
from ._alignment import check_same_length, check_same_patients, index_of
from ._columns import Owner, owner_in, refuse, show, show_some
from ._event_codes import MAX_CAUSES, read_event_codes
from ._frames import as_pandas
from ._times import ROUNDING, parse_times, question_serial_dates
from ._words import without_missing

OUTCOME = np.dtype([("event", np.int64), ("duration", np.float64)])

_SINGLE_ROUNDING = 4 * float(np.finfo(np.float32).eps)  # a few steps of single precision
_FOR_DATES = Message("See outcome_from_dates.", "For dates, use --event-dates and --last-contact.")
_EVENT_NAMES, _DURATION_NAMES = ("event", "status"), ("duration", "time")


def to_outcome(
    event: Any, duration: Any, *, censored: Any = None, causes: Any = None, unit: str | None = None
) -> Array:
    """Pair each patient's status with their follow-up time.

    Durations that differ only by rounding error are made equal, as in R's survival package.

    Parameters
    ----------
    event : array-like
        By default, 0 for censored and 1, 2, ... for the causes: at most 20 of them, with codes up to 99.
    duration : array-like of numbers or timedeltas
        The time to the event or to censoring. Timedeltas are counted in days.
    censored : status, or list of them, optional
        What stands for censoring: 1 in R's coding and in CDISC's ``CNSR``, or a word. Left out, it is 0, and a column
        that seems to be coded otherwise is questioned.
    causes : list, optional
        The codes or words that become 1, 2, ... An item may list several that are one cause. It can be left out if
        `censored` is 0, or if there is only one other status. Case and surrounding spaces are ignored.
    unit : {"hours", "days", "weeks", "months", "years"}, optional
        What the durations count. They are converted to days, at 365.25 to a year of twelve equal months.

    Returns
    -------
    structured array
        With the fields ``event`` and ``duration``.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> sg.to_outcome([1, 0, 2], [120, 365, 48.5]).tolist()
    [(1, 120.0), (0, 365.0), (2, 48.5)]
    >>> status = ["death", "alive"]
    >>> sg.to_outcome(status, [4, 12], censored="alive", causes=["relapse", "death"], unit="months").tolist()
    [(2, 121.75), (0, 365.25)]
    """
    (event, duration), owner = _aligned({"event": event, "duration": duration})
    codes = read_event_codes(event, owner, censored, causes)
    times = parse_times(duration, owner, unit=unit)
    if times.is_calendar:
        refuse(~times.missing, duration, duration.name, owner, "that is a date. " + _FOR_DATES)
    if unit in (None, "days"):
        question_serial_dates(times, owner, _FOR_DATES)
    if not times.values.min(initial=0) >= 0:
        refuse(~(times.values >= 0), duration, duration.name, owner, "a duration must be present and not negative.")
    if duration.dtype.kind in "ium":
        return pack_outcome(codes, times.values)
    return pack_outcome(codes, _tied(times.values, _SINGLE_ROUNDING if duration.dtype == np.float32 else ROUNDING))


def outcome_from_dates(
    start: Any, causes: Any, last_contact: Any, *, time_format: str | None = None, missing: Any = None
) -> Array:
    """Build an outcome from the dates in a table of patients.

    A patient's event is the earliest of their causes, and on a tie the one listed first. It counts even if it came
    after the last contact, as a death found in a registry does. A patient with none is censored at the last contact.

    Parameters
    ----------
    start : column of dates
        Each patient's time zero: the same as the `origin` of their draws.
    causes : column of dates, or a list, dict or DataFrame of such columns
        The dates of causes 1, 2, ..., empty where the cause did not occur.
    last_contact : column of dates
        It may be empty for a patient with an event.
    time_format : str, optional
        The format of dates that are text, such as ``"%d/%m/%Y"``.
    missing : word or code, or list of them, optional
        What the table writes in place of an empty cell, such as ``"none"``.

    Returns
    -------
    structured array
        As `to_outcome` returns, in days.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> surgery, relapse, death = ["2024-01-01", "2024-02-01"], ["2024-01-31", None], ["2024-06-01", None]
    >>> sg.outcome_from_dates(surgery, [relapse, death], last_contact=[None, "2025-02-01"]).tolist()
    [(1, 30.0), (0, 366.0)]
    """
    causes = as_pandas(causes)
    if isinstance(causes, pd.DataFrame | Mapping):
        causes = [causes[name] for name in causes]
    elif not (isinstance(causes, list | tuple) and causes and pd.api.types.is_list_like(causes[0])):
        causes = [causes]
    ends = {"last_contact": last_contact} | {f"cause {code}": dates for code, dates in enumerate(causes, 1)}
    given, owner = _aligned({"start": start} | ends)
    start, *columns = (without_missing(column, missing) for column in given)
    zero = parse_times(start, owner, time_format)
    if zero.missing.any():
        refuse(zero.missing, start, start.name, owner, "every patient needs a start.")
    elapsed = np.array([parse_times(column, owner, time_format).since(zero) for column in columns])
    for column, early in zip(columns, elapsed < 0, strict=True):
        if early.any():
            refuse(early, column, column.name, owner, f"that is before the start in {show(start.name)}.")
    until_cause = np.vstack([np.full(len(start), np.inf), np.nan_to_num(elapsed[1:], nan=np.inf)])
    codes = until_cause.argmin(axis=0)
    duration = elapsed[codes, np.arange(len(codes))]
    if (unknown := np.isnan(duration)).any():
        refuse(unknown, columns[0], columns[0].name, owner, "a patient with no event needs a last contact.")
    return pack_outcome(codes, _tied(duration))


def pack_outcome(event: Ints, duration: Floats) -> Array:
    """Put together an outcome from parts that have been read already, with no checks and no questions."""
    outcome = np.empty(len(event), OUTCOME)
    outcome["event"], outcome["duration"] = event, duration
    return outcome


def is_outcome(y: Any) -> bool:
    """Whether y has the shape of an outcome rather than of labels."""
    if isinstance(y := as_pandas(y), pd.DataFrame):
        return bool(y.shape[1] > 1)
    return getattr(getattr(y, "dtype", None), "names", None) is not None


def is_survival_array(y: Any) -> bool:
    """Whether y is laid out as scikit-survival wants it: a boolean field for the event, and then the time."""
    return isinstance(y, np.ndarray) and len(y.dtype.names or ()) == 2 and y.dtype[0].kind == "b"


def read_outcome(y: Any) -> tuple[Ints, Floats]:
    """Return the event codes and durations of our own outcome, scikit-survival's or hazardous's."""
    if not _is_sound(y):
        y = as_pandas(y)
        event, duration = (
            y[name] if isinstance(y, pd.DataFrame) else pd.Series(y[name], name=name) for name in _fields(y)
        )
        y = to_outcome(event, duration, censored=0 if is_survival_array(y) else None)
    if not len(y):
        raise ValueError("y has no patients.")
    return np.array(y["event"]), np.array(y["duration"])


def read_outcome_of(X: Any, y: Any) -> tuple[Ints, Floats]:
    """Read an outcome, and check that it is about the rows of X."""
    event, duration = read_outcome(y)
    check_same_length(len(X), len(event))
    check_same_patients(index_of(X), y)
    return event, duration


def _fields(y: Any) -> tuple[str, str]:
    """Find the event and the duration by name or by type, and never by position."""
    names = list(y.columns if isinstance(y, pd.DataFrame) else y.dtype.names) if is_outcome(y) else []
    if "event" in names and (durations := [name for name in _DURATION_NAMES if name in names]):
        return "event", durations[0]
    if len(names) == 2 and not isinstance(y, pd.DataFrame):
        for is_event in (
            [y.dtype[name].kind == "b" for name in names],
            [name.casefold() in _EVENT_NAMES for name in names],
            [name.casefold() not in _DURATION_NAMES for name in names],
        ):
            if sum(is_event) == 1:
                return names[is_event.index(True)], names[is_event.index(False)]
    raise ValueError(
        "y must be an outcome: the result of to_outcome(event, duration), a scikit-survival array, or a frame with "
        f"the columns 'event' and 'duration'.{f' It has {show_some(names)}.' if names else ''}"
    )


def _aligned(given: dict[str, Any]) -> tuple[list[pd.Series], Owner]:
    """Return named columns of the same patients, and whose each row is."""
    ids = [(name, column.index) for name, column in given.items() if isinstance(column, pd.Series)]
    columns = {name: as_pandas(column) for name, column in given.items()}
    shapes = [np.shape(column) for column in columns.values()]
    if len(set(shapes)) > 1 or len(shapes[0]) != 1:
        raise ValueError(f"{' and '.join(given)} must be columns of one length, got the shapes {show_some(shapes)}.")
    for name, _ in ids[1:]:
        check_same_patients(ids[0][1], given[name], ids[0][0], name)
    series = {name: pd.Series(column, copy=False) for name, column in columns.items()}
    named = [column.rename(name) if column.name is None else column for name, column in series.items()]
    return named, owner_in(ids[0][1] if ids else None)


def _tied(duration: Floats, tolerance: float = ROUNDING) -> Floats:
    """Move each duration that is within rounding error of a shorter one onto it."""
    ordered = np.sort(duration)
    gaps = np.diff(ordered)
    suspects = np.flatnonzero((gaps > 0) & (gaps <= tolerance * ordered[-1:]))
    # Near zero, the error comes from the larger numbers that were subtracted.
    typical = ordered[len(ordered) // 2 :][:1]
    close = suspects[gaps[suspects] <= tolerance * np.maximum(ordered[suspects + 1], typical)]
    if not len(close):
        return duration
    lower, upper = ordered[close], ordered[close + 1]
    starts_run = np.append(True, lower[1:] != upper[:-1])
    places = pd.Index(upper).get_indexer(duration)
    return np.where(places < 0, duration, lower[starts_run][np.cumsum(starts_run) - 1][places])


def _is_sound(y: Any) -> bool:
    """Whether y is an outcome of ours that still holds valid numbers: the quick path through `read_outcome`."""
    if not (isinstance(y, np.ndarray) and y.dtype == OUTCOME and y.ndim == 1 and len(y)):
        return False
    event, duration = y["event"], y["duration"]
    return bool(0 <= event.min() <= event.max() <= MAX_CAUSES and 0 <= duration.min() <= duration.max() < np.inf)
