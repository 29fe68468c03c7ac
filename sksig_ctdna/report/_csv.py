"""Tables as CSV files that are safe to open in a spreadsheet."""

from pathlib import Path

import pandas as pd

# Where a formula could start: at the head of a cell, or after a mark at which another locale's spreadsheet splits it.
_FORMULA = r"""(^|[;\t\r\n])(?=[\s"]*[=+\-@])"""


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Write a table, with its index if that is named. Text that could be read as a formula gets an apostrophe.

    The file starts with a byte-order mark, without which Excel on Windows garbles accents.
    """
    table = table.reset_index(drop=not any(table.index.names), allow_duplicates=True)
    columns = [column if column.dtype.kind in "biufmM" else _as_text(column) for _, column in table.items()]
    header = _as_text(table.columns.to_series()).tolist()
    pd.concat(columns, axis=1).to_csv(path, index=False, header=header, encoding="utf-8-sig")


def _as_text(cells: pd.Series) -> pd.Series:
    return cells.astype("string[python]").str.replace(_FORMULA, r"\1'", regex=True)
