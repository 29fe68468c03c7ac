"""Reading the columns of a user's table: ids, numbers and times, however they were saved."""

from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from .._core.types import Bools, Floats, Ints

#: Says whose a row is, given its position: "patient 'A7'".
Owner = Callable[[int], str]

#: Times that differ by less than this share of their size are one time. It is the tolerance of R's survival package.
ROUNDING = float(np.sqrt(np.finfo(np.float64).eps))
#: A year is the Julian one, and a month a twelfth of it, as is usual in trials.
DAYS_IN = {"hours": 1 / 24, "days": 1.0, "weeks": 7.0, "months": 365.25 / 12, "years": 365.25}

_DAY = pd.Timedelta(days=1)
_LOCAL_MIDNIGHT = r"^\d{4}-\d\d-\d\d[ T]00:00:00[+-]"
_MONTH_NAME = r"^(?:\d{1,2}[ -]?[A-Za-z]{3,9}|[A-Za-z]{3,9} \d{1,2}),?[ -]?\d{4}\b"
_DAY_MONTH_YEAR = r"^(\d{1,2})[/.-](\d{1,2})[/.-](\d{4})"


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
    raise ValueError(f"Column {show(column)} has {show(value)} for {owner(row)}{more}: {problem}")


def as_text(column: pd.Series) -> pd.Series:
    """Return the cells as text without surrounding spaces. A blank cell is missing."""
    text = column.astype("string").str.strip()
    return text.mask((text == "").fillna(False))


def read_ids(column: pd.Series) -> tuple[Ints, pd.Index]:
    """Return each row's position among the sorted ids, -1 where it has none, and those ids."""
    codes, distinct = pd.factorize(column)
    ids = pd.Index(np.asarray(distinct)).infer_objects()
    if ids.dtype.kind == "f" and (ids % 1 == 0).all():  # an empty row turns whole numbers into floats
        ids = ids.astype(np.int64)
    elif ids.dtype.kind == "O":
        ids = pd.Index(as_text(pd.Series(ids)).to_numpy(object, na_value=None))
    places, ids = pd.factorize(ids, sort=True)
    return np.append(places, -1)[codes], ids.rename(column.name)


def parse_numbers(column: pd.Series) -> tuple[Floats, Bools]:
    """Return the cells as floats, and which of them hold something that is not a number."""
    if column.dtype.kind in "fiub":
        return column.to_numpy(np.float64, na_value=np.nan), np.zeros(len(column), bool)
    codes, distinct = pd.factorize(column)
    cells = pd.Series(np.asarray(distinct)).infer_objects()
    if cells.dtype.kind in "fiub":
        return np.append(cells.to_numpy(np.float64), np.nan)[codes], np.zeros(len(column), bool)
    text = as_text(cells)
    readable = pd.to_numeric(text, errors="coerce").notna().to_numpy()
    numbers = np.full(len(cells) + 1, np.nan)
    numbers[:-1][readable] = text[readable].to_numpy(object).astype(np.float64)  # to_numeric may lose the last digit
    return numbers[codes], np.append(text.notna().to_numpy() & ~readable, False)[codes]


def read_numbers(column: pd.Series, owner: Owner) -> Floats:
    """Return finite floats, with NaN for an empty cell."""
    numbers, unreadable = parse_numbers(column)
    if unreadable.any():
        advice = (
            "that is not a number. Write a result below the detection limit as 0, leave a failed test empty, "
            "and tell read_csv what a comma means with decimal=',' or thousands=','."
        )
        refuse(unreadable, column, column.name, owner, advice)
    if (infinite := np.isinf(numbers)).any():
        refuse(infinite, column, column.name, owner, "values must be finite.")
    return numbers


def read_times(column: pd.Series, owner: Owner) -> tuple[Floats, bool]:
    """Return the times as floats, and whether they are dates. Dates and timedeltas are counted in days."""
    if column.dtype.kind in "fiub":
        return _numbers_or_compact_dates(read_numbers(column, owner))
    codes, distinct = pd.factorize(column)
    cells = pd.Series(distinct.tolist(), name=column.name) if column.dtype.kind == "O" else pd.Series(distinct)

    def first_owner(cell: int) -> str:
        return owner(int(np.argmax(codes == cell)))

    if infer_dtype(cells) == "period":
        cells = cells.dt.to_timestamp()
    if cells.dtype.kind not in "mM":
        numbers, unreadable = parse_numbers(cells)
        if not unreadable.any() or np.isfinite(numbers).sum() >= unreadable.sum():
            return _numbers_or_compact_dates(read_numbers(column, owner))
        cells = _parse_time_text(as_text(cells), first_owner)
    return np.append(_in_days(cells), np.nan)[codes], cells.dtype.kind == "M"


def _numbers_or_compact_dates(numbers: Floats) -> tuple[Floats, bool]:
    """Take numbers for dates if every one reads as a date like 20240331."""
    if len(numbers) and 19000101 <= np.fmin.reduce(numbers) <= np.fmax.reduce(numbers) <= 21001231:
        codes, distinct = pd.factorize(numbers)
        dates = pd.to_datetime(pd.Series(distinct).map("{:.10g}".format), format="%Y%m%d", errors="coerce")
        if dates.notna().all():
            return np.append(_in_days(dates), np.nan)[codes], True
    return numbers, False


def _in_days(times: pd.Series) -> Floats:
    if times.dtype.kind == "m":
        return np.asarray(pd.TimedeltaIndex(times.tolist()) / _DAY, np.float64)
    stamps = pd.DatetimeIndex(times)
    if stamps.tz is not None:
        # Local midnights are plain dates, and a day stays a day when the clocks change.
        stamps = stamps.tz_localize(None) if stamps.dropna().is_normalized else stamps.tz_convert(None)
    return np.asarray((stamps - pd.Timestamp(0)) / _DAY, np.float64)


def _parse_time_text(text: pd.Series, owner: Owner) -> pd.Series:
    if text.str.contains(r"\d\s*days?\b").any():
        parsed = pd.to_timedelta(text.to_numpy(object, na_value=None), errors="coerce").to_series()
    elif text.str.match(_DAY_MONTH_YEAR).any():
        parsed = _parse_day_and_month(text, owner)
    elif (spelled_out := text.str.match(_MONTH_NAME).fillna(False)).any():
        parsed = pd.to_datetime(text.where(spelled_out), format="mixed", utc=True, errors="coerce")
    else:
        parsed = _parse_iso(text.str[:10] if text.str.contains(_LOCAL_MIDNIGHT).all() else text)
    if (unreadable := parsed.isna().to_numpy() & text.notna().to_numpy()).any():
        advice = (
            "that is not a number or a date such as 2024-03-31, and the order of day and month is never guessed. "
            "Convert the column with pandas.to_datetime(format=...)."
        )
        refuse(unreadable, text, text.name, owner, advice)
    return parsed


def _parse_day_and_month(text: pd.Series, owner: Owner) -> pd.Series:
    """Read dates such as 31/03/2024, if the column as a whole can be read in one order only."""
    day_first, month_first = (
        _parse_iso(text.str.replace(_DAY_MONTH_YEAR, order, regex=True)) for order in (r"\3-\2-\1", r"\3-\1-\2")
    )
    differ = (day_first.notna() & (day_first != month_first)).to_numpy()
    if day_first.count() == month_first.count() and differ.any():
        advice = "day and month are ambiguous. Convert the column with pandas.to_datetime(format=...)."
        refuse(differ, text, text.name, owner, advice)
    return day_first if day_first.count() >= month_first.count() else month_first


def _parse_iso(text: pd.Series) -> pd.Series:
    return pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce")
