"""Metrics, folds, baselines, and a fair comparison between them."""

from ..stats import concordance
from ._alarm_summary import summarise_alarms
from ._alarms import cross_validated_alarms
from ._compare import compare
from ._comparison import Comparison
from ._folds import make_folds as make_folds
from ._matching import match_follow_up
from ._no_marker import LevelShuffler, NoMarkerPipeline, without_marker
from ._splitter import EventStratifiedKFold
from ._surveillance import surveillance_table
from .baselines import (
    AnyPositiveRule,
    CauseSpecificModel,
    EmpiricalBayesRule,
    GridTransformer,
    LastValueRiskModel,
    SummaryTransformer,
    ThresholdRule,
    TimeSeriesForest,
    detection_baselines,
    risk_baselines,
)
from .metrics import (
    BoundedScorer,
    brier_score,
    brier_scorer,
    concordance_scorer,
    final_step,
    integrated_brier_score,
    lead_time,
    lead_time_scorer,
    own_setting as own_setting,
    recall_scorer,
    sensitivity_at_specificity,
    sensitivity_scorer,
    time_dependent_auc_scorer,
)
from .validation import Validation, compare_validations, validate

__all__ = [
    "AnyPositiveRule",
    "BoundedScorer",
    "CauseSpecificModel",
    "Comparison",
    "EmpiricalBayesRule",
    "EventStratifiedKFold",
    "GridTransformer",
    "LastValueRiskModel",
    "LevelShuffler",
    "NoMarkerPipeline",
    "SummaryTransformer",
    "ThresholdRule",
    "TimeSeriesForest",
    "Validation",
    "brier_score",
    "brier_scorer",
    "compare",
    "compare_validations",
    "concordance",
    "concordance_scorer",
    "cross_validated_alarms",
    "detection_baselines",
    "final_step",
    "integrated_brier_score",
    "lead_time",
    "lead_time_scorer",
    "match_follow_up",
    "recall_scorer",
    "risk_baselines",
    "sensitivity_at_specificity",
    "sensitivity_scorer",
    "summarise_alarms",
    "surveillance_table",
    "time_dependent_auc_scorer",
    "validate",
    "without_marker",
]
