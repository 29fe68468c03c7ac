"""Reference series: what a steady patient's draws look like on this assay, drift and all."""

from dataclasses import replace

import numpy as np

from .._core.types import Bools, Floats, Ints
from ..cohort import Draws, concatenate
from ..signature import learn_floors, on_log_scale, without_gaps
from ._looks import runs

# Of the initial falls that are cut off as responses to treatment, at most this share is expected to be noise.
_FALSE_RESPONSES = 0.2
# With more falling series than this for each rising one, the fall damps the rises too, and none of them is steady.
_MOSTLY_FALLING = 2
# Changes in log level below this are rounding error.
_TIE = 1e-9


def reference_series(draws: Draws, known_benign: bool) -> Draws:
    """Return the series from which the noise is learned, and which calibrate the score of a rise.

    Steady noise looks alike forwards and backwards in time, so as many steady series rise as fall. The falling series
    can therefore stand for the rising ones too, reversed, however many of those are malignant. Benign patients serve
    as they are, less any excess of falling ones, unless most of them fall.
    """
    draws = _without_responses(draws.take(np.flatnonzero(draws.lengths > 1)))
    trends = _trends(draws)
    falling, rising = np.flatnonzero(trends < -_TIE), np.flatnonzero(trends > _TIE)
    if known_benign and len(falling) <= _MOSTLY_FALLING * len(rising):
        return draws.take(np.sort(np.argsort(trends, kind="stable")[max(len(falling) - len(rising), 0) :]))
    return concatenate([draws.take(np.flatnonzero(trends <= _TIE)), _reversed(draws.take(falling))])


def _log_levels(draws: Draws) -> Floats:
    logs: Floats = without_gaps(on_log_scale(draws, learn_floors(draws)))[0].values.sum(axis=1)
    return logs


def _trends(draws: Draws) -> Floats:
    """Return the correlation's numerator for log level on time, which reversal turns into its negative."""
    first, last = draws.times[draws.offsets[:-1]], draws.times[draws.offsets[1:] - 1]
    times = (draws.times - np.repeat(first, draws.lengths)) / np.repeat(last - first, draws.lengths)
    centred = times - np.repeat(draws.sum_by_patient(times) / draws.lengths, draws.lengths)
    return draws.sum_by_patient(centred * _log_levels(draws))


def _reversed(draws: Draws) -> Draws:
    rows = np.repeat(draws.offsets[1:] - 1, draws.lengths) - draws.ranks
    backwards = draws.with_rows(rows, draws.offsets)
    ends = draws.times[draws.offsets[:-1]] + draws.times[draws.offsets[1:] - 1]
    return replace(backwards, times=np.repeat(ends, draws.lengths) - backwards.times)


def _without_responses(draws: Draws) -> Draws:
    """Cut off first draws, one at a time, while the fall over the next two is a response and not noise."""
    logs, starts, stops = _log_levels(draws), draws.offsets[:-1].copy(), draws.offsets[1:]
    responding: Ints = np.arange(len(draws))
    while len(responding):
        first = starts[responding]
        responding = responding[_beyond_noise(logs[first] - logs[np.minimum(first + 2, stops[responding] - 1)])]
        starts[responding] += 1
        responding = responding[stops[responding] - starts[responding] > 1]
    kept = stops - starts > 1
    # If most series never level off, what is left of the others is a selection of small changes.
    return runs(draws, starts[kept], stops[kept]) if 2 * np.count_nonzero(kept) > len(draws) else draws


def _beyond_noise(falls: Floats) -> Bools:
    """Select the falls above a size at which rises as large are rare.

    Noise falls as often as it rises, so the rises count the false selections (Barber and Candès, 2015). Of the sizes
    that keep those few, the one is taken that selects the most true falls net of false ones.
    """
    sizes, rises = np.sort(falls[falls > _TIE]), np.sort(-falls[falls < 0])
    n_false, n_selected = (len(side) - np.searchsorted(side, sizes - _TIE) for side in (rises, sizes))
    allowed = 1 + n_false <= _FALSE_RESPONSES * n_selected
    least = sizes[allowed][np.argmax((n_selected - 2 * n_false)[allowed])] if allowed.any() else np.inf
    return np.greater_equal(falls, least - _TIE)
