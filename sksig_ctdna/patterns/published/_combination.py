"""Merging significant descriptions into a high-risk and a low-risk group, written as a scorecard."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..._core.types import Floats
from ...cohort import Covariate
from ..scorecard import Rule, Scorecard, rule_met
from ..search import Condition, meets, without_uninformative
from ..significance import Listed
from ._procedure import PublishedProcedure


def combine(
    features: Sequence[Covariate], found: Sequence[Listed], values: Floats, method: PublishedProcedure, most_groups: int
) -> Scorecard:
    """Return the card on which any high-risk rule outweighs all the low-risk ones."""
    if method.combine == "intersection":
        found = _intersections(found, values, method.simplify)
    n_low, rules = sum(not description.is_higher for description in found), []
    for description in sorted(found, key=lambda description: not description.is_higher):
        points = (0, n_low + 1) if description.is_higher else (1, 0)
        # A share of the points would count as meeting the rule, so an unknown answer is taken to be the commoner one.
        commoner = round(float(np.nanmean(rule_met(description.conditions, values))))
        rules.append(Rule(description.conditions, points, points[commoner], description.p_adjusted))
    card = Scorecard(tuple(features), tuple(rules))
    sides = np.unique(np.sign(card.points(values).sum(axis=1) - n_low))
    cuts = tuple((n_low + sides[1:][-(most_groups - 1) :]).tolist())
    return replace(card, cuts=cuts) if cuts else Scorecard(card.features)


def _intersections(found: Sequence[Listed], values: Floats, simplify: bool) -> list[Listed]:
    """Join the descriptions of each direction into one, strongest first, passing over any that would leave nobody."""
    joined = []
    for is_higher in (True, False):
        conditions: tuple[Condition, ...] = ()
        for description in found:
            if description.is_higher == is_higher and meets(conditions + description.conditions, values).any():
                conditions += description.conditions
        if conditions:
            joined.append(Listed(without_uninformative(conditions, values) if simplify else conditions, is_higher))
    return joined
