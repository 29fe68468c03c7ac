"""Korepanova and Kuznetsov's procedure, step by step."""

from ._combination import combine as combine
from ._preselection import PreselectionCurve, preselect as preselect
from ._procedure import PublishedProcedure
from ._subsumption import without_subsumed as without_subsumed

__all__ = ["PreselectionCurve", "PublishedProcedure"]
