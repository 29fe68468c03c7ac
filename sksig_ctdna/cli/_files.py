"""A user's CSV or Excel file, as a table of text."""

import csv
from argparse import Namespace
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd

from ..cohort import as_text, refuse, show_some
from ._parser import FILE_OPTIONS

_EXCEL = (".xlsx", ".xlsm", ".xls", ".ods")
#: As R, Python, Excel, SQL and SAS write a missing value. "None" can be a treatment, and any of them an id.
_MISSING = ("NA", "N/A", "n/a", "NaN", "nan", "<NA>", "#N/A", "NULL", "null", ".")
_WITH_MARK = r"^\s*([+-]?\d*){}(\d+(?:[eE][+-]?\d+)?)\s*$"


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
        own = {name: getattr(options, f"patients_{name}") if of_patients else None for name in FILE_OPTIONS}
        saved = Namespace(**{name: getattr(options, name) if value is None else value for name, value in own.items()})
        prefix = "--patients-" if of_patients else "--"
        if not path.is_file():
            raise ValueError(f"There is no file {path}.")
        rows = (_read_excel if path.suffix.lower() in _EXCEL else _read_csv)(path, saved, prefix)
        rows = rows.mask(rows == "").dropna(how="all")
        if len(rows) < 2:
            raise ValueError(f"{path} has no rows under a header. Check {prefix}skip-rows and {prefix}sheet.")
        return cls(path, rows.iloc[1:].set_axis(as_text(rows.iloc[0]).fillna(""), axis=1), saved.decimal, prefix)

    def __contains__(self, name: str) -> bool:
        return name.strip() in self.cells.columns

    def ids(self, option: str, name: str) -> pd.Series:
        """Return a column as text."""
        return as_text(self._cells_of(option, name))

    def column(self, option: str, name: str) -> pd.Series:
        """Return a column, with its missing values empty and a point for its decimal mark."""
        cells = self._cells_of(option, name)
        if self.decimal == ",":
            # Beside decimal commas, 1.234 is more likely a thousand times that. Excel's own numbers are not text.
            if (dotted := cells.replace(_WITH_MARK.format(r"\."), "", regex=True).eq("").to_numpy()).any():
                advice = f"{self.prefix}decimal is ',', so the point is ambiguous. Remove thousands marks."
                refuse(dotted, cells, name, lambda row: f"row {cells.index[row] + 1} of {self.path}", advice)
            cells = cells.replace(_WITH_MARK.format(","), r"\1.\2", regex=True)
        return cells.mask(cells.isin(_MISSING))

    def _cells_of(self, option: str, name: str) -> pd.Series:
        found = self.cells.loc[:, self.cells.columns == name.strip()]
        if found.shape[1] > 1:
            raise ValueError(f"{self.path} has several columns called {name!r} ({option}). Rename all but one.")
        if not found.shape[1]:
            layout = "sheet" if self.path.suffix.lower() in _EXCEL else "sep"
            raise ValueError(
                f"{self.path} has no column {name!r} ({option}). It has {show_some(self.cells.columns, 20)}. "
                f"If that is not its header, use {self.prefix}skip-rows or {self.prefix}{layout}."
            )
        return found.iloc[:, 0].rename(name)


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
