"""Reading a column of times: numbers, spans of time or dates, with one format for the whole column."""

import warnings
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NoReturn

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from .._core.messages import argument
from .._core.parameters import check_choice, check_number
from .._core.types import Array, Bools, Floats
from ._columns import HOW_NUMBERS_ARE_WRITTEN, Owner, as_words, if_unknown, parse_numbers, read_numbers, refuse, show
from ._frames import as_pandas

#: Times that differ by less than this share of their size are one time. It is the tolerance of R's survival package.
ROUNDING = float(np.sqrt(np.finfo(np.float64).eps))
#: A year is the Julian one, and a month a twelfth of it, as is usual in trials.
DAYS_IN = {"hours": 1 / 24, "days": 1.0, "weeks": 7.0, "months": 365.25 / 12, "years": 365.25}
#: A date outside these years is a slip, or a placeholder such as 9999-12-31.
FIRST_YEAR, LAST_YEAR = 1800, 2199

#: Spreadsheets hold a date as a count of days. These are the years 1990 to 2099, and too many days for any follow-up.
_SERIAL_DATES = 32_874, 73_050
#: R and SAS count from 1970 and 1960. Their dates since 2000 are over 30 years of days, but so is an age in days.
_THIRTY_YEARS = 10_957

_DAY = np.timedelta64(1, "D")
_STAMP = "datetime64[us]"
_ISO = "ISO8601"
_WHOLE_ISO_DATE = r"\d{4}(?:[-/.]\d\d?[-/.]\d\d?|\d{4})(?:$|[T ])"
_DIGITS_ONLY = {6: "%Y%m", 8: "%Y%m%d", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
_DATES = (
    *(mark.join(order) for mark in "/.-" for order in (("%d", "%m", "%Y"), ("%m", "%d", "%Y"))),
    *("%d %b %Y", "%d-%b-%Y", "%d%b%Y", "%d/%b/%Y", "%d %b, %Y", "%b %d, %Y", "%b %d %Y", "%b %d,%Y", "%Y-%b-%d"),
)
_LONG_MONTH = r"(?i)([a-z]{3})(?:r?uary|ch|il|e|y|ust|t?ember|t|ober)([^a-z])"
_TIMES_OF_DAY = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p", ":%H:%M:%S")
_ZONED = r"^(.*[T ]\d\d:?\d\d[\d:.]*) ?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)$"
_SPAN = r"^([+-]?\d+(?:\.\d+)?) ?(hour|day|week|month|year)s?(?:,? \+?(\d\d?:\d\d:\d\d(?:\.\d+)?))?$"


@dataclass(frozen=True)
class Times:
    """A column of times that has been read."""

    name: Any
    #: Floats, or for dates the datetimes on the local clock.
    values: Array
    #: "days", or None for plain numbers.
    unit: str | None
    #: For dates in a time zone, how far the local clock is ahead of UTC.
    utc_offsets: Array | None = None

    @property
    def is_calendar(self) -> bool:
        """Whether these are dates."""
        return self.values.dtype.kind == "M"

    @property
    def missing(self) -> Bools:
        """Which cells were empty."""
        return np.asarray(np.isnan(self.values))

    def take(self, rows: Array) -> "Times":
        """Return the times in these rows."""
        return Times(
            self.name, self.values[rows], self.unit, None if self.utc_offsets is None else self.utc_offsets[rows]
        )

    def as_floats(self) -> Floats:
        """Return numbers, with dates as days since 1970."""
        if not self.is_calendar:
            return self.values
        are_instants = self.utc_offsets is not None and _has_time_of_day(self).any()
        stamps = self.values - self.utc_offsets if are_instants else self.values
        return np.asarray((stamps - np.datetime64(0, "us")) / _DAY)

    def since(self, origin: "Times") -> Floats:
        """Return the time from an origin. Dates are subtracted before they are rounded to floats."""
        if self.is_calendar != origin.is_calendar:
            if self.missing.all() or origin.missing.all():
                return np.full(len(self.values), np.nan)
            raise ValueError(
                f"Columns {show(self.name)} and {show(origin.name)} must both be dates, or both be numbers."
            )
        if not self.is_calendar:
            return np.asarray(self.values - origin.values)
        elapsed = self.values - origin.values
        if self.utc_offsets is not None and origin.utc_offsets is not None:
            # Two local midnights are plain dates, so a day stays a day when the clocks change.
            are_instants = _has_time_of_day(self) | _has_time_of_day(origin)
            elapsed = np.where(are_instants, elapsed - self.utc_offsets + origin.utc_offsets, elapsed)
        return np.asarray(elapsed / _DAY)


def parse_times(column: pd.Series, owner: Owner, time_format: str | None = None, unit: str | None = None) -> Times:
    """Read a column. Plain numbers are converted to days if their `unit` is given."""
    check_choice("The unit of time", unit, (None, *DAYS_IN))
    if time_format not in (None, _ISO) and "%" not in str(time_format):
        problem = f" must be one format for the column, such as '%d/%m/%Y'; got {time_format!r}."
        raise ValueError(argument("time_format") + problem)
    if column.dtype.kind in "fiub" and time_format is None:
        numbers = read_numbers(column, owner)
        if unit or not _may_be_dates(numbers):
            return _plain(column.name, numbers, unit)
    if column.dtype.kind == "M" and isinstance(column.dtype, np.dtype):
        return _parse_distinct(column, owner, time_format, unit)
    codes, distinct = pd.factorize(column)
    cells = pd.Series(distinct.tolist() if column.dtype.kind == "O" else distinct, name=column.name)
    cells = cells.reindex(range(len(cells) + 1))  # code -1 reads this last, empty, cell
    times = _parse_distinct(cells, lambda cell: owner(int(np.argmax(codes == cell))), time_format, unit)
    return times.take(codes)


def read_times(column: pd.Series, owner: Owner) -> tuple[Floats, bool]:
    """Return the times as floats, and whether they are dates. Dates and timedeltas are counted in days."""
    times = parse_times(column, owner)
    return times.as_floats(), times.is_calendar


def read_spans(name: str, spans: Any) -> Floats:
    """Return an argument that holds times since time zero as floats of the same shape, with timedeltas in days."""
    cells = np.asarray(as_pandas(spans))
    if cells.dtype.kind not in "fiu":
        times = parse_times(pd.Series(cells.ravel(), name=name), lambda place: f"item {place}")
        if times.is_calendar:
            raise ValueError(f"{name} must be counted from time zero, as numbers or timedeltas, and not be dates.")
        cells = times.values.reshape(cells.shape)
    if np.isnan(cells).any():
        raise ValueError(f"{name} must not contain NaN.")
    return cells.astype(np.float64, copy=False)


def read_span(name: str, span: Any) -> float:
    """Return an argument that is one finite time since time zero, with a timedelta in days."""
    return check_number(name, float(read_spans(name, span)) if isinstance(span, timedelta | np.timedelta64) else span)


def is_after(times: Any, limit: Any) -> Bools:
    """Whether times are later than a limit by more than rounding error."""
    return np.asarray(times > limit * (1 + ROUNDING * np.sign(limit)))


def is_before(times: Any, limit: Any) -> Bools:
    """Whether times are earlier than a limit by more than rounding error."""
    return np.asarray(times < limit * (1 - ROUNDING * np.sign(limit)))


def question_serial_dates(times: Times, owner: Owner, advice: str) -> None:
    """Object to numbers that should count days from time zero, and are all so large that they must be dates."""
    if times.is_calendar or not (first := np.fmin.reduce(times.values, initial=np.inf)) >= _THIRTY_YEARS:
        return
    if first >= _SERIAL_DATES[0] and 0 < np.fmax.reduce(times.values, initial=0) <= _SERIAL_DATES[1]:
        problem = "that looks like a spreadsheet's serial number for a date. "
        refuse(~times.missing, times.values, times.name, owner, problem + advice)
    if first < _SERIAL_DATES[0]:
        doubt = (
            f"Column {show(times.name)} starts at {first:g}, as dates do that R or SAS has saved as numbers. If so: "
        )
        warnings.warn(doubt + advice, stacklevel=4)


def _has_time_of_day(dates: Times) -> Bools:
    return np.asarray(dates.values > dates.values.astype("datetime64[D]"))


def _plain(name: Any, numbers: Floats, unit: str | None) -> Times:
    return Times(name, numbers if unit in (None, "days") else numbers * DAYS_IN[str(unit)], unit and "days")


def _may_be_dates(numbers: Floats) -> bool:
    """Whether the largest number, or any in a sample of the rest, looks like a date such as 20240331."""
    if (largest := np.fmax.reduce(numbers, initial=0)) < FIRST_YEAR * 100:
        return False
    sample = np.append(numbers[:: len(numbers) // 1000 + 1], largest)
    return any(_are_like_dates(sample, width).any() for width in _DIGITS_ONLY)


def _are_like_dates(numbers: Floats, width: int) -> Bools:
    year, month = np.divmod(numbers // 10 ** (width - 6), 100)
    return np.asarray((year >= FIRST_YEAR) & (year <= LAST_YEAR) & (month <= 12) & (numbers % 1 == 0))


def _parse_distinct(cells: pd.Series, owner: Owner, time_format: str | None, unit: str | None) -> Times:
    if infer_dtype(cells) == "period":
        cells = cells.dt.to_timestamp()
    if cells.dtype.kind == "M":
        stamps = pd.DatetimeIndex(cells)
        local = stamps.tz_localize(None)
        offsets = None if stamps.tz is None else (local - stamps.tz_convert(None)).to_numpy()
        times = _dates(local, offsets, cells, owner)
    elif cells.dtype.kind == "m":
        times = Times(
            cells.name, cells.to_numpy("timedelta64[us]", na_value=np.timedelta64("NaT", "us")) / _DAY, "days"
        )
    else:
        numbers, unreadable = parse_numbers(cells)
        if not unreadable.any():
            numbers = read_numbers(cells, owner)
            if not (time_format := time_format or (None if unit else _format_of_digits(numbers, cells, owner))):
                return _plain(cells.name, numbers, unit)
            # As a number, 01032024 has lost its first digit.
            width = 1 if time_format.startswith(("%Y", _ISO)) else len(datetime(2000, 1, 1).strftime(time_format))
            cells = pd.Series(numbers, name=cells.name).map(f"{{:0{width}.15g}}".format, na_action="ignore")
        times = _parse_text(as_words(cells), owner, time_format)
    if unit not in (None, "days"):
        raise ValueError(
            f"Column {show(cells.name)} is not plain numbers, so it is read in days. Leave {unit!r} out, or say 'days'."
        )
    return times


def _format_of_digits(numbers: Floats, cells: pd.Series, owner: Owner) -> str | None:
    """Return the format of dates such as 20240331, if half the numbers look like them, or the rest are far smaller."""
    for width, time_format in _DIGITS_ONLY.items():
        alike = _are_like_dates(numbers, width)
        others = numbers[~alike & ~np.isnan(numbers)]
        if alike.any() and (alike.sum() >= len(others) or others.max() < 10 ** (width - 3)):
            if "%d" not in time_format:
                advice = "that looks like a month with no day. Pass " + argument("time_format", "%Y%m")
                advice += " to take the first of the month. If it is a plain number, give its unit of time."
                refuse(alike, cells, cells.name, owner, advice)
            return time_format
    return None


def _parse_text(text: pd.Series, owner: Owner, time_format: str | None) -> Times:
    if time_format is None and _matches(text, r"(?i).*\d ?(?:hour|day|week|month|year)s?\b").any():
        return _parse_spans(text, owner)
    offsets = None
    if (zoned := _matches(text, _ZONED)).any():
        if (local := text.notna().to_numpy() & ~zoned).any():
            _refuse_time(local, text, owner, "other dates in the column have a time zone. Give all one, or none.")
        codes, zones = pd.factorize(text.str.replace(_ZONED, r"\2", regex=True))
        offsets = pd.TimedeltaIndex(
            [pd.Timestamp(f"2000-01-01 00:00 {zone}").utcoffset() for zone in zones]
        ).to_numpy()[codes]
        text, time_format = (
            text.str.replace(_ZONED, r"\1", regex=True),
            time_format and time_format.rstrip("Z").removesuffix("%z").rstrip("% "),
        )
    return _dates(pd.DatetimeIndex(_parse_dates(text, owner, time_format)), offsets, text, owner)


def _parse_spans(text: pd.Series, owner: Owner) -> Times:
    """Read "30 days" and "-1 days +23:00:00". pandas alone would take "120" for nanoseconds, and "10-14 days" too."""
    amount, unit, time_of_day = (part for _, part in text.str.lower().str.extract(_SPAN).items())
    if (unreadable := (amount.isna() & text.notna()).to_numpy()).any():
        advice = "in a column of spans of time, each needs one number and its unit, such as '30 days'."
        _refuse_time(unreadable, text, owner, advice)
    days = parse_numbers(amount)[0] * parse_numbers((unit + "s").map(DAYS_IN))[0]
    return Times(
        text.name, days + pd.to_timedelta(time_of_day.fillna("0:00:00").to_numpy(object)).to_numpy() / _DAY, "days"
    )


def _parse_dates(text: pd.Series, owner: Owner, time_format: str | None) -> pd.Series:
    """Read the column in the one format that fits all of it."""
    short = text if time_format else text.str.replace(_LONG_MONTH, r"\1\2", regex=True)
    formats = [time_format] if time_format else _formats_of(short.dropna().head(1))
    readings = [_read_as(short, each) for each in formats]
    most = max((reading.count() for reading in readings), default=0)
    if not most:  # a stated format is for the columns that need one, and may meet ISO dates in another
        readings = [_read_as(text, _ISO)]
    best, *rivals = [reading for reading in readings if reading.count() >= most]
    if (unreadable := (best.isna() & text.notna()).to_numpy()).any():
        numbers, not_numbers = parse_numbers(text)
        if time_format:
            advice = f"that is not a possible date in the format {time_format!r}. Mend the cell."
        elif np.isfinite(numbers).sum() > best.count() and not_numbers.any():
            unreadable = not_numbers
            advice = "the column also has plain numbers. Write all its times in one way. " + HOW_NUMBERS_ARE_WRITTEN
        else:
            advice = (
                "that is not a number, or a whole and possible date in one format with the rest. Mend the cell, "
                "or state the format, as in " + argument("time_format", "%d/%m/%y") + ". " + HOW_NUMBERS_ARE_WRITTEN
            )
        _refuse_time(unreadable, text, owner, advice)
    for rival in rivals:
        if (differ := (best.notna() & (best != rival)).to_numpy()).any():
            advice = "day and month are ambiguous. Pass " + argument("time_format", formats[0])
            refuse(differ, text, text.name, owner, advice + " or " + argument("time_format", formats[1]) + ".")
    return best


def _refuse_time(unreadable: Bools, text: pd.Series, owner: Owner, advice: str) -> NoReturn:
    """Refuse a cell with this advice, unless it is a word with no digit in it."""
    cell = str(text[unreadable].iloc[0])
    if not any(mark.isdigit() for mark in cell):
        advice = "that is not a number or a whole date. " + if_unknown(cell)
    refuse(unreadable, text, text.name, owner, advice)


def _formats_of(examples: pd.Series) -> list[str]:
    """Return the formats, other than ISO 8601, in which these cells could be written."""
    formats = []
    for example in examples[~_matches(examples, _WHOLE_ISO_DATE)]:
        for time_format in (date + time for date in _DATES for time in _TIMES_OF_DAY):
            with suppress(ValueError):
                datetime.strptime(example, time_format)
                formats.append(time_format)
    return formats


def _read_as(text: pd.Series, time_format: str) -> pd.Series:
    # pandas completes "2023-06" and "2023" as ISO dates, reads "now" and "today" in any format, and 2024131 as a date.
    shape = _WHOLE_ISO_DATE if time_format == _ISO else r".*\d"
    if time_format in _DIGITS_ONLY.values():
        shape = rf"\d{{{len(time_format) + 2}}}$"
    return pd.to_datetime(text.where(_matches(text, shape)), format=time_format, errors="coerce")


def _matches(text: pd.Series, pattern: str) -> Bools:
    return np.asarray(text.str.match(pattern).to_numpy(bool, na_value=False))


def _dates(local: pd.DatetimeIndex, offsets: Array | None, cells: pd.Series, owner: Owner) -> Times:
    if (impossible := (local < pd.Timestamp(FIRST_YEAR, 1, 1)) | (local >= pd.Timestamp(LAST_YEAR + 1, 1, 1))).any():
        advice = f"dates must lie in the years {FIRST_YEAR} to {LAST_YEAR}. Mend the cell, or empty a placeholder."
        refuse(impossible, cells, cells.name, owner, advice)
    return Times(cells.name, local.to_numpy().astype(_STAMP), "days", offsets)
