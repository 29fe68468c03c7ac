"""Tests for malignant dynamics in a patient's draws."""

from ._calibration import Calibration as Calibration, read_n_looks as read_n_looks
from ._detector import SkellamNullDetector
from ._diagnostics import held_out as held_out, observed_and_null as observed_and_null
from ._evidence import EvidenceTransformer
from ._looks import MAX_LOOKBACK as MAX_LOOKBACK, Looks as Looks, least_p as least_p
from ._model import margin as margin
from ._power import detection_power, draws_needed
from ._results import alarm_table as alarm_table

__all__ = ["EvidenceTransformer", "SkellamNullDetector", "detection_power", "draws_needed"]
