"""The test of whether an additive model is enough, and the conjunctions that may join it if it is not."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from ..._core.types import Floats
from ...stats import chi_squared_test
from .._cells import Cells
from ..search import Condition
from ._card import rule_met
from ._model import Model, Term, score_tests

Conjunction = tuple[Condition, ...]

# Interactions are likeliest among strong variables, and every further pair costs the test some power.
_STRONGEST_VARIABLES = 4


def candidate_conjunctions(
    model: Model, cells: Cells, mined: Sequence[Conjunction], alpha: float, min_size: int
) -> list[Term]:
    """Return nothing unless two of the model's strongest variables interact.

    If they do, return the best conjunction of each pair of those variables, and the `mined` ones.
    """
    strengths = np.bincount([term.features[0] for term in model.terms], model.wald)
    features = [int(f) for f in np.argsort(-strengths, kind="stable")[:_STRONGEST_VARIABLES] if strengths[f]]
    if len(features) < 2 or not (pvalue := _interaction_pvalue(model, cells, features)) <= alpha:
        return []
    terms = []
    for conditions in [
        *(_best_conjunction(model, cells, pair, min_size) for pair in combinations(features, 2)),
        *mined,
    ]:
        uses = tuple(sorted({condition.feature for condition in conditions}))
        if len(uses) > 1 and all(condition.relation != "is known" for condition in conditions):
            marks = rule_met(conditions, model.sample.values)
            terms.append(Term(np.nan_to_num(marks - np.nanmean(marks)), uses, None, conditions, pvalue))
    return terms


def _interaction_pvalue(model: Model, cells: Cells, features: list[int]) -> float:
    """Return the p-value of the score test for adding all the features' pairwise products."""
    # Each variable is split where its own effect is strongest, which does not bias the test of a product.
    alone = np.where(cells.is_trend, -1, Model.empty(model.sample, model.ridge).gains_of_cells(cells))
    splits = [Term.of(cells, int(np.where(cells.owners == feature, alone, -1).argmax())) for feature in features]
    additive = model.plus(*splits)
    products = np.array([first.column * second.column for first, second in combinations(splits, 2)])
    products = _unexplained(products, additive)
    return chi_squared_test(products @ additive.residuals, (products * additive.expected) @ products.T)[2]


def _unexplained(columns: Floats, model: Model) -> Floats:
    """Return the columns less their regression on the model's terms, so that its shrinkage does not count for them."""
    design = np.vstack([np.ones(len(model.sample)), model.design])
    weighted = design * model.expected
    return np.asarray(columns - np.linalg.lstsq(weighted @ design.T, weighted @ columns.T, 1e-9)[0].T @ design)


def _best_conjunction(model: Model, cells: Cells, pair: tuple[int, int], min_size: int) -> Conjunction:
    """Return the description, with one clause on each of two features, that adds most to the model's other terms."""
    others = Model.empty(model.sample, model.ridge).plus(
        *(term for term in model.terms if term.features[0] not in pair)
    )
    (clauses, rows), (other_clauses, columns) = map(cells.clauses, pair)
    shape = rows.shape[1], columns.shape[1]
    joint = np.ravel_multi_index((cells.codes[pair[0]], cells.codes[pair[1]]), shape)
    tables = [np.bincount(joint, weights, np.prod(shape)).reshape(shape) for weights in (None, *others.score_parts.T)]
    sums = (rows @ np.array(tables) @ columns.T).reshape(len(tables), -1).T
    scores = score_tests(sums[:, 1:], sums[:, 2], model.ridge) * (sums[:, 0] >= min_size)
    row, column = divmod(int(scores.argmax()), len(columns))
    return clauses[row] + other_clauses[column] if scores.any() else ()
