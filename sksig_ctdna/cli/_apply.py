"""The command `apply`: a locked model's answers for new patients."""

import warnings
from argparse import Namespace
from typing import Any

import numpy as np

from ..cohort import Draws, is_after, read_span, refuse_dates, show_some, to_series
from ..io import describe, load, read_notes
from ..report import Application, applied_section, count
from ._model_inputs import ModelInputs
from ._run import Run
from ._tables import Tables


def execute(options: Namespace, run: Run) -> None:
    """Load the model, build what it takes from the files, and write its answers."""
    if not options.model.is_file():
        raise ValueError(f"There is no file {options.model}.")
    model = load(options.model)
    facts, inputs, notes = describe(model), ModelInputs.of(model), read_notes(options.model)
    run.progress("Reading and checking the files")
    tables, series, preparation = Tables(options), {}, ""
    start, landmark = (_limit(name, tables.on_the_clock(vars(options)[name]), notes) for name in ("start", "landmark"))
    if inputs.series:
        draws = _read_draws(tables, options, facts)
        draws, window = _in_window(tables, draws, facts["kind"], start, landmark)
        ids = tables.ids
        for label, markers in inputs.series.items():
            chosen = draws.select([draws.markers.index(marker) for marker in markers])
            series[label] = to_series(chosen, ids, label)
            tables.keep(ids[chosen.lengths > 0], f"with no value of {' or '.join(markers)}")
        preparation = f"{_assumptions(options, facts, draws)}{tables.preparation()} {window}"
    option = "a covariate of the model, which may be in a second file of patients"
    X = tables.covariates(option, [str(label) for label in inputs.covariates]).set_axis(inputs.covariates, axis=1)
    X = X.reindex(columns=[*inputs.covariates, *inputs.idle])
    for label, column in series.items():
        X[label] = column.loc[tables.ids]
    X = X if inputs.is_frame else X.iloc[:, 0]

    run.progress(f"Applying {options.model} to {count(len(X), 'patient')}")
    event_name = options.event_name or str(notes.get("event", ""))
    section = applied_section(Application(model, X, tables.flow, preparation, event_name, landmark))
    run.progress("Writing the results")
    run.add(section)
    run.finish(f"Results of {options.model.name} for {options.draws.name}")


def _read_draws(tables: Tables, options: Namespace, facts: dict[str, Any]) -> Draws:
    markers, columns = facts["markers"], options.values or facts["markers"]
    if options.time is None:
        raise ValueError("This model reads draws, so --time must name the column of their times.")
    if len(columns) != len(markers):
        raise ValueError(f"--values must name a column for each of the model's markers: {show_some(markers, 20)}.")
    if misplaced := [name for name, marker in zip(columns, markers, strict=True) if name in markers and name != marker]:
        raise ValueError(f"--values has {show_some(misplaced)} out of the model's order, {show_some(markers, 20)}.")
    if facts["exposure"] != bool(options.exposure):
        raise ValueError(
            "The model was fitted to counts out of an exposure, such as depth. Name that column in --exposure."
            if facts["exposure"]
            else "The model was fitted without an exposure, so leave --exposure out."
        )
    draws: Draws = tables.trajectories(columns, markers).loc[tables.ids].array.draws
    return draws


def _in_window(
    tables: Tables, draws: Draws, kind: str, start: float | None, landmark: float | None
) -> tuple[Draws, str]:
    """Keep the draws that the model was made for, and say which those are."""
    if landmark is None and kind == "PatternRiskGrouper":
        raise ValueError("A scorecard holds at one time, and this file does not say which. Give it in --landmark.")
    if start is None and kind == "SkellamNullDetector" and not draws.is_calendar and draws.times.min() < 0:
        raise ValueError(
            "Some draws come before time zero, and the model does not say whether it was made for those. Pass "
            "--start 0 to ignore them, or an earlier time to keep them."
        )
    if start is None and landmark is None:
        return draws, ""
    if draws.is_calendar and landmark is None and start == 0:
        warnings.warn(
            "The model is not for draws before time zero, such as those before surgery. With dates and no --origin "
            "they cannot be told apart, so all draws were used.",
            stacklevel=2,
        )
        return draws, ""
    refuse_dates(draws)
    limits = {"before": start, "after": landmark}
    outside = " or ".join(f"{side} time {time:g}" for side, time in limits.items() if time is not None)
    early, late = (
        is_after(-np.inf if start is None else start, draws.times),
        is_after(draws.times, np.inf if landmark is None else landmark),
    )
    window = draws.keep_rows(~early & ~late)
    kept = np.flatnonzero(window.lengths)
    tables.keep(tables.ids[kept], f"with only draws {outside}")
    return window.take(kept), f"Draws {outside} were ignored ({np.sum(early | late):,} of {len(draws.times):,})."


def _limit(name: str, given: float | None, notes: dict[str, Any]) -> float | None:
    """Return the time that was given, or else the one that was locked with the model."""
    locked = read_span(name, notes[name]) if name in notes else None
    if given is not None and locked is not None and not np.isclose(given, locked):
        warnings.warn(f"--{name} is at time {given:g}, but the model was made for {locked:g}.", stacklevel=2)
    return locked if given is None else given


def _assumptions(options: Namespace, facts: dict[str, Any], draws: Draws) -> str:
    """Say what was taken on trust."""
    sentences = []
    for column, marker, unit, given in zip(
        options.values or draws.markers, draws.markers, facts["units"], draws.units, strict=True
    ):
        if column != marker:
            sentences.append(f"The column {column} was read as {marker}. ")
        if unit and not given:
            sentences.append(f"The levels of {marker} were taken to be in {unit}. ")
    if facts["time_unit"] and not draws.time_unit:
        sentences.append("The times were taken to be in days. ")
    if options.time_unit not in (None, "days") and not facts["time_unit"]:
        warnings.warn(
            f"The times were converted from {options.time_unit} to days, but the model does not say what its own times "
            f"counted. If they were {options.time_unit}, the results are wrong: leave --time-unit out.",
            stacklevel=2,
        )
    return "".join(sentences)
