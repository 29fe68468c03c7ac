"""Cutting the total into as many groups as differ."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.special import ndtri

from ..._core.types import Bools, Floats, Ints
from ...stats import OF_INTEREST, incidence_by_group
from .._sample import Sample
from ._card import Scorecard
from ._model import Model

# Each group's incidence must pass that of the group below in a one-sided test at 5%.
_NEIGHBOURS_DIFFER = ndtri(0.95)


def cut_into_groups(card: Scorecard, model: Model, most_groups: int, min_size: int, horizon: float) -> Scorecard:
    """Return the card with its cuts, or an empty card if the patients cannot fill two groups.

    The cuts maximise the concordance that the model expects, which is steadier than that observed.
    """
    sample, points = model.sample, card.points(model.sample.values)
    level_of = np.unique(points.sum(axis=1), return_inverse=True)[1]
    alike = sample.fine_gray.expected(np.zeros(len(sample)))
    size, observed, fitted, exposed = (
        np.append(0, np.cumsum(np.bincount(level_of, weights)))
        for weights in (None, sample.status == OF_INTEREST, model.expected, alike)
    )
    # Of a group from one level up to another: twice its area under the curve of events against exposure.
    worth = np.where(_spans(size) >= min_size, _spans(fitted - exposed) * (exposed + exposed[:, None]), -np.inf)
    for starts in reversed(list(_best_cuts(worth, _rises(_spans(observed), _spans(exposed)), most_groups))):
        groups = np.searchsorted(starts, level_of, side="right")
        if len(starts) == 1 or _in_order(groups, sample, horizon):
            return _shortest_card(card, points, groups)
    return Scorecard(card.features)


def _shortest_card(card: Scorecard, points: Ints, groups: Ints) -> Scorecard:
    """Set the cuts, leaving out the weak items without which the total still gives every patient their group."""
    members, totals, kept = groups == np.arange(groups.max() + 1)[:, None], points.sum(axis=1), list(card.items)
    for place in np.argsort(points.max(axis=0), kind="stable"):
        rest = totals - points[:, place]
        if all(rest[lower].max() < rest[higher].min() for lower, higher in pairwise(members)):
            totals = rest
            kept.remove(card.items[place])
    return replace(card, items=tuple(kept), cuts=tuple(int(totals[group].min()) for group in members[1:]))


def _spans(running: Floats) -> Floats:
    """Turn running sums into the sum from each row's place up to each column's."""
    return running - running[:, None]


def _rises(observed: Floats, exposed: Floats) -> Bools:
    """Return whether the group from level j up to k has significantly more events than that from i up to j."""
    events, exposure = observed[:, :, None] + observed, exposed[:, :, None] + exposed
    share = exposed / np.maximum(exposure, 1e-12)
    rises: Bools = observed - events * share > _NEIGHBOURS_DIFFER * np.sqrt(np.abs(events * share * (1 - share)))
    return rises


def _best_cuts(worth: Floats, rises: Bools, most_groups: int) -> Iterator[Ints]:
    """Yield, for two groups, three and so on, the level at which each but the first begins."""
    best, earlier = np.where(np.arange(len(worth))[:, None] == 0, worth, -np.inf), []  # by the last group's two ends
    for _ in range(most_groups - 1):
        options = np.where(rises, best[:, :, None] + worth, -np.inf)
        best = options.max(axis=0)
        earlier.append(options.argmax(axis=0))
        if not np.isfinite(best[:, -1].max()):
            return
        ends = [len(worth) - 1, best[:, -1].argmax()]
        for start in earlier[:0:-1]:
            ends.append(start[ends[-1], ends[-2]])
        yield np.array(ends[:0:-1])


def _in_order(groups: Ints, sample: Sample, horizon: float) -> bool:
    """Whether incidence at the horizon, or at the end of a group's follow-up, rises from each group to the next."""
    curves = incidence_by_group(sample.status, sample.duration, groups)
    return bool((np.diff([curve.evaluate(horizon, carry_forward=True) for curve in curves]) > 0).all())
