"""The command `study`: the whole analysis of a user's own cohort."""

from argparse import Namespace
from collections.abc import Sequence
from typing import Any

import pandas as pd

from ..cohort import check_same_clock, learn_covariates, refuse_leaks, show, show_some
from ..report import Clock
from ..report.study import PARTS, Study, data_section, run_parts
from ._file_options import MEANINGS, settle_meanings
from ._outcome import OUTCOME_OPTIONS, event_name, outcome_methods, read_outcome
from ._run import Run
from ._tables import Tables

SERIES = "trajectories"


def execute(options: Namespace, run: Run) -> None:
    """Read the files, run each part that the data can support, and write the results."""
    if SERIES in options.covariates:
        raise ValueError(f"--covariates cannot include a column called {SERIES!r}. Rename it.")
    settle_meanings(options)
    options.event_of_interest = options.event_of_interest or 1
    run.progress("Reading and checking the files")
    tables = Tables(options)
    series = tables.trajectories(options.values, options.values)
    y = read_outcome(tables, options)
    covariates = tables.covariates("--covariates", options.covariates)
    X = covariates.assign(**{SERIES: series.loc[tables.ids]})
    check_same_clock(X[SERIES].array.draws, y["event"], y["duration"])
    # A covariate that every model would refuse is a fault in the input, and no reason to leave parts out.
    refuse_leaks(*learn_covariates(covariates), y["event"], y["duration"])

    study = Study(
        X,
        y,
        options.event_of_interest,
        event_name(options),
        run.progress,
        Clock(options.time_unit or series.array.draws.time_unit),
        alpha=options.alpha,
        landmark=tables.on_the_clock(options.landmark),
        window_start=tables.on_the_clock(options.window_start),
        treatment=_arms(tables, options),
        reading={name: getattr(options, name) for name in (*MEANINGS, *OUTCOME_OPTIONS, "detected_above")},
        **analysis_settings(tables, options, options.values),
    )
    cohort = data_section(study, "Cohort", tables.flow, f"{tables.preparation()} {outcome_methods(options)}")
    run.finish(f"Serial {', '.join(options.values)} and {study.event_name}", [cohort, *run_parts(study, PARTS)])


def analysis_settings(tables: Tables, options: Namespace, markers: Sequence[str]) -> dict[str, Any]:
    """Return the fields of a `Study` that `study` and `validate` set alike."""
    limits = options.detected_above or []
    if len(limits) not in (0, 1, len(markers)):
        raise ValueError(f"--detected-above takes one level, or one for each of {show_some(markers)}.")
    return {
        "horizon": tables.on_the_clock(options.horizon),
        "detected_above": dict(zip(markers, limits, strict=False)),
        "folds": options.folds,
        "repeats": options.repeats,
        "seed": options.seed,
        "n_jobs": options.jobs,
    }


def _arms(tables: Tables, options: Namespace) -> pd.Series | None:
    """Return each patient's arm, as categories of which the control is the first."""
    if options.treatment is None:
        if options.control is not None:
            raise ValueError("--control needs --treatment, the column that holds the arms.")
        return None
    column = tables.covariates("--treatment", [options.treatment]).iloc[:, 0]
    arm = column.map("{:g}".format, na_action="ignore") if column.dtype.kind in "fiu" else column
    arms = sorted(arm.dropna().unique(), key=lambda name: (name != options.control, name.casefold()))
    if len(arms) != 2:
        raise ValueError(f"--treatment needs two arms, but column {show(options.treatment)} has {show_some(arms)}.")
    if options.control not in (None, *arms):
        raise ValueError(f"--control must be one of the arms, {show_some(arms)}.")
    return arm.astype(pd.CategoricalDtype(arms))
