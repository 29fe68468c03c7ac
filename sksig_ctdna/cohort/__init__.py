"""Trajectories, outcomes and the ways in which users' tables become them."""

from ._array import Trajectory, to_series as to_series, trajectory_columns as trajectory_columns
from ._before_event import before_event
from ._clock import check_same_clock as check_same_clock
from ._columns import (
    Owner as Owner,
    owner_in as owner_in,
    parse_numbers as parse_numbers,
    read_ids as read_ids,
    read_numbers as read_numbers,
    read_times as read_times,
    refuse as refuse,
    show as show,
    show_some as show_some,
)
from ._conversion import Cohort as Cohort, as_trajectories, to_cohort as to_cohort
from ._draws import Draws as Draws, to_offsets as to_offsets
from ._frames import as_pandas as as_pandas
from ._join import join_patients
from ._labels import Classes as Classes, read_labels as read_labels, read_labels_of as read_labels_of
from ._landmark import landmark
from ._long_table import to_long, to_trajectories
from ._outcome import (
    check_same_length as check_same_length,
    check_same_patients as check_same_patients,
    index_of as index_of,
    is_outcome as is_outcome,
    read_outcome as read_outcome,
    read_outcome_of as read_outcome_of,
    to_outcome,
)
from ._series_classifier import AlignedClassifierMixin as AlignedClassifierMixin, SeriesClassifier as SeriesClassifier
from ._series_estimator import SeriesEstimator as SeriesEstimator
from ._training_data import TrainingData as TrainingData

__all__ = [
    "Trajectory",
    "as_trajectories",
    "before_event",
    "join_patients",
    "landmark",
    "to_long",
    "to_outcome",
    "to_trajectories",
]
