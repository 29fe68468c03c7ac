"""Choosing the terms of the card, stepwise."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri

from ..._core.types import Floats
from .._cells import Cells
from .._sample import Sample
from ._interactions import Conjunction, candidate_conjunctions
from ._model import Model, Term

# As many as a clinician will add up.
_MAX_VARIABLES = 8
# Normal priors on the log hazard ratios, with standard deviations of 0.45 and 1. Beside a conjunction every term is
# significant, and more shrinkage would let trends stand in for steps.
_RIDGE, _RIDGE_WITH_CONJUNCTIONS = 5.0, 1.0


@dataclass(frozen=True)
class Selection:
    """The model that a card is rounded from."""

    model: Model
    #: How many levels of risk its significant terms tell apart, or all its terms if none is significant.
    n_levels: int


def select_terms(
    cells: Cells, sample: Sample, mined: Sequence[Conjunction] | None, alpha: float, min_size: int
) -> Selection:
    """Choose an additive model, and choose again with conjunctions if it fails the test of interactions.

    `mined` holds conjunctions from the search that may join the candidates. With None, the model stays additive.
    """
    # A shrunken term is expected to improve prediction once its chi-squared passes 1, which noise gives on average. The
    # best of k steps gains about 2 log(k) more by chance (Foster and George, 1994).
    n_rivals = np.where(cells.is_step, np.bincount(cells.owners, cells.is_step)[cells.owners], 1)
    by_chance = 2 * np.log(n_rivals)
    null = Model.empty(sample, _RIDGE)
    model = _stepwise(null, cells, (), 1 + by_chance)
    # Bonferroni's bound, over the features.
    significant = float(chdtri(1, alpha / len(set(cells.owners))))

    if mined is not None and (conjunctions := candidate_conjunctions(model, cells, mined, alpha, min_size)):
        # Weak terms would blur a conjunction's bounds, so here each clause of each term must be significant.
        n_clauses = np.append(np.ones(len(cells.owners)), [len(term.features) for term in conjunctions])
        rival = _stepwise(Model.empty(sample, _RIDGE_WITH_CONJUNCTIONS), cells, conjunctions, significant * n_clauses)
        if any(term.conditions for term in rival.terms):
            return Selection(rival, _count_levels(rival))

    # If no single term is significant, the groups rest on all the weak ones together.
    any_significant = (null.gains_of_cells(cells) > significant + by_chance).any()
    counted = _stepwise(null, cells, (), significant + by_chance) if any_significant else model
    return Selection(model, _count_levels(counted))


def _stepwise(model: Model, cells: Cells, conjunctions: Sequence[Term], prices: Floats) -> Model:
    """Add the term whose chi-squared passes its price by most, and drop any that no longer passes, until none is left.

    The model starts empty. `prices` are for the terms of the cells, and then for the conjunctions. The first
    term is always taken, and none is taken twice.
    """
    n_additive = len(cells.owners)
    columns = np.array([term.column for term in conjunctions]).reshape(-1, len(model.sample))
    chosen: list[int] = []
    untried = np.ones(len(prices), bool)
    while True:
        margins = np.append(model.gains_of_cells(cells), model.gains_of_columns(columns)) - prices
        margins[~untried] = -np.inf
        on_card = {cells.owners[place] for place in chosen if place < n_additive}
        if len(on_card) == _MAX_VARIABLES:
            margins[:n_additive][~np.isin(cells.owners, list(on_card))] = -np.inf
        if margins[best := int(margins.argmax())] <= 0 and chosen:
            return model

        model = model.plus(Term.of(cells, best) if best < n_additive else conjunctions[best - n_additive])
        chosen.append(best)
        untried[best] = False
        while len(chosen) > 1 and (margins := model.wald - prices[chosen]).min() < 0:
            model = model.without(weakest := int(margins.argmin()))
            del chosen[weakest]


def _count_levels(model: Model) -> int:
    known = (model.design != 0).all(axis=0)  # the neutral points of a missing value are no level of their own
    return max(len(np.unique(model.effects @ model.design[:, known])), 2)
