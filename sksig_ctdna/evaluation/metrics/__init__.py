"""Measures of detection and of risk prediction, and their scorers."""

from ._metrics import brier_score, integrated_brier_score, lead_time, sensitivity_at_specificity
from ._scorers import (
    Scorer,
    brier_scorer,
    concordance_scorer,
    final_step,
    lead_time_scorer,
    malignancy_score,
    own_setting,
    sensitivity_scorer,
)

__all__ = [
    "Scorer",
    "brier_score",
    "brier_scorer",
    "concordance_scorer",
    "final_step",
    "integrated_brier_score",
    "lead_time",
    "lead_time_scorer",
    "malignancy_score",
    "own_setting",
    "sensitivity_at_specificity",
    "sensitivity_scorer",
]
