"""The published steps that follow the enumeration: pre-select, test, drop what is subsumed, and merge."""

from dataclasses import replace

import numpy as np

from ..._core.types import Bools
from ...stats import adjust
from ..scorecard import CardBuilder, Scorecard
from ..significance import MOST_LISTED, Descriptions, Findings, Listed, Tests, chi_squared_log_p
from ._combination import combine
from ._preselection import PreselectionCurve, preselect
from ._procedure import PublishedProcedure
from ._subsumption import without_subsumed


def follow_procedure(
    method: PublishedProcedure, tests: Tests, builder: CardBuilder, rng: np.random.Generator
) -> tuple[Findings, list[Listed], Scorecard, dict[str, PreselectionCurve]]:
    """Return the findings, the strongest of them written out, the card, and the curves of the pre-selection."""
    kept = np.ones(len(tests.everything), bool)
    curves: dict[str, PreselectionCurve] = {}
    if method.cutoffs() and tests.exist:
        options = method.cutoffs(), method.max_preselected, tests.workers
        kept, curves = preselect(tests.family, tests.everything, tests.sample, *options)

    if method.correction == "preselected_bonferroni" and tests.exist:
        findings = _bonferroni_over(kept, tests)
    else:
        findings = tests.run(method.correction, builder.cells if method.combine == "points" else None, rng, kept)

    if method.drop_subsumed:
        nodes = findings.significant.nodes
        maximal = without_subsumed(tests.family, nodes, tests.are_higher(nodes))
        findings = replace(findings, significant=findings.significant.take(maximal))

    strongest = tests.written_out(findings.significant.strongest(max(MOST_LISTED, method.max_rules)), method.simplify)
    if method.combine == "points":
        card = builder.build(tests, findings, strongest)
    else:
        card = combine(
            builder.features, strongest[: method.max_rules], tests.sample.values, method, builder.most_groups
        )
    return findings, strongest[:MOST_LISTED], card, curves


def _bonferroni_over(kept: Bools, tests: Tests) -> Findings:
    """Correct Gray's tests for the pre-selected descriptions only, which does not hold alpha."""
    nodes = tests.everything[kept]
    statistics = tests.gray(nodes)
    p_adjusted = np.exp(adjust(chi_squared_log_p(statistics), "bonferroni"))
    return Findings(Descriptions(nodes, statistics, p_adjusted).take(p_adjusted <= tests.alpha), tests.bonferroni)
