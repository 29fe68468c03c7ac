"""Reading the columns of a user's table: text and numbers, however they were saved."""

import re
from collections.abc import Callable, Hashable
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from .._core.compilation import kernel
from .._core.messages import Message, argument
from .._core.types import Bools, Floats
from ._draws import read_only

#: Says whose a row is, given its position: "patient 'A7'".
Owner = Callable[[int], str]

#: As R, Python, Excel, SQL and SAS write a missing value. "None" can be a treatment, and any of them an id.
MISSING = ("na", "n/a", "n.a.", "nan", "nat", "<na>", "#n/a", "null", ".")

HOW_NUMBERS_ARE_WRITTEN = Message(
    "Tell read_csv how numbers are written, as with decimal=',' or thousands=','.",
    'Say how numbers are written, as with --decimal "," or --thousands ",".',
)

# pandas.read_sas reads a zero in a transport file as 16**-65, which other programs then save as 5.4e-79 or so.
_SAS_ZERO_FROM, _SAS_ZERO_TO = 5.39e-79, 5.41e-79


def owner_in(ids: Any) -> Owner:
    """Name rows by these patient ids, or by position if there are none."""
    return lambda row: f"patient {show(row if ids is None else ids[row])}"


def show(value: Any) -> str:
    """Quote a cell or an id for an error message."""
    return repr(value.item() if isinstance(value, np.generic) else value)


def show_some(values: Any, most: int = 5) -> str:
    """Quote the first few of a list, and count the rest."""
    rest = f" and {len(values) - most:,} more" if len(values) > most else ""
    return ", ".join(map(show, values[:most])) + rest


def refuse(faulty: Bools, cells: Any, column: Any, owner: Owner, problem: str) -> NoReturn:
    """Raise an error that names the column, the patient and the value of the first faulty row."""
    row, others = int(np.argmax(faulty)), int(np.sum(faulty)) - 1
    value = cells.iloc[row] if isinstance(cells, pd.Series) else cells[row]
    more = f" (and {others:,} more like it)" if others else ""
    raise ValueError(f"Column {show(column)} has {show(value)} for {owner(row)}{more}: " + problem)


def if_unknown(cell: Any) -> Message:
    """Return the advice on a word or a code that may stand for a missing value, the same for every kind of column."""
    declared = argument("missing", [cell.item() if isinstance(cell, np.generic) else cell])
    return "If it means unknown, pass " + declared + Message(" when the table is read.", ".")


def as_list(labels: Any) -> list[Any]:
    """Return one label, or several, as a list."""
    return list(labels) if pd.api.types.is_list_like(labels) else [labels]


def find_column(table: pd.DataFrame, parameter: str, label: Any) -> pd.Series:
    """Return the column, or the level of the index, that a parameter names."""
    if not isinstance(label, Hashable):
        raise TypeError(f"{parameter} must be the label of a column, got a {type(label).__name__}.")
    if label not in table.columns and label is not None and label in table.index.names:
        return pd.Series(table.index.get_level_values(label))
    found = [name for name in table.columns if name == label]
    found = found or [name for name in table.columns if isinstance(name, str) and name.strip() == label]
    if not found and isinstance(label, str):
        found = [
            name for name in table.columns if isinstance(name, str) and name.strip().casefold() == label.casefold()
        ]
    if len(found) != 1:
        problem = "names several columns" if found else "is not a column"
        raise ValueError(
            f"{parameter}={label!r} {problem} of the table, which has {show_some(table.columns, 20)}.{sep_hint(table)}"
        )
    return table[found[0]].rename(label)


def sep_hint(table: pd.DataFrame) -> str:
    """Return a sentence of advice if the table looks like a file that was split at the wrong character."""
    marks = [mark for mark in ";\t|," if table.shape[1] == 1 and mark in str(table.columns[0])]
    return f" The file seems to have been read as one column: pass sep={marks[0]!r} to read_csv." if marks else ""


def decoded(column: pd.Series) -> pd.Series:
    """Return the column with any bytes, as SAS and HDF5 files give, turned into text."""
    if column.dtype.kind not in "OS" or pd.api.types.infer_dtype(column) not in ("bytes", "mixed", "mixed-integer"):
        return column
    try:
        return column.astype(object).map(lambda cell: cell.decode() if isinstance(cell, bytes) else cell)
    except UnicodeDecodeError as error:
        raise ValueError(
            f"Column {show(column.name)} has the bytes {error.object!r}, which are not UTF-8. "
            "Read the file with its encoding, as in read_sas(..., encoding='latin-1')."
        ) from None


def as_text(column: pd.Series) -> pd.Series:
    """Return the cells as text without surrounding spaces. A blank cell is missing."""
    text = decoded(column).astype("string").str.strip()
    return text.mask((text == "").fillna(False))


def as_words(column: pd.Series) -> pd.Series:
    """Return the cells as `as_text` does, with the usual words for a missing value emptied too."""
    text = as_text(column)
    return text.mask(text.str.lower().isin(MISSING))


def parse_numbers(column: pd.Series) -> tuple[Floats, Bools]:
    """Return the cells as floats, and which of them hold something that is not a number."""
    numbers, unreadable = _parse(column)
    return tidy(numbers)[0], np.zeros(len(column), bool) if unreadable is None else unreadable


def read_numbers(column: pd.Series, owner: Owner, advice_on_word: Callable[[str], str] = if_unknown) -> Floats:
    """Return finite floats, with NaN for an empty cell or a usual word for a missing value."""
    numbers, unreadable = _parse(column)
    if unreadable is not None and unreadable.any():
        cell = str(as_text(column[unreadable].head(1)).iloc[0])
        advice = _advice_on_number(cell) or advice_on_word(cell)
        refuse(unreadable, column, column.name, owner, "that is not a number. " + advice)
    if column.dtype.kind in "iub":
        return numbers
    numbers, _, has_infinity = tidy(numbers)
    if has_infinity:
        refuse(np.isinf(numbers), column, column.name, owner, "values must be finite.")
    return numbers


def tidy(numbers: Floats) -> tuple[Floats, bool, bool]:
    """Return the numbers with SAS's zeros mended, whether any is NaN, and whether any is infinite."""
    if not _count_unusual(read_only(numbers, np.float64).reshape(-1)):
        return numbers, False, False
    if (zeros := (numbers > _SAS_ZERO_FROM) & (numbers < _SAS_ZERO_TO)).any():
        numbers = np.where(zeros, 0.0, numbers)
    return numbers, bool(np.isnan(numbers).any()), bool(np.isinf(numbers).any())


@kernel
def _count_unusual(numbers: Floats) -> int:
    count = 0
    for place in range(len(numbers)):
        number = numbers[place]
        count += (not abs(number) < np.inf) | ((number > _SAS_ZERO_FROM) & (number < _SAS_ZERO_TO))
    return count


def _parse(column: pd.Series) -> tuple[Floats, Bools | None]:
    if column.dtype.kind in "fiub":
        is_plain = isinstance(column.dtype, np.dtype)
        return column.to_numpy(np.float64) if is_plain else column.to_numpy(np.float64, na_value=np.nan), None
    codes, distinct = pd.factorize(column)
    cells = pd.Series(np.asarray(distinct), name=column.name).infer_objects()
    if cells.dtype.kind in "fiub":
        return np.append(cells.to_numpy(np.float64), np.nan)[codes], None
    text = as_words(cells)
    readable = pd.to_numeric(text, errors="coerce").notna().to_numpy()
    numbers = np.full(len(cells) + 1, np.nan)
    numbers[:-1][readable] = text[readable].to_numpy(object).astype(np.float64)  # to_numeric may lose the last digit
    return numbers[codes], np.append(text.notna().to_numpy() & ~readable, False)[codes]


def _advice_on_number(cell: str) -> str | None:
    """Return advice on a cell that starts like a number, and None for a word."""
    if re.fullmatch(r"[+-]?[\d.,' \xa0\u202f]*\d(?:[eE][+-]?\d+)?", cell, re.ASCII):
        return HOW_NUMBERS_ARE_WRITTEN
    if re.match(r"[-+>≥]? ?\d", cell):
        return "Leave only the number in the cell, in one unit for the whole column."
    return None
