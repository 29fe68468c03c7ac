"""Figures, as Displays in the manner of scikit-learn."""

from ._auc import TimeDependentAUCDisplay
from ._brier import BrierScoreDisplay
from ._calibration import CalibrationDisplay
from ._comparison import ComparisonDisplay
from ._dynamic_risk import DynamicRiskDisplay
from ._false_alarms import FalseAlarmDisplay
from ._hazard_ratios import HazardRatioDisplay
from ._incidence import CumulativeIncidenceDisplay
from ._kaplan_meier import KaplanMeierDisplay
from ._levy_area import LevyAreaDisplay
from ._net_benefit import NetBenefitDisplay
from ._null_fit import NullFitDisplay
from ._preselection import PreselectionDisplay
from ._swimmer import SwimmerDisplay
from ._trajectories import TrajectoryDisplay

__all__ = [
    "BrierScoreDisplay",
    "CalibrationDisplay",
    "ComparisonDisplay",
    "CumulativeIncidenceDisplay",
    "DynamicRiskDisplay",
    "FalseAlarmDisplay",
    "HazardRatioDisplay",
    "KaplanMeierDisplay",
    "LevyAreaDisplay",
    "NetBenefitDisplay",
    "NullFitDisplay",
    "PreselectionDisplay",
    "SwimmerDisplay",
    "TimeDependentAUCDisplay",
    "TrajectoryDisplay",
]
