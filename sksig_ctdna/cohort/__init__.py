"""Trajectories, outcomes and the ways in which users' tables become them."""

from ._alignment import (
    check_same_length as check_same_length,
    check_same_patients as check_same_patients,
    index_of as index_of,
)
from ._array import to_series as to_series, trajectory_columns as trajectory_columns
from ._before_event import FollowUp as FollowUp, before_event, follow_up as follow_up
from ._clock import check_same_clock as check_same_clock, refuse_dates as refuse_dates
from ._columns import (
    Owner as Owner,
    as_text as as_text,
    decoded as decoded,
    if_unknown as if_unknown,
    owner_in as owner_in,
    parse_numbers as parse_numbers,
    read_numbers as read_numbers,
    refuse as refuse,
    show as show,
    show_some as show_some,
)
from ._conversion import Cohort as Cohort, as_trajectories, to_cohort as to_cohort
from ._covariate_cells import as_table as as_table, split_table as split_table
from ._covariate_leaks import refuse_leaks as refuse_leaks
from ._covariates import (
    MAX_CATEGORIES as MAX_CATEGORIES,
    Covariate,
    learn_covariates as learn_covariates,
    read_column as read_column,
    read_covariates as read_covariates,
    require_columns as require_columns,
)
from ._draws import Draws as Draws, concatenate as concatenate, to_offsets as to_offsets
from ._frames import as_pandas as as_pandas
from ._horizon import default_horizon as default_horizon
from ._ids import read_ids as read_ids, totals_rows as totals_rows
from ._join import join_patients
from ._labels import Classes as Classes, read_labels as read_labels, read_labels_of as read_labels_of
from ._landmark import landmark
from ._long_table import to_long, to_trajectories
from ._outcome import (
    is_outcome as is_outcome,
    outcome_from_dates,
    pack_outcome as pack_outcome,
    read_outcome as read_outcome,
    read_outcome_of as read_outcome_of,
    to_outcome,
)
from ._protocol import Protocol as Protocol, at_own_landmark as at_own_landmark, protocol_of as protocol_of
from ._rounding import duration_step as duration_step, precedes_end as precedes_end
from ._series_classifier import AlignedClassifierMixin as AlignedClassifierMixin, SeriesClassifier as SeriesClassifier
from ._series_estimator import SeriesEstimator as SeriesEstimator
from ._times import (
    DAYS_IN as DAYS_IN,
    ROUNDING as ROUNDING,
    is_after as is_after,
    is_before as is_before,
    parse_times as parse_times,
    read_span as read_span,
    read_spans as read_spans,
    read_times as read_times,
)
from ._training_data import TrainingData as TrainingData
from ._trajectory import Trajectory
from ._units import (
    Range as Range,
    question_unit as question_unit,
    usual_range as usual_range,
)
from ._variants import variant_table
from ._words import is_one_of as is_one_of, without_missing as without_missing

__all__ = [
    "Covariate",
    "Trajectory",
    "as_trajectories",
    "before_event",
    "join_patients",
    "landmark",
    "outcome_from_dates",
    "to_long",
    "to_outcome",
    "to_trajectories",
    "variant_table",
]
