"""Simulated and real cohorts."""

from ._competing_risks import make_competing_risks
from ._ctdna import make_ctdna
from ._pbcseq import load_pbcseq

__all__ = ["load_pbcseq", "make_competing_risks", "make_ctdna"]
