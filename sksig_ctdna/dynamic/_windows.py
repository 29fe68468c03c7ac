"""One marker's draws within a window of time, as marker status and molecular response read them."""

from dataclasses import replace
from typing import Any

import numpy as np

from .._core.parameters import check_choice
from .._core.types import Bools
from ..cohort import Cohort, Draws, is_after, is_before, read_spans, refuse_dates, split_table, to_cohort


def one_marker(X: Any, marker: str | None) -> Cohort:
    """Return every patient, with the visits that measured this marker. It need not be named if it is the only one."""
    cohort = to_cohort(split_table(X)[0])
    refuse_dates(cohort.draws)
    if marker is not None or len(cohort.draws.markers) > 1:
        check_choice("marker", marker, cohort.draws.markers)
    place = 0 if marker is None else cohort.draws.markers.index(marker)
    return replace(cohort, draws=cohort.draws.select([place]))


def read_window(name: str, window: Any) -> tuple[float, float]:
    """Return a window's start and end, with timedeltas in days. Either may be infinite."""
    if np.shape(window) != (2,):
        raise ValueError(f"{name} must be a start and an end, such as (42, 70); got {window!r}.")
    start, end = (float(read_spans(name, limit)) for limit in window)
    if end < start:
        raise ValueError(f"The end of {name} must not be before its start; got {window!r}.")
    return start, end


def in_window(draws: Draws, start: float, end: float) -> Bools:
    """Whether each draw lies in a window, ends included."""
    return ~is_before(draws.times, start) & ~is_after(draws.times, end)
