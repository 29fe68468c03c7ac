"""From the two files to trajectories and the columns of each patient, with a count of who is left out."""

import re
import warnings
from argparse import Namespace
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from .._core.types import Bools
from ..cohort import (
    DAYS_IN,
    Owner,
    is_one_of,
    owner_in,
    parse_numbers,
    parse_times,
    show_some,
    to_trajectories,
    without_missing,
)
from ..report import Flow
from ._file_options import NONE, settle_meanings
from ._files import File, tidy_text

#: The options that name columns of times.
_TIMES = ("--time", "--origin", "--duration", "--event-dates", "--last-contact")


class Tables:
    """The files of a command. `ids` are the patients who are still in."""

    def __init__(self, options: Namespace) -> None:
        if "remembered" not in options:
            settle_meanings(options)
        self._options = options
        self._draws = self._patients = File.read(options.draws, options)
        self._owners = self._listed = self._draws.ids()
        if options.patients:
            self._patients = File.read(options.patients, options, of_patients=True)
            self._listed = self._patients.ids()
        self._check_words()
        drawn, listed = (pd.Index(ids.unique().to_numpy(object)) for ids in (self._owners, self._listed))
        if drawn.intersection(listed).empty:
            raise ValueError(
                f"No id matches: {options.draws} has {show_some(drawn)}; {options.patients} has {show_some(listed)}."
            )
        self.ids = _in_natural_order(drawn.union(listed)).rename(options.patient)
        self._n_patients, self._left_out = len(self.ids), dict[str, int]()
        self.keep(self.ids.intersection(drawn), f"with no row in {options.draws.name}")
        self.keep(self.ids.intersection(listed), f"with no row in {self._patients.path.name}")

    def __contains__(self, name: str) -> bool:
        """Whether either file has this column."""
        return name in self._draws or name in self._patients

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

    def by_patient(self, option: str, name: str, zeros: Sequence[str] = ()) -> pd.Series:
        """Return each patient's one value of a column, from either file. It need stand on only one of their rows."""
        in_draws = name in self._draws and name not in self._patients
        file, owners = (self._draws, self._owners) if in_draws else (self._patients, self._listed)
        values = self._column(file, option, name, zeros)
        if option not in _TIMES:
            values = file.without_unit(values)[0]
        values = values.set_axis(owners.to_numpy(object))[self.ids.get_indexer(owners) >= 0].dropna()
        if option in _TIMES:
            values = self._whole_days(values, option, owner_in(values.index))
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
            # A word for not detected is 0 among measurements, and a category among other words.
            numbers, is_text = parse_numbers(self.by_patient(option, name, self._words("not_detected", name)))
            is_words = is_text.any()
            table[name] = (
                tidy_text(self.by_patient(option, name)).to_numpy(object, na_value=None) if is_words else numbers
            )
        return table

    def trajectories(self, columns: Sequence[str], markers: Sequence[str]) -> pd.Series:
        """Return the draws, with these columns under the names of these markers. Leave out patients with none."""
        options = self._options
        if options.origin:
            origin = self.by_patient("--origin", options.origin)
            self.keep(origin.dropna().index, f"with no {options.origin}")
        table, failed = self._draws_table(columns, markers)
        table = table[self.ids.get_indexer(self._owners) >= 0]
        table[options.time] = self._whole_days(
            table[options.time],
            "--time",
            lambda row: f"patient {table[options.patient].iloc[row]!r} in {table.index.name} {table.index[row]}",
        )
        if options.origin:
            table[options.origin] = origin.reindex(table[options.patient]).to_numpy()
        passed = ("patient", "time", "origin", "exposure", "detected", "values_are", "variant", "exclude_variants")
        arguments = {name: getattr(options, name) for name in (*passed, "time_format", "time_unit")}
        units = [None if unit == NONE else unit for unit in options.unit or [NONE]]
        series = to_trajectories(table, values=list(markers), unit=units, failed=failed, unmeasured="drop", **arguments)
        self.keep(series.index, "with no measured value")
        return series

    def on_the_clock(self, time: float | None) -> float | None:
        """Return an option that is in --time-unit as the trajectories count time."""
        unit = self._options.time_unit
        return time if time is None or not unit else time * DAYS_IN[unit]

    def preparation(self) -> str:
        """Say what was done to the draws, for the methods."""
        options = self._options

        def listed(name: str) -> str:
            return ", ".join(item for item in getattr(options, name) or () if item)

        sentences = {
            f"Time was counted from {options.origin}.": options.origin,
            f"Tests with {listed('failed')} had failed, and were left out.": options.failed,
            f"The laboratory's call in {listed('detected')} decided what was detected.": options.detected,
            f"Results marked {listed('not_detected')} counted as not detected.": options.not_detected,
            f"Cells marked {listed('missing')} counted as missing.": options.missing,
            f"Values were {listed('values_are') or 'counts'} out of {listed('exposure')}.": options.exposure,
            "Each patient's variants were pooled over those that their first draw reported.": options.variant,
            f"Variants {listed('exclude_variants')} were excluded.": options.exclude_variants,
            "Any results of a patient at one time, or on one date, were pooled.": True,
        }
        return " ".join(sentence for sentence, applies in sentences.items() if applies)

    def _draws_table(self, columns: Sequence[str], markers: Sequence[str]) -> tuple[pd.DataFrame, dict[str, list[Any]]]:
        """Return the columns of the draws that the options name, and the words that mark failed tests in them."""
        options, file = self._options, self._draws
        failed, skipped = dict[str, list[Any]](), np.zeros(len(self._owners), bool)
        table = pd.DataFrame({options.patient: self._owners})
        for name, word in (item.split("=", 1) for item in options.failed or ()):
            table[name] = file.column("--failed", name, self._words("missing", name), skipped=True)
            is_empty = without_missing(pd.Series([word], dtype=object), self._words("missing", name)).isna().all()
            failed.setdefault(name, []).append(None if is_empty else word)
            skipped |= is_one_of(table[name], failed[name])
        named = [("--time", options.time), ("--variant", options.variant)]
        named += [("--exposure", name) for name in options.exposure or ()]
        for option, name in named:
            if name is not None:
                cells = self._column(file, option, name, skipped=skipped)
                table[name] = file.without_unit(cells)[0] if option == "--exposure" else cells
        for name in filter(None, options.detected or ()):
            table[name] = self._column(file, "--detected", name, self._words("not_detected", name), skipped)
        for place, (column, marker) in enumerate(zip(columns, markers, strict=True)):
            if marker in (options.patient, options.origin, *(name for _, name in named)):
                raise ValueError(f"Column {marker!r} is named twice, once in --values.")
            cells = self._column(file, "--values", column, self._words("not_detected", column), skipped)
            table[marker] = self._as_declared(cells, place)
        return table, failed

    def _column(
        self, file: File, option: str, name: str, zeros: Sequence[str] = (), skipped: Bools | bool = False
    ) -> pd.Series:
        cells = file.column(option, name, self._words("missing", name), zeros, skipped)
        counts_days = option in _TIMES and self._unit_of(option) in (None, "hours", "days")
        file.question_thousands(cells, are_whole=counts_days or option == "--exposure")
        return cells

    def _as_declared(self, cells: pd.Series, place: int) -> pd.Series:
        """Return a marker's numbers. Excel holds 0.005 where it shows 0.5%, so the user must say which is meant."""
        numbers, shown_in = self._draws.without_unit(cells)
        kind, unit = (_for_marker(given, place) for given in (self._options.values_are, self._options.unit))
        if shown_in not in ("", "%") and unit not in (None, NONE) and shown_in.casefold() != str(unit).casefold():
            raise ValueError(f"Column {cells.name!r} is shown in {shown_in}, but --unit is {unit}.")
        if shown_in != "%" or kind == "percent" or (kind is None and unit in ("%", "percent")):
            return numbers
        if kind != "fractions" and unit != "fraction":
            has_depth = _for_marker(self._options.exposure, place)
            seen, held = ("--values-are percent", "fractions") if has_depth else ("--unit %", "--unit fraction")
            advice = f"it is a percentage. Pass {seen} to read 0.5% as 0.5, or {held} to read it as 0.005."
            self._draws.refuse(tidy_text(cells).str.endswith("%").to_numpy(bool, na_value=False), cells, advice)
        percent = parse_numbers(numbers)[0]
        return numbers.mask(~np.isnan(percent), percent / 100)

    def _whole_days(self, cells: pd.Series, option: str, owner: Owner) -> pd.Series:
        """Drop the time of day from dates, so that a draw on the date of surgery is at time zero."""
        if option == "--duration":
            return cells
        times = parse_times(cells, owner, self._options.time_format, self._unit_of(option))
        return pd.Series(times.values, cells.index, name=cells.name).dt.normalize() if times.is_calendar else cells

    def _unit_of(self, option: str) -> str | None:
        own = self._options.duration_unit if option == "--duration" else None
        unit: str | None = own or self._options.time_unit
        return unit

    def _words(self, option: str, column: str) -> list[str]:
        """Return the words of --missing or --not-detected that hold for a column."""
        items = map(_column_and_word, getattr(self._options, option) or ())
        return [word for name, word in items if name is None or name.casefold() == column.casefold()]

    def _check_words(self) -> None:
        for option in ("missing", "not_detected", "failed"):
            for name, word in map(_column_and_word, getattr(self._options, option) or ()):
                flag = f"--{option.replace('_', '-')}"
                if name is None and option == "failed":
                    raise ValueError(f"{flag} takes a column and its word, such as depth=0 or qc=fail; got {word!r}.")
                if name is not None and name not in self and option not in self._options.remembered:
                    raise ValueError(f"{flag} has {name}={word}, but the files have no column {name!r}.")


def _column_and_word(item: str) -> tuple[str | None, str]:
    """Split "age=999". A word on its own, even "<=0.01", holds for every column."""
    found = re.fullmatch(r"(.*?[^<>=])=(.*)", item)
    return (found[1], found[2]) if found else (None, item)


def _for_marker(given: Sequence[str | None] | None, place: int) -> str | None:
    """Return a marker's item of an option that has one for all markers, or one for each."""
    return given[min(place, len(given) - 1)] if given else None


def _in_natural_order(ids: pd.Index) -> pd.Index:
    """Sort ids so that "P2" comes before "P10"."""
    return pd.Index(sorted(ids, key=lambda name: (re.sub(r"\d+", lambda digits: digits[0].zfill(20), name), name)))
