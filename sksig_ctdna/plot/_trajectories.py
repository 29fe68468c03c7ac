"""Trajectories, with calls and alarms."""

from typing import Any, Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import ConciseDateFormatter
from matplotlib.lines import Line2D

from .._core.parameters import check_integer
from ..cohort import Trajectory, as_trajectories
from ..detection import SkellamNullDetector
from ..evaluation import final_step
from ._display import BLUE, GREY, RED, Display, choose, level_label, plain, scale_levels, time_label

_STYLES: dict[str, dict[str, Any]] = {
    "not flagged": {"color": BLUE, "linestyle": "-", "alpha": 0.4, "linewidth": 0.8},
    "untestable": {"color": GREY, "linestyle": ":", "linewidth": 1},
    "malignant": {"color": RED, "linestyle": "--", "linewidth": 1.5, "zorder": 2.5},
}


class TrajectoryDisplay(Display):
    """Each patient's levels over time, styled by the detector's call, with a mark at the first alarm.

    Parameters
    ----------
    levels : list of Series
        One per patient, indexed by time. The names of the first and of its index label the axes.
    results : DataFrame
        A row per patient, with ``call`` and ``alarm_time``.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.make_ctdna(100, random_state=0)
    >>> display = sg.plot.TrajectoryDisplay.from_estimator(sg.SkellamNullDetector().fit(X), X)
    """

    _size = (6.0, 4.4)

    def __init__(self, levels: list[pd.Series], results: pd.DataFrame) -> None:
        self.levels = levels
        self.results = results

    @classmethod
    def from_estimator(
        cls,
        detector: SkellamNullDetector,
        X: Any,
        *,
        marker: str | None = None,
        max_patients: int = 60,
        ax: Axes | None = None,
    ) -> Self:
        """Plot one marker, by default the first, for the first `max_patients` of X."""
        detector, X = final_step(detector, X)
        everyone = as_trajectories(X)
        series = everyone.iloc[: check_integer("max_patients", max_patients, 1)]
        place = choose("marker", marker, series.array.draws.markers)
        results = detector.test(series)[["call"]].assign(alarm_time=detector.monitor(series)["alarm_time"].to_numpy())
        display = cls([levels_of(trajectory, place) for trajectory in series], results).plot(ax)
        if len(series) < len(everyone):
            display.ax_.set_title(f"First {len(series)} of {len(everyone):,} patients", loc="left", fontsize="medium")
        return display

    def _draw(self, ax: Axes) -> None:
        for levels, result in zip(self.levels, self.results.itertuples(), strict=True):
            ax.plot(levels.index, levels, marker=".", ms=5, **_STYLES[result.call])
            if pd.notna(result.alarm_time) and len(levels):
                ax.plot([result.alarm_time], [levels.asof(result.alarm_time)], "k^", ms=6, zorder=3)
        scale_levels(ax, np.concatenate(self.levels))
        calls = self.results["call"].value_counts()
        keys = [
            Line2D([], [], label=f"{call} at last draw ({calls[call]})", **style)
            for call, style in _STYLES.items()
            if call in calls
        ]
        keys.append(Line2D([], [], color="k", marker="^", linestyle="", label="first alarm in monitoring"))
        below_the_label: dict[str, Any] = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "borderaxespad": 4.2}
        ax.legend(handles=keys, frameon=False, fontsize="small", ncols=2, **below_the_label)
        ax.set(xlabel=plain(self.levels[0].index.name), ylabel=plain(self.levels[0].name))
        if isinstance(self.levels[0].index, pd.DatetimeIndex):
            ax.xaxis.set_major_formatter(ConciseDateFormatter(ax.xaxis.get_major_locator()))  # type: ignore[no-untyped-call]


def levels_of(trajectory: Trajectory, place: int) -> pd.Series:
    """Return one marker's measured levels by time. The series and its index are named for their axes."""
    levels = trajectory.to_frame().iloc[:, place].dropna()
    return levels.rename(level_label(trajectory.draws, place)).rename_axis(time_label(trajectory.draws))
