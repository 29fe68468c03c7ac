"""From the two files to trajectories and the columns of each patient, with a count of who is left out."""

import re
import warnings
from argparse import Namespace
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..cohort import parse_numbers, read_spans, show_some, to_trajectories
from ..report import Flow
from ._files import File, tidy_text


class Tables:
    """The files of a command. `ids` are the patients who are still in."""

    def __init__(self, options: Namespace) -> None:
        self._options = options
        self._draws = File.read(options.draws, options)
        self._owners = self._draws.ids("--patient", options.patient)
        self._patients, self._listed = self._draws, self._owners
        if options.patients:
            self._patients = File.read(options.patients, options, of_patients=True)
            self._listed = self._patients.ids("--patient or --patients-id", options.patients_id or options.patient)
        for file, ids in ((self._draws, self._owners), (self._patients, self._listed)):
            if len(rows := ids.index[ids.isna()]):
                raise ValueError(
                    f"{file.path} has no patient id in row {show_some(rows + 1)}. Fill it in, or delete it."
                )
        drawn, listed = (pd.Index(ids.unique().to_numpy(object)) for ids in (self._owners, self._listed))
        if drawn.intersection(listed).empty:
            raise ValueError(
                f"No id matches: {options.draws} has {show_some(drawn)}; {options.patients} has {show_some(listed)}."
            )
        self.ids = _in_natural_order(drawn.union(listed)).rename(options.patient)
        self._n_patients, self._left_out = len(self.ids), dict[str, int]()
        self.keep(self.ids.intersection(drawn), f"with no row in {options.draws.name}")
        self.keep(self.ids.intersection(listed), f"with no row in {self._patients.path.name}")

    @property
    def flow(self) -> Flow:
        """The patients in the files, and those left out so far."""
        return Flow("Reading the files", self._n_patients, dict(self._left_out))

    def keep(self, ids: pd.Index, reason: str) -> None:
        """Leave out all other patients, with a warning that names them."""
        if len(lost := self.ids.difference(ids, sort=False)) == len(self.ids):
            raise ValueError(f"No patient is left: there are {len(lost):,} {reason}.")
        if len(lost):
            self._left_out[reason] = len(lost)
            self.ids = self.ids.drop(lost)
            warnings.warn(f"Patients {reason} were left out: {show_some(lost, 20)}.", stacklevel=2)

    def by_patient(self, option: str, name: str) -> pd.Series:
        """Return each patient's one value of a column, from either file. It need stand on only one of their rows."""
        in_draws = name in self._draws and name not in self._patients
        file, owners = (self._draws, self._owners) if in_draws else (self._patients, self._listed)
        values = file.column(option, name).set_axis(owners.to_numpy(object)).dropna()
        spellings = tidy_text(values).str.casefold()
        distinct = values[spellings.notna() & ~pd.MultiIndex.from_arrays([values.index, spellings]).duplicated()]
        if len(torn := distinct.index[distinct.index.duplicated()]):
            raise ValueError(
                f"In {file.path}, patient {torn[0]!r} has {show_some(distinct[torn[0]].tolist())} in column {name!r} "
                f"({option}), which must have one value for each patient."
            )
        return distinct.reindex(self.ids)

    def covariates(self, option: str, names: Sequence[str]) -> pd.DataFrame:
        """Return columns of the patients, as numbers where they hold nothing else, and otherwise as text."""
        table = pd.DataFrame(index=self.ids)
        for name in names:
            numbers, is_text = parse_numbers(column := self.by_patient(option, name))
            table[name] = tidy_text(column).to_numpy(object, na_value=None) if is_text.any() else numbers
        return table

    def trajectories(self, columns: Sequence[str], markers: Sequence[str]) -> pd.Series:
        """Return the draws, with these columns under the names of these markers. Leave out patients with none."""
        options = self._options
        named = [("--time", options.time), ("--variant", options.variant)]
        table = pd.DataFrame({options.patient: self._owners})
        for option, name in [*named, *(("--exposure", name) for name in options.exposure or ())]:
            if name is not None:
                table[name] = self._draws.column(option, name)
        if options.origin:
            table[options.origin] = self.by_patient("--origin", options.origin).reindex(self._owners).to_numpy()
        for column, marker in zip(columns, markers, strict=True):
            if marker in table:
                raise ValueError(f"Column {marker!r} is named twice, once in --values.")
            table[marker] = self._draws.column("--values", column)
        measured = pd.Index(self._owners[table[list(markers)].notna().any(axis=1)].unique())
        self.keep(measured, "with no measured value")
        if options.origin:
            self.keep(self.by_patient("--origin", options.origin).dropna().index, f"with no {options.origin}")
        passed = ("patient", "time", "origin", "exposure", "values_are", "variant", "exclude_variants", "unit")
        arguments = {name: getattr(options, name) for name in (*passed, "time_format", "time_unit")}
        return to_trajectories(table[self._owners.isin(self.ids)], values=list(markers), **arguments)

    def on_the_clock(self, time: float | None) -> float | None:
        """Return an option that is in --time-unit as the trajectories count time."""
        unit = self._options.time_unit
        return time if time is None or not unit else time * float(read_spans("time", np.array([f"1 {unit}"]))[0])

    def preparation(self) -> str:
        """Say what was done to the draws, for the methods."""
        options = self._options
        exposure = ", ".join(options.exposure or ())
        sentences = {
            f"Time was counted from {options.origin}.": options.origin,
            f"Times were converted from {options.time_unit} to days.": options.time_unit not in (None, "days"),
            f"Values were {options.values_are or 'counts'} out of {exposure}.": exposure,
            "Each patient's variants were pooled over those that all of their draws reported.": options.variant,
            f"Variants {', '.join(options.exclude_variants or ())} were excluded.": options.exclude_variants,
            "Any draws of a patient at one time were pooled.": True,
        }
        return " ".join(sentence for sentence, applies in sentences.items() if applies)


def _in_natural_order(ids: pd.Index) -> pd.Index:
    """Sort ids so that "P2" comes before "P10"."""
    return pd.Index(sorted(ids, key=lambda name: (re.sub(r"\d+", lambda digits: digits[0].zfill(20), name), name)))
