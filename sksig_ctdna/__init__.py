"""Alarms, risks and risk groups from serial blood tests, for scikit-learn."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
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
    from .dynamic import DynamicRiskModel, ReadingsTransformer, marker_status, molecular_response, status_change
    from .io import load, save
    from .patterns import PatternRiskGrouper
    from .signature import LevyAreaTransformer, LogSignatureTransformer, SignatureTransformer

__version__ = "0.3.0"
__all__ = [
    "DynamicRiskModel",
    "EvidenceTransformer",
    "LevyAreaTransformer",
    "LogSignatureTransformer",
    "PatternRiskGrouper",
    "ReadingsTransformer",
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
    "load",
    "marker_status",
    "molecular_response",
    "outcome_from_dates",
    "patterns",
    "save",
    "signature",
    "stats",
    "status_change",
    "to_long",
    "to_outcome",
    "to_trajectories",
    "variant_table",
]

# Each folder is imported on first use, so that the command line can answer --help at once.
_HOMES = ("cohort", "signature", "detection", "dynamic", "patterns", "io")
_FOLDERS = (*_HOMES, "stats", "datasets", "evaluation", "plot", "sktime")


def __getattr__(name: str) -> Any:
    if name in _FOLDERS:
        return import_module(f"{__name__}.{name}")
    for home in _HOMES if name in __all__ else ():
        if name in __getattr__(home).__all__:
            return globals().setdefault(name, getattr(__getattr__(home), name))
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*__all__, *_FOLDERS})
