"""Choosing the terms of the card: additive ones stepwise, then any interaction that adds to them."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import chdtri

from ..._core.types import Bools
from .._cells import Cells
from .._sample import Sample
from ..search import Family
from ..significance import DAMPING, Findings
from ._interactions import Interactions
from ._model import RIDGE, STEP_RIDGE, Model, Term

#: The chi-squared that a term must add, given how many terms that makes.
Price = Callable[[int], float]

# As many as a clinician will add up.
_MAX_VARIABLES, _MAX_INTERACTIONS = 8, 3
# Among the terms that are called significant.
_FALSE_DISCOVERY_RATE = 0.05
# A shrunken term is expected to improve prediction once its chi-squared passes what noise gives on average.
_USEFUL = 1.0
# A step was the best of k, and must add this × log(k) more to chi-squared than a trend (Foster and George, 1994).
_PRICE_OF_CHOICE = 2.0
# Beside a conjunction, each clause of each term must be worth p = 0.01: its variable is known to matter.
_PRICE_OF_CLAUSE = float(chdtri(1, 0.01))


def select_terms(
    cells: Cells, family: Family, findings: Findings, sample: Sample, alpha: float, min_size: int
) -> tuple[Model, int]:
    """Return the model that the card is rounded from, and how many levels of risk its significant terms tell apart.

    Weaker trends and categories join the significant terms, since they help to rank. But a conjunction may stand in
    for some additive terms, so beside one they are chosen afresh, from the variables that had shown an effect.
    """
    null, price = Model.empty(sample), partial(_significant, n_candidates=int(np.sum(~cells.is_step)))
    significant = _stepwise(null, cells, np.ones_like(cells.is_step), price)
    model = _stepwise(significant, cells, ~cells.is_step, lambda _: _USEFUL)
    strong = [term for term, wald in zip(model.terms, model.wald, strict=True) if wald > _PRICE_OF_CLAUSE]
    shown = np.isin(cells.owners, [term.features[0] for term in (*significant.terms, *strong)])
    choose = partial(_stepwise, cells=cells, offered=shown, price=lambda _: _PRICE_OF_CLAUSE, favour_trends=False)

    interactions = Interactions(cells, family, findings, null, alpha, min_size)
    for _ in range(_MAX_INTERACTIONS):
        if not (conjunctions := interactions.significant(model)):
            break
        kept = null.plus(*(term for term in model.terms if term.conditions))
        best = max([choose(kept), *(choose(kept.plus(term)) for term in conjunctions)], key=_merit)
        if not any(term in conjunctions for term in best.terms):
            break
        model = significant = best
    known = (significant.design != 0).all(axis=0)  # the neutral points of a missing value are no level of their own
    return model, max(len(np.unique(significant.effects @ significant.design[:, known])), 2)


def _stepwise(model: Model, cells: Cells, offered: Bools, price: Price, favour_trends: bool = True) -> Model:
    """Add the best term while it is worth its price, and drop any that no longer is. The first is always taken.

    Without `favour_trends`, a step is shrunk and priced like a conjunction, whose bounds were chosen too.
    """
    ridges, untried = np.where(cells.is_step, STEP_RIDGE if favour_trends else DAMPING, RIDGE), offered.copy()
    n_rivals = np.where(cells.is_step & favour_trends, np.bincount(cells.owners, cells.is_step)[cells.owners], 1)
    surcharges = _PRICE_OF_CHOICE * np.log(n_rivals)
    while True:
        model = _pruned(model, price)
        chosen = [term.place for term in model.terms if term.place is not None]
        untried[chosen], owners = False, cells.owners[chosen]
        allowed = untried & (len(set(owners)) < _MAX_VARIABLES or np.isin(cells.owners, owners))
        least = max(price(len(model.terms) + 1), model.negligible)
        margins = np.where(allowed, model.score_tests(cells, ridges) - surcharges - least, -np.inf)
        if margins[best := int(margins.argmax())] <= 0 and model.terms:
            return model
        term = Term(cells.by_patient(best), ridges[best], (int(cells.owners[best]),), surcharges[best], best)
        model, untried[best] = model.plus(term), False


def _pruned(model: Model, price: Price) -> Model:
    while len(model.terms) > 1:
        margins = model.wald - [term.surcharge for term in model.terms]
        if margins.min() >= price(len(model.terms)):
            break
        model = model.without(int(margins.argmin()))
    return model


def _significant(rank: int, n_candidates: int) -> float:
    """Return the price that holds the false discovery rate of forward selection (Benjamini and Gavrilov, 2009)."""
    rank, rate = min(rank, n_candidates), _FALSE_DISCOVERY_RATE
    return float(chdtri(1, rank * rate / (n_candidates + 1 - rank * (1 - rate))))


def _merit(model: Model) -> float:
    """Return twice the log-likelihood, less a price for each clause of each term."""
    return 2 * model.likelihood - _PRICE_OF_CLAUSE * sum(len(term.features) for term in model.terms)
