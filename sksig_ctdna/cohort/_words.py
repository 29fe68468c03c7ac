"""Words and codes in cells: which mean missing, which mean not detected, and a laboratory's calls."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from .._core.messages import argument
from .._core.types import Bools, Floats
from ._columns import Owner, as_list, as_text, as_words, if_unknown, parse_numbers, read_numbers, refuse, show_some

# "ND" may also mean "not done", and "<LOQ" that a little was found, so the user has to say what those mean.
_NOT_DETECTED = (
    r"(?:<=?|≤) ?(?:[.,]?\d.*|l?lod)|no(?:t|ne|n)[ _-]?detect(?:ed|able)|undetect(?:ed|able)|neg(?:ative|\.)?"
)
_ASSAY = r"(?:(?:ctdna|mrd)[ _-]?)?"
_NEGATIVE = rf"{_ASSAY}(?:{_NOT_DETECTED}|absent|-ve)|(?:ctdna|mrd) ?[-−]|no?|f(?:alse)?"
_POSITIVE = rf"{_ASSAY}(?:pos(?:itive|\.)?|detect(?:ed|able)|present|\+(?:ve)?)|y(?:es)?|t(?:rue)?|p"


def cell_keys(cells: list[Any], name: Any = None) -> list[Any]:
    """Make 1, 1.0, "1" and True one key, and "Alive " and b"alive" another. An empty cell is None."""
    text = as_text(pd.Series(cells, dtype=object, name=name)).str.casefold().replace({"true": "1", "false": "0"})
    numbers = parse_numbers(text)[0].tolist()
    return [
        word if np.isnan(number) else number
        for word, number in zip(text.to_numpy(object, na_value=None), numbers, strict=True)
    ]


def is_one_of(column: pd.Series, words: list[Any]) -> Bools:
    """Whether each cell holds one of these words or codes, whatever its case."""
    if not words:
        return np.zeros(len(column), bool)
    wanted = set(cell_keys(words))
    codes, distinct = pd.factorize(column)
    found: Bools = np.array([key in wanted for key in cell_keys([*distinct, None], column.name)])[codes]
    return found


def words_for(declared: Any, label: Any) -> list[Any]:
    """Return the words that a user declared for a column: in a list for every column, or in a dict by column."""
    words = declared.get(label) if isinstance(declared, Mapping) else declared
    return [] if words is None else as_list(words)


def check_declared(name: str, declared: Any, labels: Any) -> None:
    """Refuse a dict of words that names other columns than these."""
    if isinstance(declared, Mapping) and (unknown := [label for label in declared if label not in labels]):
        raise ValueError(argument(name) + f" names {show_some(unknown)}, which is none of {show_some(labels, 20)}.")


def without_missing(column: pd.Series, missing: Any = None) -> pd.Series:
    """Empty the cells that hold a usual word for a missing value, such as "N/A", or one that the user declared."""
    unknown = is_one_of(column, words_for(missing, column.name))
    if column.dtype.kind in "OSU":
        unknown |= (as_words(column).isna() & column.notna()).to_numpy()
    return column.mask(unknown) if unknown.any() else column


def read_levels(column: pd.Series, owner: Owner, not_detected: Any, missing: Any) -> Floats:
    """Return a marker's values, with 0 for not detected and NaN for missing. A column of calls gives 1 and 0."""
    column = _as_declared(column, not_detected, missing)
    if column.dtype.kind in "fiub":
        return read_numbers(column, owner)
    numbers, is_word = parse_numbers(column)
    if not (is_word | np.isinf(numbers)).any():
        return numbers
    calls, is_other = _parse_calls(column)
    if not is_other.any():
        return calls
    if (is_called := _has_form(column, _POSITIVE)).any():
        if np.isnan(numbers[is_other]).all():
            return read_calls(column, owner, None, None)  # which names the word that is no call
        advice = "that is a call among levels. Give the calls a column of their own, and name it in "
        refuse(is_called, column, column.name, owner, advice + argument("detected") + ".")
    return read_numbers(_with_zeros(column, _has_form(column, _NOT_DETECTED)), owner, _if_not_detected)


def read_calls(column: pd.Series, owner: Owner, not_detected: Any, missing: Any) -> Floats:
    """Return 1 for a positive call, 0 for a negative one and NaN for none."""
    column = _as_declared(column, not_detected, missing)
    calls, is_other = _parse_calls(column)
    if is_other.any():
        word = str(as_text(column[is_other]).iloc[0])
        problem = "a call is positive or negative, detected or not detected, yes or no, true or false, or 1 or 0. "
        refuse(is_other, column, column.name, owner, problem + _if_not_detected(word))
    return calls


def _as_declared(column: pd.Series, not_detected: Any, missing: Any) -> pd.Series:
    """The user's words for not detected come first, so that they may be words that usually mean missing."""
    column = _with_zeros(column, is_one_of(column, words_for(not_detected, column.name)))
    unknown = is_one_of(column, words_for(missing, column.name))
    return column.mask(unknown) if unknown.any() else column


def _with_zeros(column: pd.Series, is_zero: Bools) -> pd.Series:
    return column.astype(object).mask(is_zero, 0) if is_zero.any() else column


def _parse_calls(column: pd.Series) -> tuple[Floats, Bools]:
    """Return the calls as 1, 0 and NaN, and which cells hold something else."""
    numbers, is_word = parse_numbers(column)
    is_positive, is_negative = (numbers == 1) | _has_form(column, _POSITIVE), numbers == 0
    # A dash is a call only beside plus signs. Elsewhere it usually stands for an empty cell.
    is_negative |= _has_form(column, f"{_NEGATIVE}|[-−]" if _has_form(column, r"\+").any() else _NEGATIVE)
    calls = np.select([is_positive, is_negative], [1.0, 0.0], np.nan)
    return calls, np.isnan(calls) & (is_word | ~np.isnan(numbers))


def _has_form(column: pd.Series, pattern: str) -> Bools:
    codes, distinct = pd.factorize(column)
    text = as_text(pd.Series(np.asarray(distinct), name=column.name)).str.casefold()
    found: Bools = np.append(text.str.fullmatch(f"(?:{pattern})").to_numpy(bool, na_value=False), False)[codes]
    return found


def _if_not_detected(word: str) -> str:
    return "If it means not detected, pass " + argument("not_detected", [word]) + ". " + if_unknown(word)
