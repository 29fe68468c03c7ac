"""Gray's residuals for cohorts in which follow-up depends on the features.

If a site has both shorter follow-up and earlier competing events, censoring is informative in any set that mixes
sites, and even Gray's own test of such a set is biased. Within blocks of like follow-up it is not. So residuals are
computed within blocks, and each block's own score is then shared among its patients.
"""

import numpy as np

from .._core.types import Bools, Floats, Ints
from ..stats import CENSORED, COMPETING, SortedSample, gray_residuals
from ._features import MAX_CATEGORIES

_MAX_BLOCKS = 12
_MIN_BLOCK = 30
# A split must pass 2 log(number of splits tried) by this much in chi-squared: about p < 0.01 over them all.
_MARGIN = 5.0


def residuals_given_follow_up(values: Floats, status: Ints, duration: Floats, strata: Ints) -> tuple[Floats, Floats]:
    """Return each patient's residual and its variance, given features × patients."""
    residuals, variances = gray_residuals(status, duration, strata)
    for stratum in np.unique(strata[status == COMPETING]):
        patients = np.flatnonzero(strata == stratum)
        outcome = status[patients], duration[patients]
        if (blocks := _blocks(values[:, patients], *outcome)).any():
            weights = np.maximum(variances[patients], 1e-12)
            shares = weights / np.bincount(blocks, weights)[blocks]
            residuals[patients] = gray_residuals(*outcome, blocks)[0] + _block_scores(*outcome, blocks)[blocks] * shares
    return residuals, variances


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
        for side in _sides(column):
            inside, n_tried = variances @ side, n_tried + 1
            statistic = (residuals @ side) ** 2 / (inside * (1 - inside / total) + 1)
            best, largest = (side, statistic) if statistic > largest else (best, largest)
    return best if largest > 2 * np.log(n_tried) + _MARGIN else None


def _sides(column: Floats) -> list[Bools]:
    """Return the splits to try: missing or not, at each decile, and one value against the rest."""
    sides, known = [np.isnan(column)], np.sort(column[~np.isnan(column)])
    if len(known):
        sides += [column <= decile for decile in np.unique(known[np.arange(1, 10) * len(known) // 10])]
    if len(distinct := np.unique(known)) <= MAX_CATEGORIES:
        sides += [column == value for value in distinct]
    return [side for side in sides if _MIN_BLOCK <= side.sum() <= len(side) - _MIN_BLOCK]
