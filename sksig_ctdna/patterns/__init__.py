"""Closed descriptions of patients, and risk groups made from them."""

from ._closed_descriptions import ClosedDescription, count_closed_descriptions, iter_closed_descriptions
from ._features import as_table as as_table, read_features as read_features, require_columns as require_columns
from ._grouper import PatternRiskGrouper
from ._preselection import PreselectionCurve
from ._stability import rule_stability

__all__ = [
    "ClosedDescription",
    "PatternRiskGrouper",
    "PreselectionCurve",
    "count_closed_descriptions",
    "iter_closed_descriptions",
    "rule_stability",
]
