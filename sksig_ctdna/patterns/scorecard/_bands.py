"""Rounding a model to bands and whole points, after Sullivan et al. (2004)."""

from collections.abc import Sequence

import numpy as np

from ..._core.types import Floats, Ints
from ...cohort import Covariate
from .._cells import Cells
from ._card import Rule, Scorecard, Variable, rule_met
from ._model import Model

# The strongest item gets this many points, so that an effect a twentieth of its size is the least that counts.
_MOST_POINTS = 10
# With fewer, many patients share a total, and the groups cannot be cut where they should be.
_MAX_BANDS = 6


def to_points(model: Model, cells: Cells, features: Sequence[Covariate]) -> Scorecard:
    """Return the card, with points in proportion to log hazard ratios, and as yet no groups."""
    by_feature: dict[int, Floats] = {}
    for term, effect in zip(model.terms, model.effects, strict=True):
        if term.place is not None:
            owner = int(cells.owners[term.place])
            by_feature[owner] = by_feature.get(owner, 0.0) + effect * cells.by_cell(term.place)[:-1]
    for owner, effects in by_feature.items():
        by_feature[owner] = _banded(effects, cells.counts(owner) * model.expected.mean(), features[owner].ordered)
    interactions = [(term, effect) for term, effect in zip(model.terms, model.effects, strict=True) if term.conditions]

    spans = [*map(np.ptp, by_feature.values()), *(abs(effect) for _, effect in interactions)]
    unit, values = max([*spans, 1e-9]) / _MOST_POINTS, model.sample.values

    def whole(effects: Floats) -> Ints:
        return np.asarray(np.rint((effects - effects.min()) / unit), np.int64)

    variables = [_variable(place, features[place], cells, whole(effects)) for place, effects in by_feature.items()]
    items: list[Variable | Rule] = [*sorted(variables, key=lambda variable: (-max(variable.points), variable.feature))]
    for term, effect in interactions:
        unmet, met = whole(np.array([0, effect])).tolist()
        neutral = round(unmet + (met - unmet) * float(np.nanmean(rule_met(term.conditions, values))))
        items.append(Rule(term.conditions, (unmet, met), neutral, term.p_adjusted))
    return Scorecard(tuple(features), tuple(item for item in items if max(item.points)))


def _banded(effects: Floats, events: Floats, ordered: bool) -> Floats:
    """Return each cell's effect once like cells are merged: neighbours, or for categories any."""
    order = np.arange(len(effects)) if ordered else np.argsort(effects, kind="stable")
    weights, sums = (np.append(0, np.cumsum(amounts[order])) for amounts in (events, events * effects))
    inside = weights - weights[:, None]
    # Of a band from one cell up to another. The best total leaves the least squared error.
    worth = np.divide((sums - sums[:, None]) ** 2, inside, out=np.full_like(inside, -np.inf), where=inside > 0)
    edges, banded = _best_edges(worth), np.empty(len(effects))
    banded[order] = np.repeat(np.diff(sums[edges]) / np.diff(weights[edges]), np.diff(edges))
    return banded


def _best_edges(worth: Floats) -> Ints:
    """Return the edges of the two or more bands with the greatest total worth, by dynamic programming."""
    best, starts, totals = worth[0], [], []
    for _ in range(_MAX_BANDS - 1):
        options = best[:, None] + worth
        best = options.max(axis=0)
        starts.append(options.argmax(axis=0))
        totals.append(best[-1])
    edges = [len(worth) - 1]
    for start in starts[int(np.argmax(totals)) :: -1]:
        edges.append(start[edges[-1]])
    return np.array([0, *reversed(edges)])


def _variable(place: int, feature: Covariate, cells: Cells, points: Ints) -> Variable:
    bounds, neutral = cells.bounds[place], round(float(np.average(points, weights=cells.counts(place))))
    if feature.categories is None:
        changes = np.flatnonzero(np.diff(points))
        return Variable(place, tuple(bounds[changes].tolist()), tuple(points[np.append(changes, -1)].tolist()), neutral)
    categories, searched = np.arange(len(feature.categories)), cells.categories[place]
    by_category = points[np.searchsorted(bounds, categories)]
    if searched is not None:  # only held-out patients may have some
        by_category[~np.isin(categories, searched)] = neutral
    return Variable(place, (), tuple(by_category.tolist()), neutral)
