"""The simple rules and standard models that a new method must beat."""

from ._cause_specific import CauseSpecificModel
from ._detection import detection_baselines
from ._last_value import LastValueRiskModel
from ._risk import risk_baselines
from ._rules import AnyPositiveRule, EmpiricalBayesRule, ThresholdRule
from ._summaries import GridTransformer, SummaryTransformer
from ._time_series_forest import TimeSeriesForest

__all__ = [
    "AnyPositiveRule",
    "CauseSpecificModel",
    "EmpiricalBayesRule",
    "GridTransformer",
    "LastValueRiskModel",
    "SummaryTransformer",
    "ThresholdRule",
    "TimeSeriesForest",
    "detection_baselines",
    "risk_baselines",
]
