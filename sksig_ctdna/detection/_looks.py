"""Runs of consecutive draws: a patient's latest ones, and their series as it stood after each draw."""

from collections.abc import Callable

import numpy as np

from .._core.types import Floats, Ints
from ..cohort import Draws, to_offsets

#: Gives one number for each series: minus the log of a p-value under some model, or NaN if the draws are too few.
Score = Callable[[Draws], Floats]

#: Series per batch: bounds the memory, keeps work in cache, and lets Ctrl-C through.
BATCH = 4096


def runs(draws: Draws, starts: Ints, stops: Ints) -> Draws:
    """Return the rows from each start up to its stop as a series of its own."""
    offsets = to_offsets(stops - starts)
    return draws.with_rows(np.repeat(starts - offsets[:-1], stops - starts) + np.arange(offsets[-1]), offsets)


def latest(draws: Draws, n_draws: int) -> Draws:
    """Return each patient's last draws, or all if they have no more."""
    return runs(draws, np.maximum(draws.offsets[1:] - n_draws, draws.offsets[:-1]), draws.offsets[1:])


def score_each_look(score: Score, draws: Draws, lookback: int) -> Floats:
    """Return, for each row, the score of the patient's last `lookback` draws up to and including it."""
    stops = np.arange(1, len(draws.times) + 1)
    starts, scores = stops - np.minimum(draws.ranks + 1, lookback), np.empty(len(stops))
    for first in range(0, len(stops), BATCH):
        looks = slice(first, first + BATCH)
        scores[looks] = score(runs(draws, starts[looks], stops[looks]))
    return scores
