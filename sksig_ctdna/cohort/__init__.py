"""Trajectories, outcomes and the ways in which users' tables become them."""

from ._array import Trajectory
from ._conversion import as_trajectories
from ._join import join_patients
from ._landmark import landmark
from ._long_table import to_long, to_trajectories
from ._outcome import to_outcome

__all__ = ["Trajectory", "as_trajectories", "join_patients", "landmark", "to_long", "to_outcome", "to_trajectories"]
