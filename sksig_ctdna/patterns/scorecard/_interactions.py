"""Whether a conjunction adds to the card.

Most of alpha goes to the card's strongest variables, among which interactions are few and likely: one test of all
their pairs, and if that passes a test of each pair's best conjunction. The rest goes to the descriptions that the
search found significant, which pay for the whole search again. Either kind must add to the separate effects of its own
clauses too.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, combinations

import numpy as np
from scipy.special import chdtrc

from ..._core.types import Floats, Ints
from .._cells import Cells
from ..search import Condition, Family
from ..significance import DAMPING, Findings, set_sums
from ._card import rule_met
from ._model import Model, Term, centred, score_tests

Conjunction = tuple[Condition, ...]
#: With the function that turns its chi-squared into an adjusted p-value.
Candidate = tuple[Conjunction, Callable[[float], float]]

# Shares of alpha. The smaller is still within reach of 99 permutations at 5%.
_FOR_PAIRS, _FOR_MINED = 0.75, 0.25
_STRONGEST_VARIABLES = 4
# Of each kind, only the best few by score test get the likelihood ratio test, which costs two fits.
_SHORTLIST = 3


@dataclass(frozen=True)
class Interactions:
    """The conjunctions that may join a card."""

    cells: Cells
    family: Family
    findings: Findings
    #: The model with no terms.
    null: Model
    alpha: float
    min_size: int

    def significant(self, model: Model) -> list[Term]:
        """Return the conjunctions that are significant given the model: at most one for each set of features."""
        if self.family.max_conditions == 1:
            return []
        found: dict[tuple[int, ...], Term] = {}
        taken = {term.features for term in model.terms}
        for conditions, pvalue_of in chain(self._among_pairs(model), self._among_mined(model)):
            term = _term_of(conditions, model)
            if len(term.features) < 2 or term.features in taken or term.features in found:
                continue
            statistic = _beyond_its_parts(term, model)
            if statistic > model.negligible and (pvalue := pvalue_of(statistic)) <= self.alpha:
                found[term.features] = replace(term, p_adjusted=pvalue)
        return list(found.values())

    def _among_pairs(self, model: Model) -> Iterator[Candidate]:
        cells, strengths = self.cells, np.zeros(len(self.cells.bounds))
        for term, wald in zip(model.terms, model.wald, strict=True):
            strengths[list(term.features)] += wald
        features = [int(f) for f in np.argsort(-strengths, kind="stable")[:_STRONGEST_VARIABLES] if strengths[f]]
        if len(features) < 2:
            return
        # Each variable is split where its own effect is strongest, which does not bias the test of a product.
        alone = np.where(cells.is_trend, -1, self.null.score_tests(cells, DAMPING))
        splits = {f: cells.by_patient(int(np.where(cells.owners == f, alone, -1).argmax())) for f in features}
        additive = model.plus(*(Term(column, DAMPING, ()) for column in splits.values()))
        pairs = list(combinations(features, 2))
        products = np.array([splits[first] * splits[second] for first, second in pairs])
        joint, scores = additive.joint_score_test(products)
        if (overall := chdtrc(len(pairs), joint) / _FOR_PAIRS) > self.alpha:
            return
        for place in np.argsort(-scores, kind="stable")[:_SHORTLIST]:
            pair = pairs[place]
            others = self.null.plus(*(term for term in model.terms if term.conditions or term.features[0] not in pair))
            yield self._best_conjunction(others, *pair), lambda statistic: float(max(overall, chdtrc(1, statistic)))

    def _best_conjunction(self, model: Model, first: int, second: int) -> Conjunction:
        """Return the description, with one clause on each of two features, that adds most to the model."""
        (clauses, rows), (other_clauses, columns) = self.cells.clauses(first), self.cells.clauses(second)
        joint, shape = self.cells.codes[first] * columns.shape[1] + self.cells.codes[second], (rows.shape[1], -1)
        n_joint = rows.shape[1] * columns.shape[1]
        tables = [np.bincount(joint, weights, n_joint).reshape(shape) for weights in (None, *model.score_parts.T)]
        sums = (rows @ np.array(tables) @ columns.T).reshape(len(tables), -1).T
        scores = score_tests(sums[:, 1:], sums[:, 2], DAMPING) * (sums[:, 0] >= self.min_size)
        row, column = divmod(int(scores.argmax()), len(columns))
        return clauses[row] + other_clauses[column] if scores.any() else ()

    def _among_mined(self, model: Model) -> Iterator[Candidate]:
        family, nodes = self.family, self.findings.significant.nodes
        if not len(nodes := nodes[family.tree.lengths[nodes] > 1]):
            return
        sums = set_sums(family.stream(nodes), model.score_parts)
        scores = score_tests(sums, sums[:, 1], DAMPING)
        hopeful = np.flatnonzero((self._mined_pvalues(scores, nodes) <= self.alpha) & (scores > model.negligible))
        strengths = scores[hopeful] - family.costs[family.tree.lengths[nodes[hopeful]]]
        for node in nodes[hopeful[np.argsort(-strengths, kind="stable")[:_SHORTLIST]]]:
            conditions = family.shortest_conjunction(node, model.sample.values)
            if all(condition.relation != "is known" for condition in conditions):
                yield conditions, partial(self._mined_pvalue, node)

    def _mined_pvalues(self, statistics: Floats, nodes: Ints) -> Floats:
        return self.findings.adjusted(statistics, nodes) / _FOR_MINED

    def _mined_pvalue(self, node: int, statistic: float) -> float:
        return float(self._mined_pvalues(np.array([statistic]), np.array([node]))[0])


def _term_of(conditions: Conjunction, model: Model) -> Term:
    features = tuple(sorted({condition.feature for condition in conditions}))
    return Term(centred(rule_met(conditions, model.sample.values)), DAMPING, features, conditions=conditions)


def _beyond_its_parts(term: Term, model: Model) -> float:
    """Return a conjunction's likelihood ratio statistic, given the model and its own clause on each feature."""
    clauses = (tuple(c for c in term.conditions if c.feature == feature) for feature in term.features)
    additive = model.plus(*(_term_of(clause, model) for clause in clauses))
    return 2 * (additive.plus(term).likelihood - additive.likelihood)
