"""The swimmer plot: a lane for each patient."""

from typing import Any, Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from .._core.parameters import check_integer, check_number
from ..cohort import (
    as_trajectories,
    check_same_clock,
    check_same_length,
    check_same_patients,
    read_outcome_of,
    split_table,
)
from ..evaluation import final_step
from ..stats import COMPETING, OF_INTEREST, to_status
from ._display import BLUE, GREY, ORANGE, RED, Display, choose, plain, time_label

# A panel of this many lanes fills the height of a page at 4.5 points a lane. More patients go in further panels.
_LANES_PER_PANEL = 125
# Up to this many lanes, each has room for an id of 7 points.
_MOST_LABELLED = 70
_INCHES_PER_LANE, _PAGE_WIDTH, _PAGE_HEIGHT, _MARGIN = 0.2, 7.2, 9.0, 1.2
_PANEL_GAP = 0.04
_LONGEST_ID = 20


class SwimmerDisplay(Display):
    """A lane for each patient's follow-up, with their detected and undetected draws, their alarm and their event.

    Patients with the event come first, then those with a competing one, then the censored, each by length of
    follow-up. Over 125 lanes continue in further panels, `panels_`, which share out the space of `ax_`.

    Parameters
    ----------
    lanes : DataFrame
        In order, indexed by patient: ``status`` (0 censored, 1 the event, 2 competing), ``duration``, ``alarm_time``.
    draws : DataFrame
        The ``lane`` of each draw, counted from 0, its ``time``, and whether the marker was ``detected``.
    draw_labels : (str, str)
        For the draws that were not detected, and for those that were.
    event_name, time_label, title : str

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.make_ctdna(40, spacing=120, outcome=True, random_state=0)
    >>> alarms = sg.evaluation.cross_validated_alarms(sg.SkellamNullDetector(), X, y)
    >>> display = sg.plot.SwimmerDisplay.from_alarms(X, y, alarms["detector"], event_name="relapse")
    >>> len(display.lanes) == len(alarms)
    True
    """

    def __init__(
        self,
        lanes: pd.DataFrame,
        draws: pd.DataFrame,
        *,
        draw_labels: tuple[str, str] = ("not detected", "detected"),
        event_name: str = "event",
        time_label: str = "Time",
        title: str = "",
    ) -> None:
        self.lanes = lanes
        self.draws = draws
        self.draw_labels = draw_labels
        self.event_name = event_name
        self.time_label = time_label
        self.title = title
        self._size = (_PAGE_WIDTH, min(_MARGIN + _INCHES_PER_LANE * max(len(lanes), 5), _PAGE_HEIGHT))

    @classmethod
    def from_estimator(cls, detector: Any, X: Any, y: Any, **options: Any) -> Self:
        """Plot the alarms that a fitted detector's `monitor` raises on all the draws of X. See `from_alarms`."""
        detector, X = final_step(detector, X)
        return cls.from_alarms(X, y, detector.monitor(X)["alarm_time"].to_numpy(), **options)

    @classmethod
    def from_alarms(
        cls,
        X: Any,
        y: Any,
        alarm_times: Any = None,
        *,
        event_of_interest: int = 1,
        event_name: str = "event",
        marker: str | None = None,
        detected_above: float = 0,
        max_patients: int = 500,
        ax: Axes | None = None,
    ) -> Self:
        """Plot one marker, by default the first.

        Parameters
        ----------
        X : series in any form that `as_trajectories` takes, or a DataFrame that holds trajectories
        y : outcome
            On the same clock as the draws.
        alarm_times : array-like, optional
            One for each patient, NaN for none, such as a column of `evaluation.cross_validated_alarms`. A Series of
            fewer patients is matched by id, and only those are shown.
        event_of_interest : int
        event_name : str
        marker : str, optional
        detected_above : float
            A level above this is drawn as detected. For a marker that is always present, give its limit of normal.
        max_patients : int
            Of a larger cohort, this many are shown, at even steps down the lanes.
        ax : Axes, optional
        """
        series = as_trajectories(split_table(X)[0])
        event, duration = read_outcome_of(series, y)
        everyone = series.array.draws
        check_same_clock(everyone, event, duration)
        place = choose("marker", marker, everyone.markers)
        lanes = pd.DataFrame({"status": to_status(event, event_of_interest), "duration": duration}, series.index)
        lanes = _with_alarms(lanes.assign(row=np.arange(len(lanes))), alarm_times)
        order = np.lexsort([lanes["duration"], lanes["status"], lanes["status"] == 0])
        n_shown = min(check_integer("max_patients", max_patients, 1), len(lanes))
        title = f"{n_shown:,} of {len(lanes):,} patients, at even steps" if n_shown < len(lanes) else ""
        lanes = lanes.iloc[order[np.linspace(0, len(lanes) - 1, n_shown).round().astype(int)]]

        shown = everyone.take(lanes["row"].to_numpy()).select([place]).without_empty_rows()
        detected = shown.is_positive(check_number("detected_above", detected_above))[:, 0]
        draws = pd.DataFrame({"lane": shown.owners, "time": shown.times, "detected": detected})
        name, limit = everyone.markers[place], f"{detected_above:g} {everyone.units[place] or ''}".strip()
        kinds = (f"up to {limit}", f"above {limit}") if detected_above else ("not detected", "detected")
        labels: dict[str, Any] = {"event_name": event_name, "time_label": time_label(everyone), "title": title}
        labels["draw_labels"] = tuple(f"{name} {kind}" for kind in kinds)
        return cls(lanes.drop(columns="row"), draws, **labels).plot(ax)

    def _draw(self, ax: Axes) -> None:
        ax.set_axis_off()
        n_panels = -(-len(self.lanes) // _LANES_PER_PANEL)
        per_panel, width = -(-len(self.lanes) // n_panels), (1 + _PANEL_GAP) / n_panels
        lane_points = 72 * ax.bbox.height / ax.figure.dpi / per_panel
        self.panels_ = [ax.inset_axes((k * width, 0, width - _PANEL_GAP, 1)) for k in range(n_panels)]
        marks = self._marks()
        times = np.concatenate([[0], self.lanes["duration"], self.draws["time"]])
        for k, panel in enumerate(self.panels_):
            self._draw_lanes(panel, range(k * per_panel, (k + 1) * per_panel), marks, min(0.75 * lane_points, 6))
            panel.set_xlim(times.min() - 0.03 * np.ptp(times), times.max() + 0.03 * np.ptp(times))
            panel.locator_params(axis="x", nbins=8 // n_panels + 1)
        self.panels_[0].set_ylabel("Patient" if len(self.lanes) <= _MOST_LABELLED else f"{len(self.lanes):,} patients")
        keys = [Line2D([], [], linestyle="", label=plain(name), **style) for name, (_, _, style) in marks.items()]
        ax.legend(
            handles=keys,
            title=plain(self.title),
            loc="lower center",
            bbox_to_anchor=(0.5, 1),
            ncols=3 if len(keys) > 4 else 4,
            frameon=False,
            fontsize="small",
        )

    def _marks(self) -> dict[str, tuple[pd.Series, float, dict[str, Any]]]:
        """Return each kind of mark that occurs: its times by lane, its relative size, and its style."""
        lanes, draws = self.lanes.reset_index(drop=True), self.draws.set_index("lane")
        ends = {status: lanes["duration"][lanes["status"] == status] for status in (OF_INTEREST, COMPETING, 0)}
        hollow = {"markerfacecolor": "white", "markeredgewidth": 0.5}
        marks: dict[str, tuple[pd.Series, float, dict[str, Any]]] = {
            self.draw_labels[0]: (draws["time"][~draws["detected"]], 0.8, {"marker": "o", "color": GREY, **hollow}),
            self.draw_labels[1]: (draws["time"][draws["detected"]], 0.8, {"marker": "o", "color": BLUE, "mew": 0}),
            "first alarm": (
                lanes["alarm_time"].dropna(),
                1.3,
                {"marker": "^", "color": "k", "mfc": ORANGE, "mew": 0.5},
            ),
            self.event_name: (ends[OF_INTEREST], 1.2, {"marker": "X", "color": RED, "mec": "k", "mew": 0.3}),
            "competing event": (ends[COMPETING], 0.9, {"marker": "s", "color": "k", **hollow}),
            "censored": (ends[0], 1.0, {"marker": "|", "color": "k", "mew": 0.8}),
        }
        return {name: mark for name, mark in marks.items() if len(mark[0])}

    def _draw_lanes(self, ax: Axes, places: range, marks: dict[str, Any], size: float) -> None:
        lanes = self.lanes.iloc[places.start : places.stop]
        rows = places[: len(lanes)]
        ax.hlines(rows, 0, lanes["duration"], color="#BBBBBB", linewidth=size / 4, zorder=1)
        for name, (times, scale, style) in marks.items():
            own = times[times.index.isin(rows)]
            ax.plot(own, own.index, linestyle="", markersize=scale * size, label=name, **style)
        ax.set(xlabel=plain(self.time_label), ylim=(places.stop, places.start - 1), yticks=[])
        if len(self.lanes) <= _MOST_LABELLED:
            ids = [
                name if len(name) <= _LONGEST_ID else f"…{name[1 - _LONGEST_ID :]}" for name in map(str, lanes.index)
            ]
            ax.set_yticks(rows, map(plain, ids), fontsize=min(1.3 * size, 8))
        ax.tick_params(left=False)
        ax.spines[["top", "right", "left"]].set_visible(False)


def _with_alarms(lanes: pd.DataFrame, alarm_times: Any) -> pd.DataFrame:
    if alarm_times is None:
        return lanes.assign(alarm_time=np.nan)
    if isinstance(alarm_times, pd.Series) and len(alarm_times) < len(lanes):
        lanes = lanes[lanes.index.isin(alarm_times.index)]
    check_same_length(len(lanes), len(alarm_times))
    check_same_patients(lanes.index, alarm_times, "X", "alarm_times")
    return lanes.assign(alarm_time=np.asarray(alarm_times, float))
