"""Signature features, malignancy calls and risk groups from serial blood tests, for scikit-learn."""

from importlib import import_module
from importlib.metadata import version
from types import ModuleType

from . import cohort, detection, patterns, signature, stats
from .cohort import *  # noqa: F403
from .cohort import as_trajectories, join_patients, landmark, to_long, to_outcome, to_trajectories
from .detection import EvidenceTransformer, SkellamNullDetector, detection_power, draws_needed
from .dynamic import *  # noqa: F403
from .patterns import PatternRiskGrouper
from .signature import LevyAreaTransformer, LogSignatureTransformer, SignatureTransformer

__version__ = version("sksig_ctdna")
__all__ = [
    "EvidenceTransformer",
    "LevyAreaTransformer",
    "LogSignatureTransformer",
    "PatternRiskGrouper",
    "SignatureTransformer",
    "SkellamNullDetector",
    "as_trajectories",
    "cohort",
    "detection",
    "detection_power",
    "draws_needed",
    "join_patients",
    "landmark",
    "patterns",
    "signature",
    "stats",
    "to_long",
    "to_outcome",
    "to_trajectories",
]

# These load on first use, because some of them import large libraries.
_LAZY = ("datasets", "evaluation", "plot", "sktime")


def __getattr__(name: str) -> ModuleType:
    if name in _LAZY:
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*__all__, *_LAZY])
