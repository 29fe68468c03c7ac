"""Westfall and Young's correction: the null distribution of the largest statistic in the family, by permutation."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr, bdtrc

from ..._core.types import Floats, Ints
from .._workers import Workers
from ..search import Family
from ._additive import AdditiveTest
from ._set_sums import permutation_maxima, whole_number_scale

MAX_PERMUTATIONS = 1_000_000
# Permutations are searched side by side, in blocks of this many. The patients as they are take one more lane.
_BLOCK = 127
# Left to itself, the test runs until this many permutations should pass the critical value: 999 at 5%.
_EXCEEDANCES = 50
# It stops sooner if a p-value of alpha would give so few exceedances, or so many, with less than this chance.
_RESAMPLING_RISK = 0.002
# The search and the additive test are shifted to agree at this quantile, so that they share alpha about equally.
_MATCHED_QUANTILE = 0.9


@dataclass(frozen=True)
class LargestStatistic:
    """The null distribution of the largest statistic, among the descriptions and the additive test.

    Each description's statistic is first lowered by the cost of its length. Otherwise the many long descriptions would
    use up alpha, and a single strong condition would be missed.
    """

    #: By length.
    costs: Floats
    #: Sorted, one per permutation.
    maxima: Floats
    #: The additive test's observed statistic, on the same scale.
    additive: float

    def pvalues(self, statistics: Floats, lengths: Ints) -> Floats:
        """Return descriptions' p-values, adjusted for the whole family."""
        return self._tail(statistics.astype(np.float32) - self.costs[lengths])

    def critical(self, alpha: float) -> float:
        """Return what a statistic, less its cost, must pass for a p-value of at most alpha."""
        return float(self.maxima[self._tail(self.maxima) > alpha][-1])

    @property
    def additive_pvalue(self) -> float:
        """The additive test's p-value, adjusted likewise."""
        return float(self._tail(np.array(self.additive)))

    def _tail(self, statistics: Floats) -> Floats:
        return (1 + len(self.maxima) - np.searchsorted(self.maxima, statistics)) / (1 + len(self.maxima))


def permute(
    family: Family,
    nodes: Ints,
    additive: AdditiveTest | None,
    residuals: Floats,
    strata: Ints,
    n_permutations: int | None,
    alpha: float,
    rng: np.random.Generator,
    workers: Workers,
) -> tuple[Floats, LargestStatistic]:
    """Return the nodes' statistics and their null distribution, given patients × (residual, variance).

    Without `n_permutations`, stop once it is clear on which side of alpha the smallest p-value lies.
    """
    event = float(whole_number_scale(np.abs(residuals).max(), len(residuals)))
    rounded = np.rint(residuals * event).astype(np.int16)
    scales, lengths, costs = (max(float(rounded[:, 1].sum()), 1.0), event), family.tree.lengths, family.costs
    most = n_permutations or min(math.ceil(_EXCEEDANCES / alpha) - 1, MAX_PERMUTATIONS)

    # The search's and the additive test's statistics: first as observed, then under each permutation.
    lanes, chunks, starts = np.empty((2, 0)), family.chunks(nodes), range(0, most, _BLOCK)
    for start in workers.track("Permutations", starts, len(starts)):
        table = _permuted_table(rounded, strata, rng)
        tasks = ((family.extents(chunk), costs[lengths[chunk]], table, *scales) for chunk in chunks)
        observed, maxima = zip(*workers.map("Descriptions", permutation_maxima, tasks, len(chunks)), strict=True)
        searched = np.max(maxima, axis=0)
        block = np.array([searched, additive.statistics(table, *scales) if additive else searched])
        lanes = np.hstack([lanes, block[:, int(start > 0) : 1 + most - start]])
        # The shift treats the observed lane like any other, which keeps the test exact.
        matched = np.quantile(lanes, _MATCHED_QUANTILE, axis=1)
        shifted = lanes[1] + (matched[0] - matched[1])
        largest = np.maximum(lanes[0], shifted)
        if n_permutations is None and _is_decided(int(np.sum(largest[1:] >= largest[0])), len(largest) - 1, alpha):
            break
    return np.concatenate(observed), LargestStatistic(costs, np.sort(largest[1:]), shifted[0] if additive else -np.inf)


def _is_decided(exceedances: int, n_permutations: int, alpha: float) -> bool:
    tails = bdtr(exceedances, n_permutations, alpha), bdtrc(exceedances - 1, n_permutations, alpha)
    return bool(min(tails) < _RESAMPLING_RISK)


def _permuted_table(rounded: Ints, strata: Ints, rng: np.random.Generator) -> Ints:
    """Shuffle the residuals within strata, each with its variance, into the layout of `permutation_maxima`."""
    table = np.zeros((len(rounded) + 1, 2, _BLOCK + 1), np.int16)
    table[:-1, :, 0], pairs = rounded, rounded.view(np.int32)[:, 0]
    for stratum in np.unique(strata):
        patients = np.flatnonzero(strata == stratum)
        shuffled = np.tile(pairs[patients], (_BLOCK, 1))
        rng.permuted(shuffled, axis=1, out=shuffled)
        table[patients, :, 1:] = shuffled.view(np.int16).reshape(_BLOCK, -1, 2).transpose(1, 2, 0)
    return table.reshape(len(table), -1)
