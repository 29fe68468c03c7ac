"""The steps of a fit, in order: split, enumerate, test, combine and validate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from .._core.types import Floats
from ..stats import OF_INTEREST, adjust
from ._bits import pack
from ._family import Family, search
from ._features import Feature
from ._index import PrognosticIndex, build_index
from ._rules import Rule, fired, with_short_bounds, without_uninformative
from ._sample import Sample
from ._scaling import Condition, scale
from ._settings import Settings, smallest_size
from ._significance import Candidates, chi_squared_log_p, find_candidates, gray_statistics
from ._tables import gray_table

#: How many significant descriptions are written out, besides the rules.
MOST_LISTED = 25


@dataclass(frozen=True)
class Fit:
    """What a search found."""

    family: Family
    n_descriptions: int
    candidates: Candidates
    #: The strongest candidates, as rules of one point.
    strongest: list[Rule]
    index: PrognosticIndex
    searched: Sample
    #: The patients that the groups' figures come from.
    reported: Sample


def fit_groups(
    features: Sequence[Feature],
    sample: Sample,
    settings: Settings,
    cut_points: Mapping[Any, Floats],
    min_sizes: tuple[Any, Any],
    rng: np.random.Generator,
) -> Fit:
    """Find the risk groups of a sample."""
    searched = reported = sample.in_canonical_order()
    if settings.holdout is not None:
        searched, reported = searched.split(settings.holdout, rng)
    inside = smallest_size("min_size", min_sizes[0], len(searched))
    outside = inside if min_sizes[1] is None else smallest_size("min_size_outside", min_sizes[1], len(searched))

    generators = pack(searched.status == OF_INTEREST) if settings.from_events else None
    scale_at = partial(scale, features, searched.values, cut_points=cut_points)
    family = search(scale_at, len(searched), settings.n_bins, settings.max_conditions, inside, generators)
    nodes = family.balanced(inside, outside)
    candidates = find_candidates(family, nodes, searched, settings, rng)

    def polish(conditions: Sequence[Condition]) -> tuple[Condition, ...]:
        if settings.simplify:
            conditions = without_uninformative(conditions, searched.values)
        return with_short_bounds(conditions, features, searched.values, fixed=cut_points)

    index = build_index(features, family, candidates, searched, settings, min(inside, outside), polish)
    if settings.correction == "split":
        index, candidates = _confirmed(index, reported, settings.alpha), candidates.take(nodes[:0])
    strongest = candidates.take(np.argsort(-candidates.strengths, kind="stable")[:MOST_LISTED])
    listed = zip(strongest.nodes, strongest.directions.tolist(), strongest.p_adjusted.tolist(), strict=True)
    rules = [Rule(polish(family.conjunction(node)), direction, p_value) for node, direction, p_value in listed]
    return Fit(family, len(nodes), candidates, rules, index, searched, reported)


def _confirmed(index: PrognosticIndex, held_out: Sample, alpha: float) -> PrognosticIndex:
    """Keep the groups only if they differ in the held-out patients, and test each rule there too."""
    tests = gray_table(index.groups(held_out.values), len(index.cuts) + 1, held_out, held_out=True)
    if tests.empty or not tests["pvalue"].iloc[0] <= alpha:
        return PrognosticIndex()
    log_p = adjust(chi_squared_log_p(gray_statistics(held_out.gray, pack(fired(index.rules, held_out.values)))), "holm")
    tested = zip(index.rules, np.exp(log_p).tolist(), strict=True)
    return replace(index, rules=tuple(replace(rule, p_adjusted=p_value) for rule, p_value in tested))
