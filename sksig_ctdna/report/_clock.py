"""Times in the unit that the user gave, where the package counts days."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from .._core.types import Array
from .._core.words import UNKNOWN, number
from ..cohort import DAYS_IN, pack_outcome, to_series

# Enough places to undo the rounding error of converting there and back.
_PLACES = 9


@dataclass(frozen=True)
class Clock:
    """The unit in which results are given: that of --time-unit, or None if times are plain numbers."""

    unit: str | None

    @property
    def _days(self) -> float:
        return DAYS_IN[self.unit or "days"]

    @property
    def units(self) -> str:
        """The unit's name, for a heading."""
        return self.unit or "time units"

    def times(self, times: Any) -> Any:
        """Convert numbers of days. Dates stay as they are."""
        is_number = np.asarray(times).dtype.kind in "fiu"
        return np.round(times / self._days, _PLACES) if is_number and self._days != 1 else times

    def columns(self, table: pd.DataFrame, *names: str) -> pd.DataFrame:
        """Convert some columns of a table."""
        return table.assign(**{name: self.times(table[name]) for name in names})

    def outcome(self, y: Array) -> Array:
        """Convert the durations of an outcome, for a figure."""
        return pack_outcome(y["event"], self.times(y["duration"]))

    def series(self, series: pd.Series) -> pd.Series:
        """Convert the times of trajectories, for a figure."""
        draws = series.array.draws
        shown = draws if draws.is_calendar else replace(draws, times=self.times(draws.times), time_unit=self.unit)
        return to_series(shown, series.index, series.name)

    def rounded_up(self, time: float) -> float:
        """Return the next time, in days, that has two significant digits in this unit."""
        if (shown := self.times(time)) <= 0:
            return 0.0
        step = 10.0 ** (np.floor(np.log10(shown)) - 1)
        return float(np.ceil(round(shown / step, _PLACES)) * step * self._days)

    def length(self, time: float) -> str:
        """Write a number of days in this unit, without its name."""
        return number(self.times(time), 3)

    def span(self, time: float) -> str:
        """Write a length of time, such as "6 months"."""
        return f"{self.length(time)} {self.units[:-1] if self.length(time) == '1' else self.units}"

    def when(self, time: Any) -> str:
        """Write the time of a draw, which may be a date or missing."""
        if pd.isna(time):
            return UNKNOWN
        return str(time).removesuffix(" 00:00:00") if isinstance(time, pd.Timestamp) else self.moment(time)

    def moment(self, time: float) -> str:
        """Write a point in time, such as "month 6"."""
        return f"{self.unit[:-1] if self.unit else 'time'} {self.length(time)}"
