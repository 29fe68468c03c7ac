"""Risk after each draw, and molecular response."""

from ._history import LAST_VALUE as LAST_VALUE
from ._landmarks import Landmarks as Landmarks
from ._model import DynamicRiskModel, risks_at_landmarks as risks_at_landmarks
from ._normal_scores import NormalScores as NormalScores
from ._ranking import Ranking as Ranking, auc_of as auc_of
from ._readings import ReadingsTransformer
from ._response import molecular_response
from ._status import marker_status, status_change

__all__ = ["DynamicRiskModel", "ReadingsTransformer", "marker_status", "molecular_response", "status_change"]
