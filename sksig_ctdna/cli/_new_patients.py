"""New patients' files, read as a locked model's protocol says."""

import warnings
from argparse import Namespace
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._core.messages import argument, in_command_terms
from .._core.wrappers import steps_of
from ..cohort import Draws, show_some, to_series
from ..io import bind, describe
from ..report import Clock
from ..report.applied import Application
from ._file_options import NONE, settle_meanings
from ._model_inputs import ModelInputs
from ._run import Run
from ._tables import Tables


class NewPatients:
    """A locked model, and the patients in the files that it can answer for."""

    def __init__(self, options: Namespace, run: Run) -> None:
        self._options = options
        self.model, self.protocol = run.load(options.model)
        self._facts, self._inputs = describe(self.model), ModelInputs.of(self.model)
        self.markers: list[str] = self._facts["markers"]
        settle_meanings(options, self.protocol.reading)
        remembered = (argument(name, self.protocol.reading[name]) for name in options.remembered)
        self._remembered = " ".join(option.for_command for option in remembered)

        run.progress("Reading and checking the files")
        self.tables = Tables(options)
        self.clock = Clock(options.time_unit or self._facts["time_unit"])
        self._preparation = ""
        self._series: dict[Any, pd.Series] = {}
        if self._inputs.series:
            self._read_series()

    def application(self, event_name: str) -> Application:
        """Return the model with its X, for the patients who are still in."""
        option = "a covariate of the model, which may be in a second file of patients"
        labels = self._inputs.covariates
        X = self.tables.covariates(option, [str(label) for label in labels]).set_axis(labels, axis=1)
        X = X.reindex(columns=[*labels, *self._inputs.idle])
        for label, column in self._series.items():
            X[label] = column.loc[self.tables.ids]
        X = X if self._inputs.is_frame else X.iloc[:, 0]
        return Application(self.model, self.protocol, X, self.tables.flow, self._preparation, event_name, self.clock)

    def _read_series(self) -> None:
        draws, ids = self._read_draws(), self.tables.ids
        self.clock = Clock(self.clock.unit or draws.time_unit)
        self._settle_window(draws)
        window = self.protocol.window(draws)
        limits = {"before": self.protocol.start, "after": self.protocol.landmark}
        outside = " or ".join(f"{side} {self.clock.moment(time)}" for side, time in limits.items() if time is not None)
        self.tables.keep(ids[window.lengths > 0], f"with only draws {outside}")
        for label, markers in self._inputs.series.items():
            places = [draws.markers.index(marker) for marker in markers]
            self._series[label] = to_series(draws.select(places), ids, label)
            self.tables.keep(ids[window.select(places).lengths > 0], f"with no value of {' or '.join(markers)}")
        self._preparation = f"{self._assumptions(draws)}{self.tables.preparation()}"
        if outside:
            n_ignored = len(draws.times) - len(window.times)
            self._preparation += f" Draws {outside} were ignored ({n_ignored:,} of {len(draws.times):,})."

    def _read_draws(self) -> Draws:
        options, markers = self._options, self.markers
        columns = options.values or markers
        if options.time is None:
            raise ValueError("This model reads draws, so --time must name the column of their times.")
        if len(columns) != len(markers):
            raise ValueError(f"--values must name a column for each of the model's markers: {show_some(markers, 20)}.")
        if misplaced := [name for name, own in zip(columns, markers, strict=True) if name in markers and name != own]:
            raise ValueError(f"--values has {show_some(misplaced)} out of the model's order, {show_some(markers, 20)}.")
        if self._facts["exposure"] != bool(options.exposure):
            raise ValueError(
                "The model was fitted to counts out of an exposure, such as depth. Name that column in --exposure."
                if self._facts["exposure"]
                else "The model was fitted without an exposure, so leave --exposure out."
            )
        try:
            draws: Draws = self.tables.trajectories(columns, markers).loc[self.tables.ids].array.draws
        except ValueError as error:
            if not self._remembered:
                raise
            advice = f" The files were read like the study's, with {self._remembered}. Give other values, or '{NONE}'."
            raise ValueError(in_command_terms(error) + advice) from None
        return draws

    def _settle_window(self, draws: Draws) -> None:
        """Let --start and --landmark replace the protocol's, and refuse to guess one that it lacks."""
        notes = dict(self.protocol.notes)
        for name in ("start", "landmark"):
            given, locked = self.tables.on_the_clock(getattr(self._options, name)), getattr(self.protocol, name)
            if given is not None and locked is not None and not np.isclose(given, locked):
                moments = self.clock.moment(given), self.clock.moment(locked)
                warnings.warn(f"--{name} is at {moments[0]}, but the model was made for {moments[1]}.", stacklevel=2)
            notes |= {} if given is None else {name: given}
        self.protocol = replace(self.protocol, notes=notes)
        bind(self.model, self.protocol)
        kind, reads_baseline = self._facts["kind"], getattr(steps_of(self.model)[-1], "reads_baseline_", False)
        if kind == "PatternRiskGrouper" and "landmark" not in notes:
            raise ValueError("A scorecard holds at one time, and this file does not say which. Give it in --landmark.")
        if reads_baseline and "start" not in notes and not draws.is_calendar and draws.times.min() < 0:
            raise ValueError(
                "Some draws come before time zero, and the model does not say whether it was made for those. Pass "
                "--start 0 to ignore them, or an earlier time to keep them."
            )

    def _assumptions(self, draws: Draws) -> str:
        """Say what was taken on trust."""
        options, facts = self._options, self._facts
        sentences = [f"The files were read like the study's, with {self._remembered}. "] if self._remembered else []
        columns = options.values or draws.markers
        for column, marker, unit, given in zip(columns, draws.markers, facts["units"], draws.units, strict=True):
            if column != marker:
                sentences.append(f"The column {column} was read as {marker}. ")
            if unit and not given:
                sentences.append(f"The levels of {marker} were taken to be in {unit}. ")
        if facts["time_unit"] and not draws.time_unit:
            sentences.append("The times were taken to be in days. ")
        if options.time_unit not in (None, "days") and not facts["time_unit"]:
            warnings.warn(
                f"The times were converted from {options.time_unit} to days, but the model does not say what its own "
                f"times counted. If they were {options.time_unit}, the results are wrong: leave --time-unit out.",
                stacklevel=2,
            )
        return "".join(sentences)
