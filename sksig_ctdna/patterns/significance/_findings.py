"""Testing a family of descriptions, under each of the corrections."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import log_ndtr

from ..._core.types import Bits, Bools, Floats, Ints
from ...stats import CORRECTIONS as FAMILY_CORRECTIONS, SortedSample, adjust
from .._cells import Cells
from .._sample import Sample
from .._workers import Workers
from ..search import Condition, Family, meets, unpack
from ._additive import AdditiveTest
from ._follow_up import residuals_given_follow_up
from ._permutation import permute
from ._set_sums import score_statistic, set_sums

CORRECTIONS = ("permutation", *FAMILY_CORRECTIONS, "split")
#: How many of the strongest descriptions are written out.
MOST_LISTED = 25


@dataclass(frozen=True)
class Descriptions:
    """Nodes of a family, with their chi-squared statistics and adjusted p-values."""

    nodes: Ints
    statistics: Floats
    p_adjusted: Floats

    def take(self, kept: Ints | Bools) -> Self:
        """Return some of them."""
        return type(self)(self.nodes[kept], self.statistics[kept], self.p_adjusted[kept])

    def strongest(self, count: int) -> Self:
        """Return the first few by statistic."""
        return self.take(_largest(self.statistics, count))


@dataclass(frozen=True)
class Listed:
    """A description in terms of the features."""

    conditions: tuple[Condition, ...]
    #: Whether its patients have a higher incidence than the others.
    is_higher: bool
    p_adjusted: float | None = None


@dataclass(frozen=True)
class Findings:
    """What the groups may be built from."""

    significant: Descriptions
    #: Of statistics and their nodes: p-values that allow for a search of the whole family. None if the tests
    #: are left to held-out patients.
    adjusted: Callable[[Floats, Ints], Floats] | None
    additive_pvalue: float = np.nan
    n_permutations: int = 0


@dataclass(frozen=True)
class Tests:
    """The tests of a family in one sample.

    A description is judged by the smaller of two statistics. Gray's own has too light a tail when events are few.
    The score statistic is biased when a feature changes both follow-up and the competing hazard.
    """

    family: Family
    #: The descriptions that a correction pays for.
    everything: Ints
    sample: Sample
    alpha: float
    #: None to stop once the decision is clear.
    n_permutations: int | None
    workers: Workers

    @cached_property
    def residuals(self) -> Floats:
        """Patients × 2: Gray's residual and its variance."""
        return residuals_given_follow_up(self.sample)

    @property
    def exist(self) -> bool:
        """Whether there is anything to test, and any information to test it with."""
        return len(self.everything) > 0 and bool(self.residuals[:, 1].sum() > 1e-9)

    def run(
        self, correction: str, cells: Cells | None, rng: np.random.Generator, tested: Bools | None = None
    ) -> Findings:
        """Test `everything`, or those that are `tested`. With `cells`, permutation covers the additive test too."""
        tested = np.ones(len(self.everything), bool) if tested is None else tested
        if not self.exist:
            return Findings(Descriptions(self.everything[:0], np.empty(0), np.empty(0)), self.bonferroni)
        if correction == "permutation":
            return self._by_permutation(tested, cells, rng)
        nodes = self.everything[tested]
        statistics = self._scores(nodes)
        if correction == "split":  # the tests come later, in other patients
            return Findings(Descriptions(nodes, statistics, np.full(len(nodes), np.nan)), None)
        passes_score = self._passes(self._corrected(statistics, correction))
        statistics[passes_score] = np.minimum(statistics[passes_score], self.gray(nodes[passes_score]))
        p_adjusted = self._corrected(statistics * passes_score, correction)
        return Findings(Descriptions(nodes, statistics, p_adjusted).take(self._passes(p_adjusted)), self.bonferroni)

    def gray(self, nodes: Ints) -> Floats:
        """Return Gray's own statistic for each node."""
        tasks = ((self.sample.gray, extents) for extents in self.family.stream(nodes))
        return np.concatenate(self.workers.map("Gray's tests", gray_statistics, tasks, len(self.family.chunks(nodes))))

    def bonferroni(self, statistics: Floats, _nodes: Ints) -> Floats:
        """Return p-values that are corrected for the whole family."""
        pvalues: Floats = np.minimum(np.exp(chi_squared_log_p(statistics)) * len(self.everything), 1)
        return pvalues

    def are_higher(self, nodes: Ints) -> Bools:
        """Return whether each node's patients have a higher incidence than the others."""
        return set_sums(self.family.stream(nodes), self.residuals)[:, 0] > 0

    def written_out(self, found: Descriptions, simplify: bool = True) -> list[Listed]:
        """Return the descriptions' conditions: all of them, or only those that exclude somebody."""
        family, values = self.family, self.sample.values
        conditions = [
            family.shortest_conjunction(n, values) if simplify else family.conjunction(n) for n in found.nodes
        ]
        pvalues = [None if np.isnan(pvalue) else pvalue for pvalue in found.p_adjusted.tolist()]
        return list(map(Listed, conditions, self.are_higher(found.nodes).tolist(), pvalues))

    def support_a_card(self, findings: Findings) -> bool:
        """Whether anything is significant other than by which values are missing, for which a card gives no points."""
        if findings.adjusted is None:
            return len(findings.significant.nodes) > 0
        values = self.sample.values
        for node in findings.significant.strongest(MOST_LISTED).nodes:
            conditions = self.family.shortest_conjunction(node, values)
            if (known := ~np.isnan(values[[condition.feature for condition in conditions]]).any(axis=0)).all():
                return True
            statistic = self.sample.gray_statistic(np.where(known, meets(conditions, values), -1), (0, 1))
            if self._passes(findings.adjusted(np.nan_to_num([statistic]), np.array([node]))).all():
                return True
        return findings.additive_pvalue <= self.alpha

    def _by_permutation(self, tested: Bools, cells: Cells | None, rng: np.random.Generator) -> Findings:
        additive = AdditiveTest.of(cells) if cells and len(cells.owners) else None
        data = self.family, self.everything, additive, self.residuals, self.sample.strata
        statistics, null = permute(*data, self.n_permutations, self.alpha, rng, self.workers)

        def adjusted(statistics: Floats, nodes: Ints) -> Floats:
            return null.pvalues(statistics, self.family.tree.lengths[nodes])

        passes_score = tested & (
            statistics - self.family.costs[self.family.tree.lengths[self.everything]] > null.critical(self.alpha)
        )
        nodes, statistics = self.everything[passes_score], statistics[passes_score]
        found = Descriptions(nodes, statistics, adjusted(statistics, nodes))
        # Gray's own statistic costs a pass over the patients, so it is computed from the strongest description down,
        # and only until the strongest by both statistics are known.
        checked = np.zeros(len(found.nodes), bool)
        while not checked[_largest(np.where(self._passes(found.p_adjusted), found.statistics, -1), MOST_LISTED)].all():
            batch = _largest(np.where(checked, -1, found.statistics), 2 * MOST_LISTED + int(checked.sum()))
            found.statistics[batch] = np.minimum(found.statistics[batch], self.gray(found.nodes[batch]))
            found.p_adjusted[batch], checked[batch] = adjusted(found.statistics[batch], found.nodes[batch]), True
        additive_pvalue = null.additive_pvalue if additive else np.nan
        return Findings(found.take(self._passes(found.p_adjusted)), adjusted, additive_pvalue, len(null.maxima))

    def _passes(self, pvalues: Floats) -> Bools:
        return pvalues <= self.alpha

    def _scores(self, nodes: Ints) -> Floats:
        return score_statistics(self.family.stream(nodes), self.residuals)

    def _corrected(self, statistics: Floats, correction: str) -> Floats:
        untested = np.zeros(len(self.everything) - len(statistics))
        return np.exp(adjust(np.append(chi_squared_log_p(statistics), untested), correction)[: len(statistics)])


def score_statistics(chunks: Iterable[Bits], residuals: Floats) -> Floats:
    """Return the score statistic for each set against the other patients, given patients × (residual, variance)."""
    scores, variances = set_sums(chunks, residuals).T
    statistics: Floats = score_statistic(scores, variances, 1 / max(residuals[:, 1].sum(), 1e-9), 1.0)
    return statistics


def gray_statistics(sample: SortedSample, extents: Bits) -> Floats:
    """Return Gray's statistic for each set against the other patients. It is 0 where no test exists."""
    return np.nan_to_num(sample.statistics(unpack(extents, len(sample.status)), 2))


def chi_squared_log_p(statistics: Floats) -> Floats:
    """Return the log tail of the chi-squared distribution with one degree of freedom."""
    log_p: Floats = np.minimum(np.log(2) + log_ndtr(-np.sqrt(statistics, dtype=np.float64)), 0)
    return log_p


def _largest(values: Floats, count: int) -> Ints:
    """Return the places of the largest values, from the top down, and among equals the first."""
    places = np.arange(len(values))
    if count < len(values):
        places = np.flatnonzero(values >= np.partition(values, -count)[-count])
    return places[np.argsort(-values[places], kind="stable")[:count]]
