"""Metrics, folds, baselines, and a fair comparison between them."""

from ..stats import concordance
from ._compare import Comparison, compare, format_interval as format_interval
from ._splitter import EventStratifiedKFold
from ._surveillance import *  # noqa: F403
from .baselines import (
    CauseSpecificModel,
    EmpiricalBayesRule,
    GridTransformer,
    SummaryTransformer,
    ThresholdRule,
    TimeSeriesForest,
    detection_baselines,
    risk_baselines,
)
from .metrics import (
    brier_score,
    brier_scorer,
    concordance_scorer,
    final_step as final_step,
    integrated_brier_score,
    lead_time,
    lead_time_scorer,
    own_setting as own_setting,
    sensitivity_at_specificity,
    sensitivity_scorer,
)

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
