"""Korepanova and Kuznetsov's procedure, step by step."""

from ._preselection import PreselectionCurve
from ._procedure import PublishedProcedure
from ._steps import follow_procedure as follow_procedure

__all__ = ["PreselectionCurve", "PublishedProcedure"]
