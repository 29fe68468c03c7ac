"""Metrics, folds, baselines, and a fair comparison between them."""

from ..stats import concordance
from ._baselines import detection_baselines, risk_baselines
from ._cause_specific import CauseSpecificModel
from ._compare import Comparison, compare
from ._metrics import brier_score, integrated_brier_score, lead_time, sensitivity_at_specificity
from ._rules import EmpiricalBayesRule, ThresholdRule
from ._scorers import brier_scorer, concordance_scorer, lead_time_scorer, sensitivity_scorer
from ._splitter import EventStratifiedKFold
from ._summaries import GridTransformer, SummaryTransformer
from ._time_series_forest import TimeSeriesForest

__all__ = [
    "CauseSpecificModel",
    "Comparison",
    "EmpiricalBayesRule",
    "EventStratifiedKFold",
    "GridTransformer",
    "SummaryTransformer",
    "ThresholdRule",
    "TimeSeriesForest",
    "brier_score",
    "brier_scorer",
    "compare",
    "concordance",
    "concordance_scorer",
    "detection_baselines",
    "integrated_brier_score",
    "lead_time",
    "lead_time_scorer",
    "risk_baselines",
    "sensitivity_at_specificity",
    "sensitivity_scorer",
]
