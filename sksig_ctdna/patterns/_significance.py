"""Which descriptions stand out, once the search is paid for."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Self

import numpy as np
from scipy.special import log_ndtr

from .._core.compilation import kernel
from .._core.types import Bits, Bools, Floats, Ints
from ..stats import SortedSample, adjust
from ._bits import unpack
from ._family import Family
from ._permutation import permutation_law
from ._preselection import PreselectionCurve, preselect
from ._sample import Sample
from ._set_sums import set_sums, statistics_of
from ._settings import PRINTED, Settings


@dataclass(frozen=True)
class Candidates:
    """The descriptions that groups may be built from."""

    nodes: Ints
    #: +1 for higher incidence than the other patients, -1 for lower.
    directions: Ints
    strengths: Floats
    p_adjusted: Floats
    curves: dict[str, PreselectionCurve] = field(default_factory=dict)

    def take(self, kept: Ints | Bools) -> Self:
        """Return some of the candidates."""
        arrays = "nodes", "directions", "strengths", "p_adjusted"
        return replace(self, **{name: getattr(self, name)[kept] for name in arrays})


def find_candidates(
    family: Family, nodes: Ints, sample: Sample, settings: Settings, rng: np.random.Generator
) -> Candidates:
    """Pre-select, test and correct, and return what is significant."""
    if not len(nodes) or sample.residuals[:, 1].sum() < 1e-9:
        return Candidates(nodes[:0], nodes[:0], np.empty(0), np.empty(0))
    tested = nodes
    curves: dict[str, PreselectionCurve] = {}
    if settings.cutoffs:
        passed, curves = preselect(family, nodes, sample, settings.cutoffs, settings.max_preselected, settings.workers)
        tested = nodes[passed]

    sums = np.vstack([set_sums(extents, sample.residuals) for extents in family.stream(tested)])
    strengths = statistics_of(sums, float(sample.residuals[:, 1].sum()), 1.0)
    candidates = Candidates(tested, np.where(sums[:, 0] > 0, 1, -1), strengths, np.full(len(tested), np.nan), curves)
    if settings.correction != "split":
        p_adjusted = _adjusted_pvalues(family, nodes, candidates, sample, settings, rng)
        candidates = replace(candidates, p_adjusted=p_adjusted).take(p_adjusted <= settings.alpha * (1 + 1e-12))
    return _without_subsumed(candidates, family) if settings.drop_subsumed else candidates


def _adjusted_pvalues(
    family: Family, everything: Ints, tested: Candidates, sample: Sample, settings: Settings, rng: np.random.Generator
) -> Floats:
    """Return p-values adjusted for `everything`. Those above alpha are only known to be so.

    Each description is judged by the smaller of two statistics. Gray's own has too light a tail when events are few.
    The score statistic is biased when a feature changes both follow-up and the competing hazard.
    """

    def gray(nodes: Ints) -> Floats:
        tasks = ((sample.gray, extents) for extents in family.stream(nodes))
        return np.concatenate(settings.workers.map("Gray's tests", gray_statistics, tasks, len(family.chunks(nodes))))

    if settings.correction == PRINTED:
        return np.exp(adjust(chi_squared_log_p(gray(tested.nodes)), "bonferroni"))
    if settings.correction == "permutation":
        law = permutation_law(family, everything, sample, settings.n_permutations, rng, settings.workers)
        statistics, pvalues = law.observed(tested.nodes), partial(law.pvalues, tested.nodes)
    else:
        statistics, pvalues = tested.strengths.copy(), partial(_family_pvalues, len(everything), settings.correction)
    hopeful = pvalues(statistics) <= settings.alpha * (1 + 1e-12)
    statistics[hopeful] = np.minimum(statistics[hopeful], gray(tested.nodes[hopeful]))
    return pvalues(statistics * hopeful)


def _family_pvalues(n_in_family: int, correction: str, statistics: Floats) -> Floats:
    untested = np.zeros(n_in_family - len(statistics))
    return np.exp(adjust(np.append(chi_squared_log_p(statistics), untested), correction)[: len(statistics)])


def gray_statistics(sample: SortedSample, extents: Bits) -> Floats:
    """Return Gray's statistic for each set against the other patients. It is 0 where no test exists."""
    return np.nan_to_num(sample.statistics(unpack(extents, len(sample.status)), 2))


def chi_squared_log_p(statistics: Floats) -> Floats:
    """Return the log tail of the chi-squared law with one degree of freedom."""
    log_p: Floats = np.minimum(np.log(2) + log_ndtr(-np.sqrt(statistics, dtype=np.float64)), 0)
    return log_p


def _without_subsumed(candidates: Candidates, family: Family) -> Candidates:
    """Drop each description whose patients all lie within another of the same direction."""
    inside, kept = family.sizes(candidates.nodes), []
    for direction in (1, -1):
        places = np.flatnonzero(candidates.directions == direction)
        maximal = family.extents(places[:0])
        for chunk in family.chunks(places[np.argsort(-inside[places], kind="stable")]):
            sets = np.vstack([maximal, family.extents(candidates.nodes[chunk])])
            is_maximal = _mark_maximal(sets, len(maximal))
            kept.append(chunk[is_maximal[len(maximal) :]])
            maximal = sets[is_maximal]
    return candidates.take(np.sort(np.concatenate(kept)))


@kernel
def _mark_maximal(sets: Bits, n_known: int) -> Bools:
    """Mark the sets that no earlier one contains. They come largest first, and the first `n_known` are maximal."""
    is_maximal, maximal, count = np.ones(len(sets), np.bool_), np.arange(len(sets)), n_known
    for row in range(n_known, len(sets)):
        for other in maximal[:count]:
            word = 0
            while word < sets.shape[1] and not sets[row, word] & ~sets[other, word]:
                word += 1
            if word == sets.shape[1]:
                is_maximal[row] = False
                break
        maximal[count] = row
        count += is_maximal[row]
    return is_maximal
