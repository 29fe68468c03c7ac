"""Closed descriptions of patients, and risk groups made from them."""

from ._grouper import PatternRiskGrouper, outcomes_in as outcomes_in
from ._stability import rule_stability
from .published import PreselectionCurve, PublishedProcedure
from .search import ClosedDescription, count_closed_descriptions, iter_closed_descriptions

__all__ = [
    "ClosedDescription",
    "PatternRiskGrouper",
    "PreselectionCurve",
    "PublishedProcedure",
    "count_closed_descriptions",
    "iter_closed_descriptions",
    "rule_stability",
]
