"""Closed descriptions of patients, and risk groups made from them."""

from ._features import as_table as as_table, read_features as read_features, require_columns as require_columns
from ._grouper import PatternRiskGrouper, outcomes_in as outcomes_in
from ._result import RiskGroups as RiskGroups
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
