"""Whether a conjunction adds to the card.

Most of alpha goes to the card's strongest variables, among which interactions are few and likely: one test of all
their pairs, and if that passes a test of each pair's best conjunction. The rest goes to the descriptions that the
search found significant, which pay for the whole search again. Either kind must add to the separate effects of its own
clauses too.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy.special import chdtrc

from .._cells import Cells
from ..search import Condition, Family
from ..significance import DAMPING, Findings, set_sums
from ._card import rule_met
from ._model import Model, Term, centred, score_tests

Conjunction = tuple[Condition, ...]

# Shares of alpha. The smaller is still within reach of 99 permutations at 5%.
_FOR_PAIRS, _FOR_MINED = 0.75, 0.25
_STRONGEST_VARIABLES = 4
# Of each length, the best few by score test get the likelihood ratio test, which costs two fits.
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
        """Return the conjunctions that are significant given the model."""
        return [] if self.family.max_conditions == 1 else [*self._among_pairs(model), *self._among_mined(model)]

    def _among_pairs(self, model: Model) -> Iterator[Term]:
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
        if (overall := chdtrc(len(pairs), additive.joint_score_test(products)) / _FOR_PAIRS) > self.alpha:
            return
        for pair in pairs:
            others = self.null.plus(*(term for term in model.terms if term.conditions or term.features[0] not in pair))
            if conditions := self._best_conjunction(others, *pair):
                term, statistic = _beyond_its_parts(model, conditions)
                if (pvalue := float(max(overall, chdtrc(1, statistic)))) <= self.alpha:
                    yield replace(term, p_adjusted=pvalue)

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

    def _among_mined(self, model: Model) -> Iterator[Term]:
        family, nodes = self.family, self.findings.significant.nodes
        if not len(nodes := nodes[family.tree.lengths[nodes] > 1]):
            return
        sums = np.vstack([set_sums(extents, model.score_parts) for extents in family.stream(nodes)])
        scores, lengths = score_tests(sums, sums[:, 1], DAMPING), family.tree.lengths[nodes]
        hopeful = np.flatnonzero(self.findings.adjusted(scores, nodes) / _FOR_MINED <= self.alpha)
        hopeful = hopeful[np.argsort(-scores[hopeful], kind="stable")]
        for length in np.unique(lengths[hopeful]):
            for node in nodes[hopeful[lengths[hopeful] == length][:_SHORTLIST]]:
                conditions = family.shortest_conjunction(node, model.sample.values)
                if len({c.feature for c in conditions}) > 1 and all(c.relation != "is known" for c in conditions):
                    term, statistic = _beyond_its_parts(model, conditions)
                    pvalue = float(self.findings.adjusted(np.array([statistic]), np.array([node]))[0]) / _FOR_MINED
                    if pvalue <= self.alpha:
                        yield replace(term, p_adjusted=pvalue)


def _beyond_its_parts(model: Model, conditions: Conjunction) -> tuple[Term, float]:
    """Return a conjunction's term, and its likelihood ratio statistic given its clause on each feature."""

    def term_of(kept: Conjunction) -> Term:
        features = tuple(sorted({condition.feature for condition in kept}))
        return Term(centred(rule_met(kept, model.sample.values)), DAMPING, features, conditions=kept)

    term = term_of(conditions)
    additive = model.plus(*(term_of(tuple(c for c in conditions if c.feature == f)) for f in term.features))
    return term, max(2 * (additive.plus(term).likelihood - additive.likelihood), 0.0)
