"""Figures, as Displays in the manner of scikit-learn."""

from ._comparison import ComparisonDisplay
from ._incidence import CumulativeIncidenceDisplay
from ._levy_area import LevyAreaDisplay
from ._null_fit import NullFitDisplay
from ._preselection import PreselectionDisplay
from ._trajectories import TrajectoryDisplay

__all__ = [
    "ComparisonDisplay",
    "CumulativeIncidenceDisplay",
    "LevyAreaDisplay",
    "NullFitDisplay",
    "PreselectionDisplay",
    "TrajectoryDisplay",
]
