"""Looks: the draws at which a monitored patient is tested, and their series as it stood at each."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from .._core.types import Bools, Floats, Ints
from ..cohort import Draws, to_offsets

#: Gives one number for each series: minus the log of a p-value under some model, or NaN if the draws are too few.
Score = Callable[[Draws], Floats]

#: Series per batch: bounds the memory, keeps work in cache, and lets Ctrl-C through.
BATCH = 4096
#: A look tests at most this many draws, four years of quarterly ones, so that monitoring is linear in the draws.
MAX_LOOKBACK = 16


@dataclass(frozen=True)
class Looks:
    """Which draws are looks, and which earlier draws a look reads."""

    #: A draw at or before this time is baseline, and no look.
    start: float
    #: Whether baseline draws are read at all. They are if `fit` was given any, so that new series are like its own.
    reads_baseline: bool
    #: The most draws that a look reads.
    lookback: int

    @classmethod
    def of(cls, cohort: Draws, lookback: int = 1) -> Self:
        """Start at time zero, unless the cohort has no draw after it, as when time counts down to a diagnosis."""
        after_zero = cohort.times > 0
        return cls(0.0 if after_zero.any() else -np.inf, not after_zero.all(), lookback)

    def rows(self, draws: Draws) -> Bools:
        """Return whether each row is a look. Dates have no time zero, so all of them are."""
        return (draws.times > self.start) | draws.is_calendar

    def read(self, draws: Draws) -> Draws:
        """Return the draws that any answer may rest on."""
        is_look = self.rows(draws)
        return draws if self.reads_baseline or is_look.all() else draws.keep_rows(is_look)

    def count(self, draws: Draws) -> Floats:
        """Return each patient's number of looks."""
        return draws.sum_by_patient(self.rows(draws))

    def scores(self, score: Score, draws: Draws) -> Floats:
        """Return, for each row, the score of the series up to and including it, or NaN if it is no look."""
        rows, scores = np.flatnonzero(self.rows(draws)), np.full(len(draws.times), np.nan)
        n_read = np.minimum(draws.ranks + 1, self.lookback)
        for first in range(0, len(rows), BATCH):
            last = rows[first : first + BATCH]
            scores[last] = score(runs(draws, last + 1 - n_read[last], last + 1))
        return scores


def count_earlier(draws: Draws, marked: Bools) -> Ints:
    """Return, for each row, how many of the patient's earlier rows are marked."""
    so_far = to_offsets(marked)
    return so_far[:-1] - np.repeat(so_far[draws.offsets[:-1]], draws.lengths)


def least_p(draws: Draws, log_p: Floats) -> Floats:
    """Return each patient's smallest p-value, given the log of each row's. It is 1 if they have none."""
    least, drawn = np.zeros(len(draws)), draws.lengths > 0
    least[drawn] = np.minimum.reduceat(np.fmin(log_p, 0), draws.offsets[:-1][drawn])
    return np.exp(least)


def runs(draws: Draws, starts: Ints, stops: Ints) -> Draws:
    """Return the rows from each start up to its stop as a series of its own."""
    offsets = to_offsets(stops - starts)
    return draws.with_rows(np.repeat(starts - offsets[:-1], stops - starts) + np.arange(offsets[-1]), offsets)


def latest(draws: Draws, n_draws: int) -> Draws:
    """Return each patient's last draws, or all if they have no more."""
    return runs(draws, np.maximum(draws.offsets[1:] - n_draws, draws.offsets[:-1]), draws.offsets[1:])
