"""A user's CSV or Excel file, as a table of text."""

import csv
from argparse import Namespace
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from unicodedata import normalize

import pandas as pd

from ..cohort import as_text, refuse, show_some
from ._file_options import FILE_OPTIONS

_EXCEL = (".xlsx", ".xlsm", ".xls", ".ods")
#: As R, Python, Excel, SQL and SAS write a missing value. "None" can be a treatment, and any of them an id.
_MISSING = ("NA", "N/A", "n/a", "NaN", "nan", "<NA>", "#N/A", "NULL", "null", ".")
_DECIMAL_NUMBER = r"\s*[+-]?\d*{}\d+(?:[eE][+-]?\d+)?\s*"


@dataclass(frozen=True, eq=False)
class File:
    """The cells of a file, as they were written, so that "007" stays "007"."""

    path: Path
    cells: pd.DataFrame
    decimal: str
    #: What this file's options start with.
    prefix: str

    @classmethod
    def read(cls, path: Path, options: Namespace, of_patients: bool = False) -> Self:
        """Read a file in the way that the options say it was saved."""
        own = {name: vars(options).get(f"patients_{name}") if of_patients else None for name in FILE_OPTIONS}
        saved = Namespace(**{name: vars(options).get(name) if value is None else value for name, value in own.items()})
        prefix = "--patients-" if of_patients else "--"
        if not path.is_file():
            raise ValueError(f"There is no file {path}.")
        rows = (_read_excel if path.suffix.lower() in _EXCEL else _read_csv)(path, saved, prefix)
        rows = rows.mask(rows == "").dropna(how="all")
        if len(rows) < 2:
            raise ValueError(f"{path} has no rows under a header. Check {prefix}skip-rows and {prefix}sheet.")
        return cls(path, rows.iloc[1:].set_axis(tidy_text(rows.iloc[0]).fillna(""), axis=1), saved.decimal, prefix)

    def __contains__(self, name: str) -> bool:
        return bool(self._named(name).shape[1])

    def ids(self, option: str, name: str) -> pd.Series:
        """Return a column as text."""
        return tidy_text(self._cells_of(option, name))

    def column(self, option: str, name: str) -> pd.Series:
        """Return a column, with its missing values empty and a point for its decimal mark."""
        cells = self._cells_of(option, name)
        if self.decimal == ",":
            # pandas' own `decimal` would also rewrite ids, and take 1.234 for a little over one.
            text = cells.where(cells.map(type).eq(str), "").astype("string")  # Excel's own numbers have no mark
            if (dotted := text.str.fullmatch(_DECIMAL_NUMBER.format(r"\.")).to_numpy(bool)).any():
                advice = f"{self.prefix}decimal is ',', so the point is ambiguous. Remove thousands marks."
                refuse(dotted, cells, name, lambda row: f"row {cells.index[row] + 1} of {self.path}", advice)
            cells = cells.mask(text.str.fullmatch(_DECIMAL_NUMBER.format(",")), text.str.replace(",", "."))
        return cells.mask(cells.isin(_MISSING))

    def _named(self, name: str) -> pd.DataFrame:
        """Return the columns with this name or, if there are none, with this name in another case."""
        header, name = self.cells.columns, normalize("NFC", name.strip())
        return self.cells.loc[:, header == name if name in header else header.str.casefold() == name.casefold()]

    def _cells_of(self, option: str, name: str) -> pd.Series:
        found = self._named(name)
        if found.shape[1] > 1:
            raise ValueError(f"{self.path} has several columns called {name!r} ({option}). Rename all but one.")
        if not found.shape[1]:
            layout = "sheet" if self.path.suffix.lower() in _EXCEL else "sep"
            raise ValueError(
                f"{self.path} has no column {name!r} ({option}). It has {show_some(self.cells.columns, 20)}. "
                f"If that is not its header, use {self.prefix}skip-rows or {self.prefix}{layout}."
            )
        return found.iloc[:, 0].rename(name)


def tidy_text(cells: pd.Series) -> pd.Series:
    """Return cells as text with no surrounding spaces, and with accents encoded in one way."""
    return as_text(cells).str.normalize("NFC")


def _read_csv(path: Path, saved: Namespace, prefix: str) -> pd.DataFrame:
    sep = "\t" if saved.sep in ("tab", r"\t") else saved.sep
    try:
        return pd.read_csv(
            path,
            sep=sep,
            engine="python",
            encoding=saved.encoding,
            skiprows=saved.skip_rows,
            header=None,
            dtype=object,
            keep_default_na=False,
        )
    except (UnicodeError, LookupError):
        raise ValueError(
            f"{path} is not text in the encoding {saved.encoding}. Name its own with {prefix}encoding: Excel's CSV is "
            "often cp1252, and its Unicode text is utf-16. An Excel workbook's name must end in .xlsx."
        ) from None
    except (ValueError, csv.Error) as error:
        raise ValueError(
            f"{path} cannot be read as a table: {str(error).rstrip('.')}. If there are rows above the header, count "
            f"them in {prefix}skip-rows. Otherwise check {prefix}sep and {prefix}encoding."
        ) from None


def _read_excel(path: Path, saved: Namespace, prefix: str) -> pd.DataFrame:
    sheet = 0 if saved.sheet is None else saved.sheet
    try:
        return pd.read_excel(path, sheet, skiprows=saved.skip_rows, header=None, dtype=object, keep_default_na=False)
    except Exception as error:  # each engine has errors of its own for a damaged file
        raise ValueError(
            f"{path} cannot be read: {str(error).rstrip('.')}. Check {prefix}sheet, or save it again as .xlsx or CSV."
        ) from None
