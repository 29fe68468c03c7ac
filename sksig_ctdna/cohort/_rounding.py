"""Durations that were rounded, as to whole months, and the draws that surely came before them."""

import numpy as np

from .._core.types import Bools, Floats
from ._draws import Draws
from ._times import DAYS_IN, is_before

# Fewer distinct durations than this share a step by chance, or by the habit of round numbers.
_FEWEST_DURATIONS = 10
# The step is sought among this many of the shortest, and may be this many times less than their least gap.
_MOST_TRIED = 200
# In steps. It covers durations stored in single precision.
_TOLERANCE = 0.01


def duration_step(duration: Floats) -> float:
    """Return the largest step of which every duration is a multiple, or 0 if they show none."""
    distinct = np.unique(duration[duration > 0])[:_MOST_TRIED]
    if len(distinct) < _FEWEST_DURATIONS:
        # Whole years and months, converted to days, give themselves away by their fractions of a day.
        units = [unit for unit in (DAYS_IN["years"], DAYS_IN["months"]) if not (distinct % unit).any()]
        return units[0] if units and (distinct % 1).any() else 0.0
    steps = np.diff(distinct).min() / np.arange(1, _MOST_TRIED)
    steps = distinct[-1] / np.rint(distinct[-1] / steps)
    multiples = distinct / steps[:, None]
    fits = (np.abs(multiples - np.rint(multiples)) < _TOLERANCE).all(axis=1)
    return float(steps[fits].max(initial=0))


def precedes_end(draws: Draws, duration: Floats) -> Bools:
    """Return whether each draw surely came before its patient's duration ended.

    With durations in steps of s, a draw within s / 2 of the end may have been on its day.
    """
    return is_before(draws.times, np.repeat(duration - duration_step(duration) / 2, draws.lengths))
