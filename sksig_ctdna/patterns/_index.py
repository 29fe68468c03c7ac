"""A prognostic index: rules with points, and the totals at which groups begin."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from .._core.types import Floats, Ints
from ..stats import OF_INTEREST, incidence_by_group
from ._cuts import best_cuts
from ._family import Family
from ._features import Feature
from ._points import choose_by_points
from ._rules import Rule, fired, meets
from ._sample import Sample
from ._scaling import Condition
from ._settings import Settings
from ._significance import Candidates

#: Simplifies a conjunction and shortens its bounds.
Polish = Callable[[Sequence[Condition]], tuple[Condition, ...]]


@dataclass(frozen=True)
class PrognosticIndex:
    """With no rules, it puts everyone in one group."""

    rules: tuple[Rule, ...] = ()
    #: The lowest total of each group but the first.
    cuts: tuple[int, ...] = ()

    def totals(self, values: Floats) -> Ints:
        """Return each patient's points."""
        return np.array([rule.points for rule in self.rules], np.int64) @ fired(self.rules, values)

    def groups(self, values: Floats) -> Ints:
        """Return each patient's group."""
        return np.searchsorted(self.cuts, self.totals(values), side="right")


def build_index(
    features: Sequence[Feature],
    family: Family,
    candidates: Candidates,
    sample: Sample,
    settings: Settings,
    min_size: int,
    polish: Polish,
) -> PrognosticIndex:
    """Combine significant descriptions into as many groups as rise in incidence."""
    if not len(candidates.nodes):
        return PrognosticIndex()
    observed, by_points = sample.observed, settings.combine == "points"
    if by_points:
        places, points, observed = choose_by_points(features, family, candidates, sample, settings.max_rules)
    else:
        places = np.argsort(-candidates.strengths, kind="stable")[: settings.max_rules]
        points = candidates.directions[places]
    chosen = zip(candidates.nodes[places], points.tolist(), candidates.p_adjusted[places].tolist(), strict=True)
    rules = [Rule(polish(family.conjunction(node)), worth, p_value) for node, worth, p_value in chosen]
    if settings.combine == "intersection":
        rules = _intersections(rules, sample, polish)
    if not by_points:  # any high-risk rule outweighs all the low-risk ones
        weight = 1 + sum(rule.points < 0 for rule in rules)
        rules = [replace(rule, points=weight if rule.points > 0 else -1) for rule in rules]
    index = PrognosticIndex(tuple(sorted(rules, key=lambda rule: -rule.points)))

    totals = index.totals(sample.values)
    totals = totals if by_points else np.sign(totals)
    for n_groups in range(settings.n_groups, 1, -1):
        if (cuts := best_cuts(totals, observed, sample.expected, n_groups, min_size)) is not None:
            index = replace(index, cuts=tuple(cuts.tolist()))
            if n_groups == 2 or _rises(index.groups(sample.values), sample, settings.horizon):
                return index
    return PrognosticIndex()


def default_horizon(groups: Ints, sample: Sample) -> float:
    """Return a round time by which most events have happened, and up to which every group is followed."""
    event_times = sample.duration[sample.status == OF_INTEREST]
    time = np.quantile(event_times, 0.9, method="higher") if len(event_times) else sample.duration.max()
    for group in np.unique(groups):
        duration, status = sample.duration[groups == group], sample.status[groups == group]
        if not status[duration == duration.max()].all():  # a curve that ends in events is known for all time
            time = min(time, duration.max())
    rounded = float(f"{time:.2g}")
    return rounded if rounded <= time else float(f"{rounded - 10 ** (np.floor(np.log10(time)) - 1):.2g}")


def _rises(groups: Ints, sample: Sample, horizon: float | None) -> bool:
    horizon = default_horizon(groups, sample) if horizon is None else horizon
    curves = incidence_by_group(sample.status, sample.duration, groups)
    return bool((np.diff([curve.evaluate(horizon) for curve in curves]) > 0).all())


def _intersections(rules: Sequence[Rule], sample: Sample, polish: Polish) -> list[Rule]:
    """Join the rules of each direction into one, strongest first, passing over any that would leave nobody."""
    joined = []
    for direction in (1, -1):
        conditions: list[Condition] = []
        for rule in rules:
            if rule.points == direction and meets([*conditions, *rule.conditions], sample.values).any():
                conditions += rule.conditions
        if conditions:
            joined.append(Rule(polish(conditions), direction))
    return joined
