"""Measures of detection and of risk prediction, and their scorers."""

from ._choice import choose_scorers
from ._metrics import brier_score, integrated_brier_score, lead_time, sensitivity_at_specificity
from ._risks import horizon_for, late_time, predicted_risks, predicts_at_each_draw, weighted_brier
from ._scorers import (
    BoundedScorer,
    Scorer,
    bounds_of,
    brier_scorer,
    concordance_scorer,
    lead_time_scorer,
    malignancy_score,
    recall_scorer,
    sensitivity_scorer,
    time_dependent_auc_scorer,
)
from ._wrappers import final_step, own_setting

__all__ = [
    "BoundedScorer",
    "Scorer",
    "bounds_of",
    "brier_score",
    "brier_scorer",
    "choose_scorers",
    "concordance_scorer",
    "final_step",
    "horizon_for",
    "integrated_brier_score",
    "late_time",
    "lead_time",
    "lead_time_scorer",
    "malignancy_score",
    "own_setting",
    "predicted_risks",
    "predicts_at_each_draw",
    "recall_scorer",
    "sensitivity_at_specificity",
    "sensitivity_scorer",
    "time_dependent_auc_scorer",
    "weighted_brier",
]
