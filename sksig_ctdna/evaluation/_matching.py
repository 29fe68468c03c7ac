"""Matching the follow-up of cases and controls, so that the length of a series says nothing of its label."""

from typing import Any

import numpy as np
import pandas as pd

from .._core.types import Array, Bools, Floats, Ints
from ..cohort import Draws, is_outcome
from ._folds import read_patients
from ._series_in_tables import with_draws


def match_follow_up(X: Any, y: Any) -> Any:
    """Cut the series so that cases and controls are followed alike, in time and in number of draws.

    A case's series stops at the event, and a control's runs on. Slopes, maxima and signatures all carry that length,
    so a classifier of whole series scores well on pure noise. `compare` matches by itself. Call this before
    ``GridSearchCV`` or ``cross_val_score``.

    The patients of each label are ranked by the time from their first draw to their last. Each series is cut at the
    draw nearest to the shortest follow-up that any label has at that rank. The numbers of draws are then matched in
    the same way, by dropping the most crowded draws between the first and the last. No level is looked at.

    Parameters
    ----------
    X : series in any form that `as_trajectories` takes, or a DataFrame that holds trajectories
    y : labels

    Returns
    -------
    X
        With every patient, in the same order.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X = sg.as_trajectories([[1, 2, None, None], [1, 1, 1, 1]])
    >>> sg.evaluation.match_follow_up(X, [1, 0]).tolist()
    [<2 draws>, <2 draws>]
    """
    if is_outcome(y):
        raise ValueError("y is an outcome, but labels are needed. before_event gives both the series and the labels.")
    X, y = read_patients(X, y)
    labels = pd.factorize(np.ravel(y))[0]

    def match(label: Any, draws: Draws) -> Draws:
        matched = _match_counts(_match_spans(draws, labels), labels)
        return matched if len(matched.times) < len(draws.times) else draws

    return with_draws(X, match)


def _match_spans(draws: Draws, labels: Ints) -> Draws:
    owners, ranks = draws.owners, draws.ranks
    elapsed = draws.times - draws.times[draws.offsets[owners]]
    spans = np.zeros(len(draws))
    np.maximum.at(spans, owners, elapsed)
    # A draw is nearer to the target than the one before it, if the middle of the two comes before the target.
    middle = (elapsed + np.roll(elapsed, 1)) / 2
    return draws.keep_rows((ranks == 0) | (middle < _least_at_same_rank(spans, labels)[owners]))


def _match_counts(draws: Draws, labels: Ints) -> Draws:
    target = _least_at_same_rank(draws.lengths, labels).clip(1)
    while (too_long := draws.lengths > target).any():
        draws = draws.keep_rows(~(_most_crowded(draws) & too_long[draws.owners]))
    return draws


def _least_at_same_rank(amounts: Array, labels: Ints) -> Floats:
    """Return for each patient the least amount that any label has at the patient's quantile within their own."""
    by_label = pd.Series(amounts).groupby(labels)
    quantile = ((by_label.rank(method="first") - 0.5) / by_label.transform("size")).to_numpy()
    at_quantile = [np.sort(own)[(quantile * len(own)).astype(np.int64)] for _, own in by_label]
    return np.asarray(np.min(at_quantile, axis=0), np.float64)


def _most_crowded(draws: Draws) -> Bools:
    """Mark each patient's draw whose neighbours are closest together, or their first if they have only two."""
    is_inner = (draws.ranks > 0) & (draws.ranks < draws.lengths[draws.owners] - 1)
    room = np.where(is_inner, np.roll(draws.times, -1) - np.roll(draws.times, 1), np.inf)
    marked = np.zeros(len(room), bool)
    marked[pd.Series(room).groupby(draws.owners).idxmin().to_numpy()] = True
    return marked
