"""Gray's residuals for cohorts in which follow-up depends on the features.

If a site has both shorter follow-up and earlier competing events, censoring is informative in any set that mixes
sites, and even Gray's own test of such a set is biased. Within blocks of like follow-up it is not. So residuals are
computed within blocks, and each block's own score is then shared among its patients.
"""

import numpy as np

from ..._core.types import Bools, Floats, Ints
from ...cohort import MAX_CATEGORIES
from ...stats import CENSORED, COMPETING, SortedSample, gray_residuals
from .._sample import Sample
from ._set_sums import DAMPING

# Enough blocks for the sites of a trial, each large enough for a curve of its own.
_MAX_BLOCKS = 12
_MIN_BLOCK = 30
# A split must pass 2 log(number of splits tried) by this much in chi-squared: about p < 0.01 over them all.
_MARGIN = 5.0


def residuals_given_follow_up(sample: Sample) -> Floats:
    """Return patients × 2: Gray's residual and its variance."""
    values, status, duration, strata = sample.values, sample.status, sample.duration, sample.strata
    residuals, variances = gray_residuals(status, duration, strata)
    for stratum in np.unique(strata[status == COMPETING]):
        patients = np.flatnonzero(strata == stratum)
        outcome = status[patients], duration[patients]
        if (blocks := _blocks(values[:, patients], *outcome)).any():
            weights = np.maximum(variances[patients], 1e-12)
            shares = weights / np.bincount(blocks, weights)[blocks]
            residuals[patients] = gray_residuals(*outcome, blocks)[0] + _block_scores(*outcome, blocks)[blocks] * shares
    return np.column_stack([residuals, variances])


def _block_scores(status: Ints, duration: Floats, blocks: Ints) -> Floats:
    scores, _ = SortedSample.of(status, duration, None).scores(blocks[None], int(blocks.max()) + 1)
    return np.append(scores, -scores.sum())


def _blocks(values: Floats, status: Ints, duration: Floats) -> Ints:
    """Grow a small tree on the censoring times, and return each patient's leaf."""
    blocks, waiting = np.zeros(len(status), np.int64), [0]
    while waiting and blocks.max() + 1 < _MAX_BLOCKS:
        patients = np.flatnonzero(blocks == (block := waiting.pop(0)))
        if (side := _clearest_split(values[:, patients], status[patients], duration[patients])) is not None:
            blocks[patients[side]] = blocks.max() + 1
            waiting += [block, int(blocks.max())]
    return blocks


def _clearest_split(values: Floats, status: Ints, duration: Floats) -> Bools | None:
    """Return one side of the split with the largest log-rank statistic for censoring, if that is beyond chance."""
    residuals, variances = gray_residuals((status == CENSORED).view(np.int8), duration, np.zeros(len(status), np.int64))
    best, largest, n_tried, total = None, 0.0, 1, max(variances.sum(), 1e-12)
    for column in values:
        sides = _sides(column)
        score, inside = (sides @ np.column_stack([residuals, variances])).T
        statistics, n_tried = score**2 / (inside * (1 - inside / total) + DAMPING), n_tried + len(sides)
        if statistics.max(initial=0) > largest:
            best, largest = sides[statistics.argmax()], statistics.max()
    return best if largest > 2 * np.log(n_tried) + _MARGIN else None


def _sides(column: Floats) -> Bools:
    """Return the splits to try: missing or not, at each decile, and one value against the rest."""
    sides, known = [np.isnan(column)], np.sort(column[~np.isnan(column)])
    if len(known):
        sides += [column <= decile for decile in np.unique(known[np.arange(1, 10) * len(known) // 10])]
    if len(distinct := np.unique(known)) <= MAX_CATEGORIES:
        sides += [column == value for value in distinct]
    return np.array(
        [side for side in sides if _MIN_BLOCK <= np.count_nonzero(side) <= len(side) - _MIN_BLOCK], bool
    ).reshape(-1, len(column))
