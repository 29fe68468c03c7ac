"""The command `study`: the whole analysis of a user's own cohort."""

from argparse import Namespace

import numpy as np
import pandas as pd

from .._core.types import Array
from ..cohort import check_same_clock, outcome_from_dates, show_some, to_outcome
from ..report import Study, data_section, dynamic_risk_section, run_parts, scorecard_section, surveillance_section
from ._run import Run
from ._tables import Tables

_PARTS = {
    "Surveillance": surveillance_section,
    "Risk after each draw": dynamic_risk_section,
    "Scorecard": scorecard_section,
}
_SERIES = "trajectories"


def execute(options: Namespace, run: Run) -> None:
    """Read the files, run each part that the data can support, and write the results."""
    _check_options(options)
    run.progress("Reading and checking the files")
    tables = Tables(options)
    series = tables.trajectories(options.values, options.values)
    y = _outcome(tables, options)
    X = tables.covariates("--covariates", options.covariates).assign(**{_SERIES: series.loc[tables.ids]})
    check_same_clock(X[_SERIES].array.draws, y["event"], y["duration"])
    if (cause := options.event_of_interest) not in y["event"] and y["event"].any():
        raise ValueError(
            f"Nobody has event {cause} (--event-of-interest). The codes are {show_some(np.unique(y['event']))}."
        )

    labels = options.causes or options.event_dates or []
    name = options.event_name or (labels[cause - 1] if options.causes and cause <= len(labels) else "")
    study = Study(
        X,
        y,
        cause,
        name if name and not name.isdigit() else f"event {cause}",
        run.progress,
        horizon=tables.on_the_clock(options.horizon),
        landmark=tables.on_the_clock(options.landmark),
        n_jobs=options.jobs,
        **{name: getattr(options, name) for name in ("alpha", "detected_above", "folds", "repeats", "seed")},
    )
    run.add(data_section(study, "Cohort", tables.flow, f"{tables.preparation()} {_outcome_methods(options, labels)}"))
    for section in run_parts(study, _PARTS):
        run.add(section)
    run.finish(f"Serial {', '.join(options.values)} and {study.event_name}")


def _check_options(options: Namespace) -> None:
    by_status = (options.event, options.duration, options.censored, options.causes, options.duration_unit)
    by_dates = (options.event_dates, options.last_contact, options.origin)
    if not ((all(by_status[:2]) and not any(by_dates[:2])) or (all(by_dates) and not any(by_status))):
        raise ValueError(
            "Give the outcome in one way: by --event and --duration, or by --event-dates, --last-contact and --origin."
        )
    reserved = {options.patient, options.event, options.duration, options.last_contact, *(options.event_dates or ())}
    if clashes := [name for name in options.covariates if name in {*reserved, _SERIES}]:
        raise ValueError(f"--covariates cannot include {show_some(clashes)}: neither the id nor the outcome is one.")


def _outcome(tables: Tables, options: Namespace) -> Array:
    """Leave out the patients whose outcome is unknown, and return that of the rest."""
    if options.event:
        known = tables.by_patient("--event", options.event), tables.by_patient("--duration", options.duration)
        tables.keep(pd.concat(known, axis=1).dropna().index, "with no status or no duration")
        unit = options.duration_unit or options.time_unit
        event, duration = (column.loc[tables.ids] for column in known)
        return to_outcome(event, duration, censored=options.censored, causes=options.causes, unit=unit)
    ends = [tables.by_patient("--event-dates", name) for name in options.event_dates]
    ends.append(tables.by_patient("--last-contact", options.last_contact))
    tables.keep(pd.concat(ends, axis=1).dropna(how="all").index, "with no event and no last contact")
    *causes, last_contact = (column.loc[tables.ids] for column in ends)
    origin = tables.by_patient("--origin", options.origin)
    return outcome_from_dates(origin, causes, last_contact, time_format=options.time_format)


def _outcome_methods(options: Namespace, labels: list[str]) -> str:
    cause = options.event_of_interest
    label = labels[cause - 1] if cause <= len(labels) else None
    if options.event_dates:
        return (
            f"The outcome was the earliest of {', '.join(labels)}, with censoring at {options.last_contact}. The event "
            f"of interest was {label}."
        )
    which = f"“{label}”" if label else "the other status" if options.censored not in (None, ["0"]) else str(cause)
    return (
        f"In the column {options.event}, {' or '.join(options.censored or '0')} stood for censoring and {which} for "
        "the event of interest. Any other event competed with it."
    )
