"""The command `validate`: a locked model against the outcomes of another cohort."""

from argparse import Namespace

import numpy as np
import pandas as pd

from .._core.types import Array
from .._core.wrappers import steps_of
from ..cohort import pack_outcome
from ..report.study import Study
from ..report.validated import validated_sections
from ._new_patients import NewPatients
from ._outcome import event_name, outcome_methods, read_outcome, settle_outcome
from ._parser import check_outcome_options
from ._run import Run
from ._study import analysis_settings


def execute(options: Namespace, run: Run) -> None:
    """Load the model, read the cohort and its outcome, and write how the model does there."""
    patients = NewPatients(options, run)
    protocol, tables = patients.protocol, patients.tables
    own_cause = getattr(steps_of(patients.model)[-1], "event_of_interest", protocol.reading.get("event_of_interest", 1))
    settle_outcome(options, protocol.reading, own_cause)
    check_outcome_options(options)
    options.detected_above = options.detected_above or protocol.reading.get("detected_above")
    y = _renumbered(read_outcome(tables, options), options.event_of_interest, own_cause)
    application = patients.application(event_name(options, str(protocol.notes.get("event", ""))))

    # The study's other covariates are read too where the files have them, to show how the cohorts differ.
    X = pd.DataFrame(application.X).dropna(axis=1, how="all")
    others = [*options.covariates, *(name for name in protocol.cohort.get("covariates", ()) if name in tables)]
    X = X.join(tables.covariates("--covariates", [name for name in dict.fromkeys(others) if name not in X]))
    settings = analysis_settings(tables, options, patients.markers)
    study = Study(
        X, y, own_cause, application.event_name, run.progress, patients.clock, landmark=protocol.landmark, **settings
    )
    sections = validated_sections(application, study, outcome_methods(options))
    run.finish(f"Validation of {options.model.name} in {options.draws.name}", sections)


def _renumbered(y: Array, given: int, own: int) -> Array:
    """Give the event of interest the code that it has in the model."""
    return pack_outcome(np.select([y["event"] == given, y["event"] == own], [own, given], y["event"]), y["duration"])
