"""Westfall and Young's correction: the law of the largest statistic in the family, by permutation."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._core.types import Floats, Ints
from ._family import Family
from ._sample import Sample
from ._set_sums import permutation_maxima, set_sums, statistics_of
from ._workers import Workers

_LANES = 128
# Permutations are held this many blocks at a time, and in at most this many bytes.
_BLOCKS, _TABLE_BYTES = 8, 2**27


@dataclass(frozen=True)
class LargestStatistic:
    """The law of the family's largest statistic.

    Each statistic is first lowered by the cost of its length. Otherwise the many long descriptions would use up alpha,
    and a single strong condition would be missed.
    """

    family: Family
    #: The residuals and their variances as whole numbers, their total variance, and what one event counts.
    rounded: Floats
    scales: tuple[float, float]
    #: Sorted, one per permutation.
    maxima: Floats

    def observed(self, nodes: Ints) -> Floats:
        """Return the nodes' statistics, rounded exactly as the permuted ones were."""
        sums = (set_sums(extents, self.rounded) for extents in self.family.stream(nodes))
        return np.concatenate([statistics_of(part, *self.scales) for part in sums])

    def pvalues(self, nodes: Ints, statistics: Floats) -> Floats:
        """Return p-values adjusted for the whole family."""
        below = np.searchsorted(self.maxima, statistics - self.family.costs[self.family.lengths[nodes]])
        return (1 + len(self.maxima) - below) / (1 + len(self.maxima))


def permutation_law(
    family: Family, nodes: Ints, sample: Sample, n_permutations: int, rng: np.random.Generator, workers: Workers
) -> LargestStatistic:
    """Search the nodes again under each permutation."""
    # Whole numbers make sums exact, so ties are true ties and the order of the work cannot matter.
    event = min(2**15 - 1, 2**30 / len(sample)) / np.abs(sample.residuals).max()
    rounded = np.rint(sample.residuals * event)
    scales = max(rounded[:, 1].sum(), 1.0), event

    chunks, n_blocks = family.chunks(nodes), -(-n_permutations // _LANES)
    at_once = int(np.clip(_TABLE_BYTES // (4 * _LANES * len(sample)), 1, _BLOCKS))
    rounds = range(0, n_blocks, at_once)

    def tasks() -> Iterator[tuple[Any, ...]]:
        for first in rounds:
            tables = _permuted_tables(rounded, sample.strata, min(at_once, n_blocks - first), rng)
            for chunk in chunks:
                yield family.extents(chunk), family.costs[family.lengths[chunk]], tables, *scales

    results = workers.map("Permutations", permutation_maxima, tasks(), len(rounds) * len(chunks))
    by_round = (results[first : first + len(chunks)] for first in range(0, len(results), len(chunks)))
    maxima = np.sort(np.concatenate([np.max(part, axis=0).ravel() for part in by_round])[:n_permutations])
    return LargestStatistic(family, rounded, scales, maxima)


def _permuted_tables(rounded: Floats, strata: Ints, n_blocks: int, rng: np.random.Generator) -> Ints:
    """Shuffle the residuals within strata, each with its variance, into the layout of `permutation_maxima`."""
    tables = np.zeros((n_blocks, len(rounded) + 1, 2, _LANES), np.int16)
    residuals, variances = rounded.T.astype(np.int16)
    members = [np.flatnonzero(strata == stratum) for stratum in np.unique(strata)]
    for table in tables:
        for patients in members:
            sources = rng.permuted(np.tile(patients, (_LANES, 1)), axis=1).T
            table[patients, 0], table[patients, 1] = residuals[sources], variances[sources]
    return tables.reshape(n_blocks, len(rounded) + 1, 2 * _LANES)
