"""The steps of a fit, in order: split, enumerate, test, build the card, and confirm."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from .._core.types import Floats
from ..cohort import Covariate, default_horizon
from ..stats import OF_INTEREST
from ._cells import Cells
from ._sample import Sample
from ._settings import Settings, smallest_size
from .published import PreselectionCurve, combine, preselect, without_subsumed
from .scorecard import Scorecard, cut_into_groups, select_terms, to_points
from .search import Family, finest_bins, meets, pack, scale, search
from .significance import MOST_LISTED, Findings, Listed, Tests, confirm_descriptions, trend_pvalue

# The card's own bounds stay this few, even where the search takes every value for one.
_MAX_CARD_BINS = 50


@dataclass(frozen=True)
class SearchRecord:
    """What was searched, and how it was judged."""

    n_patients: int
    n_descriptions: int
    n_significant: int
    n_bins: int | None
    max_conditions: int | None
    correction: str
    alpha: float
    n_permutations: int
    #: Of the test that decides whether there are groups. None if it was not run, or is only known to pass alpha.
    pvalue: float | None


@dataclass(frozen=True)
class Fit:
    """What a search found."""

    card: Scorecard
    record: SearchRecord
    strongest: list[Listed]
    curves: dict[str, PreselectionCurve]
    searched: Sample
    #: The patients that the groups' figures come from.
    reported: Sample
    horizon: float


def fit_groups(
    features: Sequence[Covariate],
    sample: Sample,
    settings: Settings,
    cut_points: Mapping[Any, Floats],
    rng: np.random.Generator,
) -> Fit:
    """Find the risk groups of a sample."""
    steps, alpha = settings.steps, settings.alpha
    searched = reported = sample.in_canonical_order()
    if settings.holdout is not None:
        searched, reported = searched.split(settings.holdout, rng)
    horizon = _median_event_time(sample) if settings.horizon is None else settings.horizon
    sizes = [smallest_size(name, getattr(steps, name), len(searched)) for name in ("min_size", "min_size_outside")]

    generators = pack(searched.status == OF_INTEREST) if steps.generate_from == "events" else None
    scale_at = partial(scale, features, searched.values, cut_points=cut_points)
    family = search(scale_at, len(searched), steps.n_bins, steps.max_conditions, sizes[0], generators)
    tests = Tests(family, family.balanced(*sizes), searched, alpha, settings.workers)
    card_bins = finest_bins(len(searched)) if isinstance(steps.n_bins, str) else steps.n_bins or _MAX_CARD_BINS
    cells = Cells.of(features, searched.values, min(card_bins, _MAX_CARD_BINS), cut_points)
    findings, curves = _test(tests, cells, settings, rng)

    best = findings.significant.strongest(max(MOST_LISTED, steps.max_rules))
    strongest, card = tests.written_out(best, steps.simplify), Scorecard(tuple(features))
    if steps.combine != "points":
        card = combine(features, strongest[: steps.max_rules], searched.values, steps, settings.n_groups)
    elif len(cells.owners) and (bool(strongest) if steps.correction == "split" else tests.rest_on_values(findings)):
        model, n_levels = select_terms(cells, family, findings, searched, alpha, min(sizes))
        most_groups = min(settings.n_groups, n_levels)
        card = cut_into_groups(to_points(model, cells, features), model, most_groups, min(sizes), horizon)

    pvalue = np.fmin.reduce(findings.significant.p_adjusted, initial=findings.additive_pvalue)
    record = _record(family, tests, findings, settings, pvalue if pvalue <= alpha else None)
    fit = Fit(
        _with_patients_in_every_group(card, reported),
        record,
        strongest[:MOST_LISTED],
        curves,
        searched,
        reported,
        horizon,
    )
    return _confirmed(fit) if steps.correction == "split" else fit


def _median_event_time(sample: Sample) -> float:
    horizon = default_horizon(sample.status == OF_INTEREST, sample.duration)
    return float(sample.duration.max()) if np.isnan(horizon) else horizon


def _test(
    tests: Tests, cells: Cells, settings: Settings, rng: np.random.Generator
) -> tuple[Findings, dict[str, PreselectionCurve]]:
    """Pre-select, test and correct, and drop what is subsumed."""
    steps, family, tested = settings.steps, tests.family, np.ones(len(tests.everything), bool)
    curves: dict[str, PreselectionCurve] = {}
    if steps.cutoffs() and tests.exist:
        options = steps.cutoffs(), steps.max_preselected, settings.workers
        tested, curves = preselect(family, tests.everything, tests.sample, *options)
    additive = cells if steps.combine == "points" else None
    findings = tests.run(steps.correction, tested, additive, settings.n_permutations, rng)
    if steps.drop_subsumed:
        nodes = findings.significant.nodes
        kept = without_subsumed(family, nodes, tests.are_higher(nodes))
        findings = replace(findings, significant=findings.significant.take(kept))
    return findings, curves


def _record(family: Family, tests: Tests, findings: Findings, settings: Settings, pvalue: float | None) -> SearchRecord:
    return SearchRecord(
        n_patients=len(tests.sample),
        n_descriptions=len(tests.everything),
        n_significant=len(findings.significant.nodes),
        n_bins=family.n_bins,
        max_conditions=family.max_conditions,
        correction=settings.steps.correction,
        alpha=settings.alpha,
        n_permutations=findings.n_permutations,
        pvalue=None if pvalue is None else float(pvalue),
    )


def _with_patients_in_every_group(card: Scorecard, reported: Sample) -> Scorecard:
    """Merge a group that has no held-out patients, and so no incidence, into its neighbour."""
    occupied = np.unique(card.groups(reported.values))
    cuts = tuple(card.cuts[group - 1] for group in occupied[1:])
    return replace(card, cuts=cuts) if cuts else Scorecard(card.features)


def _confirmed(fit: Fit) -> Fit:
    """Keep the groups only if they differ in the held-out patients, and test the strongest descriptions there too."""
    held_out, alpha = fit.reported, fit.record.alpha
    pvalue = trend_pvalue(fit.card.groups(held_out.values), held_out)
    if pvalue > alpha:
        record = replace(fit.record, n_significant=0, pvalue=None)
        return replace(fit, card=Scorecard(fit.card.features), record=record, strongest=[])
    members = np.array([meets(description.conditions, held_out.values) for description in fit.strongest])
    tested = zip(fit.strongest, confirm_descriptions(members, held_out).tolist(), strict=True)
    strongest = [
        replace(description, p_adjusted=p_adjusted) for description, p_adjusted in tested if p_adjusted <= alpha
    ]
    return replace(fit, record=replace(fit.record, n_significant=len(strongest), pvalue=pvalue), strongest=strongest)
