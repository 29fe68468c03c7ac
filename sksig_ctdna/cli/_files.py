"""A user's CSV or Excel file, and its columns as they were meant."""

import re
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NoReturn, Self

import numpy as np
import pandas as pd

from .._core.types import Bools
from ..cohort import as_text, if_unknown, is_one_of, read_ids, refuse, show_some, totals_rows, without_missing
from ._file_options import FILE_OPTIONS
from ._text_files import read_text_file

_WORKBOOKS, _OTHER_WORKBOOKS = (".xlsx", ".xlsm"), (".xls", ".xlsb", ".ods", ".numbers")
#: A spreadsheet's errors, which it also writes into CSV files. #N/A is not among them: it is a missing value.
_ERROR = r"#(?:DIV/0!|NAME\?|NULL!|NUM!|REF!|VALUE!|SPILL!|CALC!|##+)"
_NUMBER = r"[+-]?\d*{}\d+(?:[eE][+-]?\d+)?"
_GROUPED = r"[+-]?[1-9]\d{{0,2}}(?:{}\d{{3}})+(?:{}\d+)?"
_SPACES = "[ \xa0\u202f]"


@dataclass(frozen=True, eq=False)
class File:
    """The cells of a file as they were written, so that "007" stays "007", indexed by their line or row in it."""

    path: Path
    cells: pd.DataFrame
    #: The `FILE_OPTIONS` that hold for this file, and the `prefix` that their names have.
    saved: Namespace
    id_column: str

    @classmethod
    def read(cls, path: Path, options: Namespace, of_patients: bool = False) -> Self:
        """Read a file in the way that the options say it was saved."""
        own = {name: getattr(options, f"patients_{name}") if of_patients else None for name in FILE_OPTIONS}
        saved = Namespace(**{name: getattr(options, name) if value is None else value for name, value in own.items()})
        saved.prefix = "--patients-" if of_patients else "--"
        id_column = (options.patients_id if of_patients else None) or options.patient
        if saved.thousands is not None:
            saved.decimal = saved.decimal or ("," if saved.thousands == "." else ".")
            if saved.thousands == saved.decimal:
                raise ValueError(f"{saved.prefix}thousands and {saved.prefix}decimal must differ.")
        if not path.is_file():
            raise ValueError(f"There is no file {path}.")
        if path.suffix.lower() in _OTHER_WORKBOOKS:
            raise ValueError(f"{path} cannot be read in that format. Save it again as .xlsx or CSV.")
        rows: dict[int, list[Any]]
        if is_workbook := path.suffix.lower() in _WORKBOOKS:
            from ._workbooks import read_workbook  # openpyxl is slow to import

            rows, saved.sep = read_workbook(path, saved), None
        else:
            rows, saved.sep = read_text_file(path, saved, id_column)
        if len(rows) < 2:
            raise ValueError(
                f"{path} has no rows under a header. Check {saved.prefix}skip-rows and {saved.prefix}sheet."
            )
        table = pd.DataFrame(rows.values(), pd.Index(rows, name="row" if is_workbook else "line"), dtype=object)
        table = table if is_workbook else table.astype("string")
        file = cls(path, table.iloc[1:].set_axis(_as_names(table.iloc[0]), axis=1), saved, id_column)
        return replace(file, cells=file.cells[~totals_rows(*read_ids(file._cells_of(file._id_option, id_column)))])

    def __contains__(self, name: str) -> bool:
        return bool(self._named(name).shape[1])

    def ids(self) -> pd.Series:
        """Return the patient of each row, as text."""
        cells = self._cells_of(self._id_option, self.id_column)
        self._refuse_doubtful(cells)
        ids = tidy_text(cells)
        if len(rows := ids.index[ids.isna()]):
            raise ValueError(
                f"{self.path} has no patient id in {ids.index.name} {show_some(rows)}. Fill it in. If there are notes "
                f"or totals below the data, count their rows in {self.saved.prefix}skip-footer."
            )
        return ids

    def column(
        self, option: str, name: str, missing: Sequence[str], zeros: Sequence[str] = (), skipped: Any = False
    ) -> pd.Series:
        """Return a column with plain numbers, 0 for the words in `zeros`, and empty cells for missing values.

        Cells that cannot be read are refused, unless they are in a row that is `skipped`.
        """
        written = self._cells_of(option, name)
        is_zero, is_missing = is_one_of(written, list(zeros)), is_one_of(written, list(missing))
        cells = self._plain_numbers(written.mask(is_zero | is_missing))
        cells = without_missing(cells.mask(is_zero | is_one_of(cells, list(zeros)), "0"), list(missing))
        self._refuse_doubtful(cells.mask(np.broadcast_to(skipped, len(cells))))
        return cells

    def question_thousands(self, cells: pd.Series, are_whole: bool) -> None:
        """Refuse a column in which every point may mark thousands, as in 1.150, unless the decimal mark was stated.

        That is likely enough where numbers `are_whole` as a rule, like days and depths. For levels, it takes a file
        that may come from a country with decimal commas, and some levels with no point at all.
        """
        if self.saved.decimal is not None:
            return
        text = _text_of(cells.dropna())
        is_grouped = _matches(text, _GROUPED.format(r"\.", ","))
        is_small = _matches(text, r"[+-]?\d{1,3}")
        if not is_grouped.any() or (_matches(text, r"[+-]?[\d.]+") & ~is_grouped & ~is_small).any():
            return
        if are_whole or (self.saved.sep not in (",", None) and (is_small & ~_matches(text, "0")).any()):
            prefix = self.saved.prefix
            advice = (
                f'the point may mark thousands. If it does, pass {prefix}thousands "."; if not, {prefix}decimal ".".'
            )
            self.refuse(is_grouped, cells.dropna(), advice)

    def without_unit(self, cells: pd.Series) -> tuple[pd.Series, str]:
        """Return a column's bare numbers, and the unit after them: a percent sign, or text from Excel's format."""
        text = _text_of(cells)
        is_percent = _matches(text, f"[0-9.,eE+-]+{_SPACES}*%")
        if self.saved.sep and not is_percent.any():
            return cells, ""
        cells = cells.astype(object)
        units = cells.map(lambda cell: getattr(cell, "unit", "")).mask(is_percent, "%")
        if not (has_unit := (units != "").to_numpy()).any():
            return cells, ""
        typed = self._plain_numbers(
            cells.mask(is_percent, text.str.rstrip("% \xa0\u202f")).where(~_have(cells, "unit"))
        )
        bare = typed.mask(_have(cells, "unit"), cells.map(lambda cell: getattr(cell, "number", None)))
        unit = units[has_unit].iloc[0]
        is_amount = pd.to_numeric(bare, errors="coerce").fillna(0).to_numpy() != 0
        if (differs := is_amount & (units != unit).to_numpy()).any():
            self.refuse(differs, cells, f"other cells are shown in {unit}. Write the whole column in one way.")
        return bare, unit

    def refuse(self, faulty: Bools, cells: pd.Series, problem: str) -> NoReturn:
        """Raise an error that names the first faulty cell, and its place in the file."""
        refuse(faulty, cells, cells.name, lambda row: f"{cells.index.name} {cells.index[row]} of {self.path}", problem)

    @property
    def _id_option(self) -> str:
        return "--patient" if self.saved.prefix == "--" else "--patient or --patients-id"

    def _plain_numbers(self, cells: pd.Series) -> pd.Series:
        """Rewrite numbers with no thousands marks and a decimal point. pandas' own options would rewrite ids too."""
        thousands, decimal = self.saved.thousands, self.saved.decimal
        if thousands is not None:
            text, mark = _text_of(cells), _SPACES if thousands == "space" else re.escape(thousands)
            is_grouped = _matches(text, _GROUPED.format(mark, re.escape(decimal)))
            cells = cells.mask(is_grouped, text.str.replace(mark, "", regex=True))
        if decimal == ",":
            text = _text_of(cells)
            if (dotted := _matches(text, _NUMBER.format(r"\."))).any():
                prefix = self.saved.prefix
                advice = (
                    f'the decimal mark is ",", so the point is ambiguous. For thousands, pass {prefix}thousands ".".'
                )
                self.refuse(dotted, cells, advice)
            cells = cells.mask(_matches(text, _NUMBER.format(",")), text.str.replace(",", "."))
        return cells

    def _refuse_doubtful(self, cells: pd.Series) -> None:
        if (is_error := _matches(_text_of(cells), _ERROR)).any():
            self.refuse(
                is_error, cells, "that is a spreadsheet's error. Mend it. " + if_unknown(cells[is_error].iloc[0])
            )
        if self.saved.sep is None and (is_doubtful := _have(cells, "problem")).any():
            self.refuse(is_doubtful, cells, cells[is_doubtful].iloc[0].problem)

    def _named(self, name: str) -> pd.DataFrame:
        """Return the columns with this name or, if there are none, with this name in another case."""
        header, (name,) = self.cells.columns, _as_names(pd.Series([name]))
        return self.cells.loc[:, header == name if name in header else header.str.casefold() == name.casefold()]

    def _cells_of(self, option: str, name: str) -> pd.Series:
        found, prefix = self._named(name), self.saved.prefix
        if found.shape[1] > 1:
            raise ValueError(f"{self.path} has several columns called {name!r} ({option}). Rename all but one.")
        if not found.shape[1]:
            raise ValueError(
                f"{self.path} has no column {name!r} ({option}). It has {show_some(self.cells.columns, 20)}. "
                f"If that is not its header, use {prefix}skip-rows or {prefix}{'sep' if self.saved.sep else 'sheet'}."
            )
        return found.iloc[:, 0].rename(name)


def tidy_text(cells: pd.Series) -> pd.Series:
    """Return cells as text with no surrounding spaces, and with accents encoded in one way."""
    return as_text(cells).str.normalize("NFC")


def _as_names(header: pd.Series) -> list[str]:
    """Return names as they can be typed in an option, with one space for a line break."""
    return [" ".join(name.split()) for name in tidy_text(header).fillna("")]


def _text_of(cells: pd.Series) -> pd.Series:
    """Return the cells that were typed as text. Excel's own numbers have no marks."""
    if cells.dtype == object:
        cells = cells.where([type(cell) is str for cell in cells], "").astype("string")
    return cells.str.strip()


def _matches(text: pd.Series, pattern: str) -> Bools:
    return np.asarray(text.str.fullmatch(pattern).to_numpy(bool, na_value=False))


def _have(cells: pd.Series, attribute: str) -> Bools:
    return np.array([isinstance(cell, str) and hasattr(cell, attribute) for cell in cells], bool)
