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
from .published import PreselectionCurve, follow_procedure
from .scorecard import CardBuilder, Scorecard
from .search import finest_bins, meets, pack, scale, search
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
    searched = reported = sample.in_canonical_order()
    if settings.holdout is not None:
        searched, reported = searched.split(settings.holdout, rng)
    horizon = _median_event_time(sample) if settings.horizon is None else settings.horizon
    tests, min_size = _enumerate(features, searched, settings, cut_points)
    n_bins = finest_bins(len(searched)) if isinstance(settings.n_bins, str) else settings.n_bins or _MAX_CARD_BINS
    cells = Cells.of(features, searched.values, min(n_bins, _MAX_CARD_BINS), cut_points)
    builder = CardBuilder(tuple(features), cells, settings.n_groups, min_size, horizon)

    curves: dict[str, PreselectionCurve] = {}
    if settings.method is None:
        findings = tests.run(settings.correction, cells, rng)
        strongest = tests.written_out(findings.significant.strongest(MOST_LISTED))
        card = builder.build(tests, findings, strongest)
    else:
        findings, strongest, card, curves = follow_procedure(settings.method, tests, builder, rng)

    card, record = _with_patients_in_every_group(card, reported), _record(tests, findings, settings.correction)
    fit = Fit(card, record, strongest, curves, searched, reported, horizon)
    return _confirmed(fit) if settings.correction == "split" else fit


def _median_event_time(sample: Sample) -> float:
    horizon = default_horizon(sample.status == OF_INTEREST, sample.duration)
    return float(sample.duration.max()) if np.isnan(horizon) else horizon


def _enumerate(
    features: Sequence[Covariate], sample: Sample, settings: Settings, cut_points: Mapping[Any, Floats]
) -> tuple[Tests, int]:
    """Return the family of descriptions, ready to be tested, and the fewest patients on either side of one."""
    inside = outside = smallest_size("min_size", settings.min_size, len(sample))
    generators = None
    if method := settings.method:
        outside = smallest_size("min_size_outside", method.min_size_outside, len(sample))
        generators = pack(sample.status == OF_INTEREST) if method.generate_from == "events" else None
    scale_at = partial(scale, features, sample.values, cut_points=cut_points)
    family = search(scale_at, len(sample), settings.n_bins, settings.max_conditions, inside, generators)
    nodes = family.balanced(inside, outside)
    return Tests(family, nodes, sample, settings.alpha, settings.n_permutations, settings.workers), min(inside, outside)


def _record(tests: Tests, findings: Findings, correction: str) -> SearchRecord:
    pvalue = float(np.fmin.reduce(findings.significant.p_adjusted, initial=findings.additive_pvalue))
    return SearchRecord(
        n_patients=len(tests.sample),
        n_descriptions=len(tests.everything),
        n_significant=len(findings.significant.nodes),
        n_bins=tests.family.n_bins,
        max_conditions=tests.family.max_conditions,
        correction=correction,
        alpha=tests.alpha,
        n_permutations=findings.n_permutations,
        pvalue=pvalue if pvalue <= tests.alpha else None,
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
