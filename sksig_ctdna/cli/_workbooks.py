"""The rows of an Excel sheet as its user sees them, numbered as in the sheet."""

import re
import warnings
from argparse import Namespace
from datetime import time
from functools import cache
from pathlib import Path
from typing import Any, Self

import openpyxl

from ..cohort import show_some

# The parts of a number format (ECMA-376, 18.8.31): those that only space or colour a number, and literal text.
_LAYOUT = r"""("[^"]*"|\\.)|[_*].|\[(?:[A-Za-z]+ ?\d*|\$-\w+)\]|;.*"""
_TEXT = r"""(?:"[^"]*"|\\.|\[\$[^\]]*\]|[^"\\\[#0?.,%])*?"""
_FORMAT = re.compile(rf"({_TEXT})(General|@|[#0?,. /]*[#0?](?:E[+-]0+)?\.?)({_TEXT}%?{_TEXT})", re.IGNORECASE)
#: How openpyxl reads a 0 in a cell with the format of a date.
_DAY_ZERO = time(0)


class Doubtful(str):
    """A cell that cannot be read as it is seen. That matters only if its column is used."""

    problem: str

    def __new__(cls, content: Any, problem: str) -> Self:
        cell = super().__new__(cls, content)
        cell.problem = problem
        return cell


class WithUnit(str):
    """A number that its format shows with text after it, such as 0.5% or 70 kg."""

    number: float
    unit: str

    def __new__(cls, number: float, unit: str) -> Self:
        cell = super().__new__(cls, f"{number:.15g}{unit}")
        cell.number, cell.unit = number, unit.strip()
        return cell


def read_workbook(path: Path, saved: Namespace) -> dict[int, list[Any]]:
    """Return the rows that are not blank, header first."""
    sheet = _sheet(path, saved, data_only=False)
    formulas = {cell.coordinate: cell.value for row in sheet.iter_rows() for cell in row if cell.data_type == "f"}
    if formulas:
        sheet = _sheet(path, saved, data_only=True)
    cells = {row[0].row: [_as_seen(cell) for cell in row] for row in sheet.iter_rows() if row}
    for cell in _not_calculated([sheet[coordinate] for coordinate in formulas]):
        problem = "that formula has no stored result. Open the workbook in a spreadsheet program, and save it again."
        formula = formulas[cell.coordinate]
        cells[cell.row][cell.column - 1] = Doubtful(formula if isinstance(formula, str) else "=...", problem)
    for merged in sheet.merged_cells.ranges:
        for number in range(merged.min_row + 1, merged.max_row + 1):
            cells[number][merged.min_col - 1] = cells[merged.min_row][merged.min_col - 1]
    numbers = [number for number, row in cells.items() if number > saved.skip_rows and _has_content(row)]
    numbers = numbers[: max(len(numbers) - saved.skip_footer, 0)]
    _question_withdrawn_rows(sheet, numbers, path)
    return {number: cells[number] for number in numbers}


def _sheet(path: Path, saved: Namespace, data_only: bool) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):  # of features that would be lost if the workbook were saved
            sheets = openpyxl.load_workbook(path, data_only=data_only).worksheets
    except Exception as error:  # a damaged file can fail anywhere in the zip and XML readers
        raise ValueError(f"{path} cannot be read: {str(error).rstrip('.')}. Save it again as .xlsx or CSV.") from None
    for sheet in sheets:
        if sheet.sheet_state == "visible" if saved.sheet is None else sheet.title.casefold() == saved.sheet.casefold():
            return sheet
    titles = show_some([sheet.title for sheet in sheets], 20)
    raise ValueError(f"{path} has no sheet {saved.sheet!r} ({saved.prefix}sheet). It has {titles}.")


def _not_calculated(formulas: list[Any]) -> list[Any]:
    """Return the formulas with no result. A program that does not calculate stores nothing, or 0 for all of them."""
    if all(cell.value == 0 or (cell.is_date and cell.value == _DAY_ZERO) for cell in formulas):
        return formulas
    return [cell for cell in formulas if cell.value is None and cell.data_type != "str"]  # "str" is an empty text


def _as_seen(cell: Any) -> Any:
    value = cell.value
    if isinstance(value, bool) or not isinstance(value, int | float):
        return value
    if (parts := _parts_of(cell.number_format)) is None:
        problem = f"its format, {cell.number_format}, shows something else than the number. Set the format to General."
        return Doubtful(value, problem)
    before, digits, after, is_percent = parts
    number = float(f"{100 * value:.15g}") if is_percent else value
    if number % 1 == 0:
        number = int(number)
    if before or (digits.startswith("00") and digits.isdigit() and not after):  # such as P007, or <0.01
        return f"{before}{str(number).zfill(len(digits) if digits.isdigit() else 0)}{after}"
    return WithUnit(number, after) if after else number


@cache
def _parts_of(number_format: str) -> tuple[str, str, str, bool] | None:
    """Return the text before a format's digits, those digits, the text after, and whether it multiplies by 100."""
    found = _FORMAT.fullmatch(re.sub(_LAYOUT, r"\1", number_format))
    if found is None:
        return None
    before, after = (re.sub(r'\\(.)|"|\[\$|(?:-\w+)?\]', r"\1", text) for text in (found[1], found[3]))
    is_percent = "%" in re.sub(r'"[^"]*"|\\.', "", found[3])
    return before.lstrip(), found[2].strip(), after.rstrip(), is_percent


def _has_content(row: list[Any]) -> bool:
    return any(cell is not None and str(cell).strip() for cell in row)


def _question_withdrawn_rows(sheet: Any, numbers: list[int], path: Path) -> None:
    """Hiding a row, or striking it through, may mean that it should not count, and may not."""
    struck = {cell.row for row in sheet.iter_rows() for cell in row if cell.value is not None and cell.font.strike}
    marked = {
        "hidden or filtered out": [number for number in numbers if sheet.row_dimensions[number].hidden],
        "struck through": [number for number in numbers if number in struck],
    }
    for how, rows in marked.items():
        if rows:
            warnings.warn(
                f"In {path}, row {show_some(rows)} is {how}, and was read all the same. If it should not count, "
                "mark it in a column for --failed, or remove it from a copy of the sheet.",
                stacklevel=2,
            )
