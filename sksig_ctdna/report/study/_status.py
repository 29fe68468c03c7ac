"""Who was positive, at baseline and in the window that ends at the landmark."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..._core.words import number
from ...cohort import is_after, is_before
from ...dynamic import marker_status, status_change
from ._study import Study


@dataclass(frozen=True, eq=False)
class Status:
    """The status of a study's first marker. Each Series has every patient, with NaN where they had no draw."""

    study: Study

    @cached_property
    def exists(self) -> bool:
        """Whether "positive" means anything: it does not for a marker that is never zero and has no limit."""
        measured = self.study.draws.select([0]).without_empty_rows()
        return self.study.limit != 0 or not measured.is_positive().all()

    @property
    def meaning(self) -> str:
        """What makes a draw positive."""
        study = self.study
        limit = f"{number(study.limit, 6)} {study.draws.units[0] or ''}".strip()
        return f"{study.marker} {f'above {limit}' if study.limit else 'detected'}"

    @cached_property
    def window(self) -> tuple[float, float]:
        """From the start that was given, or else from after time zero. If no draw lies there, it is the baseline."""
        times, end = self.study.draws.times, self.study.landmark_time
        if (start := self.study.window_start) is not None:
            if start > end:
                raise ValueError(f"--window-start is after the landmark, {self.study.clock.moment(end)}.")
            return start, end
        later = times[is_after(times, 0) & ~is_after(times, end)]
        return min(float(later.min() if len(later) else times.min()), end), end

    @property
    def follows_baseline(self) -> bool:
        """Whether the window lies after time zero, and there are draws before it to compare with."""
        return self.window[0] > 0 and not is_after(self.study.draws.times, 0).all()

    @property
    def window_words(self) -> str:
        """The window, for a sentence."""
        (start, end), moment = self.window, self.study.clock.moment
        if self.study.window_start is not None:
            return f"from {moment(start)} to {moment(end)}"
        return f"after time zero and up to {moment(end)}" if start > 0 else f"up to {moment(end)}"

    @cached_property
    def at_landmark(self) -> pd.Series:
        """Positive if any draw in the window was."""
        return self._in(self.window)

    @cached_property
    def at_baseline(self) -> pd.Series:
        """Positive if any draw up to time zero was."""
        return self._in(self._baseline)

    @property
    def change(self) -> pd.Series:
        """From the baseline to the window."""
        study = self.study
        return _evaluable(
            status_change(study.series, self._baseline, self.window, marker=study.marker, above=study.limit)
        )

    @cached_property
    def n_draws(self) -> pd.Series:
        """The number of draws in the window."""
        draws, (start, end) = self.study.draws.select([0]).without_empty_rows(), self.window
        in_window = ~is_before(draws.times, start) & ~is_after(draws.times, end)
        return pd.Series(draws.keep_rows(in_window).lengths, self.study.X.index)

    @property
    def _baseline(self) -> tuple[float, float]:
        return -np.inf, 0.0

    def _in(self, window: tuple[float, float]) -> pd.Series:
        return _evaluable(marker_status(self.study.series, window, marker=self.study.marker, above=self.study.limit))


def _evaluable(categories: pd.Series) -> pd.Series:
    found = [name for name in categories.cat.categories if name != "not evaluable" and (categories == name).any()]
    return categories.cat.set_categories(found, ordered=False)
