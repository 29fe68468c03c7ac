"""The rows of a CSV file, numbered by the line on which each starts."""

import csv
import io
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

_SEPARATORS = ",;\t|"


def read_text_file(path: Path, saved: Namespace, id_column: str) -> tuple[dict[int, list[str]], str]:
    """Return the rows that are not blank, header first, and the mark between their cells."""
    lines = io.StringIO(_decoded(path, saved), newline="").readlines()[saved.skip_rows :]
    sep = "\t" if saved.sep in ("tab", r"\t") else saved.sep or _separator(lines, id_column)
    if len(sep) != 1 or sep in '"\r\n':
        raise ValueError(f"{saved.prefix}sep must be one character, or 'tab'; got {sep!r}.")
    rows = dict(_rows(lines, sep, path, saved))
    for _ in range(min(saved.skip_footer, len(rows))):
        rows.popitem()
    _check_shape(rows, sep, path, saved.prefix)
    return rows, sep


def _decoded(path: Path, saved: Namespace) -> str:
    try:
        return path.read_bytes().decode(saved.encoding).removeprefix("\ufeff")
    except (UnicodeError, LookupError):
        raise ValueError(
            f"{path} is not text in the encoding {saved.encoding}. Name its own with {saved.prefix}encoding: Excel's "
            "CSV is often cp1252, and its Unicode text is utf-16. An Excel workbook's name must end in .xlsx."
        ) from None


def _separator(lines: list[str], id_column: str) -> str:
    """Return the mark at which the header has the column of ids that the user named."""

    def fit(sep: str) -> tuple[bool, int]:
        try:
            header = next(filter(_has_content, csv.reader(lines, delimiter=sep, skipinitialspace=True)), [])
        except csv.Error:
            return False, 0
        return id_column.casefold() in (name.strip().casefold() for name in header), len(header)

    return max(_SEPARATORS, key=fit)


def _rows(lines: list[str], sep: str, path: Path, saved: Namespace) -> Iterator[tuple[int, list[str]]]:
    reader, line = csv.reader(lines, delimiter=sep, skipinitialspace=sep != " ", strict=True), saved.skip_rows + 1
    try:
        for row in reader:
            if _has_content(row):
                yield line, row
            line = saved.skip_rows + reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"{path} cannot be read from line {line} on: {error}. Look there for a stray quotation mark, and check "
            f"{saved.prefix}sep and {saved.prefix}encoding."
        ) from None


def _has_content(row: list[str]) -> bool:
    return bool("".join(row).strip())


def _check_shape(rows: dict[int, list[str]], sep: str, path: Path, prefix: str) -> None:
    """Refuse rows whose cells may be under the wrong headers, or that a pair of stray quotation marks has swallowed."""
    if len(rows) < 2:
        return
    (header_line, header), *body = rows.items()
    # Some programs end every row with a separator, but not the header, or the other way round.
    width = len(body[0][1])
    if width != len(header):
        are_alike = all(len(row) == width and not _has_content(row[len(header) :]) for _, row in body)
        width = width if are_alike and not _has_content(header[width:]) else len(header)
    for line, row in body:
        if len(row) != width:
            raise ValueError(
                f"In {path}, line {line} has {len(row)} cells, but the header in line {header_line} has {width}. Mend "
                f"that line, or check {prefix}sep. Count any rows above the header in {prefix}skip-rows, and any below "
                f"the data in {prefix}skip-footer."
            )
        if line + 1 not in rows and any(_holds_rows(cell, sep, width) for cell in row):
            raise ValueError(
                f"In {path}, a quotation mark in line {line} opens a cell that holds the rows after it. Remove that "
                "mark, and the one that closes it."
            )


def _holds_rows(cell: str, sep: str, width: int) -> bool:
    n_breaks = sum(bool(line.strip()) for line in f"<{cell}>".splitlines()) - 1
    return n_breaks > 0 and cell.count(sep) >= n_breaks * (width - 1)
