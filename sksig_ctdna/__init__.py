"""Alarms, risks and risk groups from serial blood tests, for scikit-learn."""

from importlib import import_module
from importlib.metadata import version
from typing import Any

from . import cohort, detection, dynamic, patterns, signature, stats
from .cohort import (
    as_trajectories,
    before_event,
    join_patients,
    landmark,
    outcome_from_dates,
    to_long,
    to_outcome,
    to_trajectories,
    variant_table,
)
from .detection import EvidenceTransformer, SkellamNullDetector, detection_power, draws_needed
from .dynamic import DynamicRiskModel, molecular_response
from .patterns import PatternRiskGrouper
from .signature import LevyAreaTransformer, LogSignatureTransformer, SignatureTransformer

__version__ = version("sksig_ctdna")
__all__ = [
    "DynamicRiskModel",
    "EvidenceTransformer",
    "LevyAreaTransformer",
    "LogSignatureTransformer",
    "PatternRiskGrouper",
    "SignatureTransformer",
    "SkellamNullDetector",
    "as_trajectories",
    "before_event",
    "cohort",
    "detection",
    "detection_power",
    "draws_needed",
    "dynamic",
    "join_patients",
    "landmark",
    "molecular_response",
    "outcome_from_dates",
    "patterns",
    "signature",
    "stats",
    "to_long",
    "to_outcome",
    "to_trajectories",
    "variant_table",
]

# These load on first use, because some of them import large libraries.
_LAZY = ("datasets", "evaluation", "io", "plot", "sktime")
_LOCKING = ("load", "save")


def __getattr__(name: str) -> Any:
    if name in _LOCKING:
        return getattr(import_module(f"{__name__}.io"), name)
    if name in _LAZY:
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*__all__, *_LAZY, *_LOCKING])
