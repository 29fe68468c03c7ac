"""Tests for malignant dynamics in a patient's draws."""

from ._detector import SkellamNullDetector
from ._evidence import EvidenceTransformer
from ._power import detection_power, draws_needed

__all__ = ["EvidenceTransformer", "SkellamNullDetector", "detection_power", "draws_needed"]
