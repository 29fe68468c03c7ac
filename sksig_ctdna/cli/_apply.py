"""The command `apply`: a locked model's answers for new patients."""

from argparse import Namespace

from .._core.words import count
from ..report.applied import applied_section
from ._new_patients import NewPatients
from ._run import Run


def execute(options: Namespace, run: Run) -> None:
    """Load the model, build what it takes from the files, and write its answers."""
    patients = NewPatients(options, run)
    application = patients.application(options.event_name or str(patients.protocol.notes.get("event", "")))
    run.progress(f"Applying {options.model} to {count(len(application.X), 'patient')}")
    run.finish(f"Results of {options.model.name} for {options.draws.name}", [applied_section(application)])
