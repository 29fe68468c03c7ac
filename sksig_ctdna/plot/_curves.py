"""What the curves of an outcome by group share: bands, a p-value, and numbers at risk under the axis."""

from collections.abc import Callable, Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.text import Annotation
from matplotlib.ticker import MaxNLocator, PercentFormatter

from .._core.types import Ints
from .._core.words import p_equals
from ..cohort import read_spans
from ..stats import read_groups
from ._display import DASHES, SERIES, Display, plain

MAX_GROUPS = 12
# In points: from the axis down to the heading of the table, the height of a row, and the gap after a row's label.
_TABLE_DROP, _ROW_HEIGHT, _LABEL_GAP = 45, 12, 22
_STYLE: dict[str, Any] = {"textcoords": "offset points", "fontsize": "small", "annotation_clip": False}


class CurvesDisplay(Display):
    """A step curve for each group, with a pointwise 95% band."""

    curves: Mapping[Any, Any]
    time_unit: str | None
    times: Any
    pvalue: float | None
    note: str

    @property
    def _size(self) -> tuple[float, float]:  # type: ignore[override]
        return 6.0, 4.4 + len(self.curves) * _ROW_HEIGHT / 72

    def _key(self, label: Any) -> str:
        """Return a curve's entry in the legend."""
        return str(label)

    def _draw_curves(self, ax: Axes, height_label: str, test_name: str, legend_place: Any) -> None:
        lines = []
        for curve, colour, dashes in zip(self.curves.values(), cycle(SERIES), cycle(DASHES)):
            times = np.append(0, curve.times)
            lines += ax.step(times, curve.evaluate(times), where="post", color=colour, linestyle=dashes)
            lower, upper = curve.confidence_interval(times)
            ax.fill_between(times, lower, upper, step="post", color=colour, alpha=0.15, lw=0)
        labels = [plain(label) for label in self.curves]
        ax.legend(
            lines, [plain(self._key(label)) for label in self.curves], frameon=False, fontsize="small", loc=legend_place
        )
        end = max(curve.times[-1] for curve in self.curves.values()) or 1.0
        unit = self.time_unit or "in the outcome's unit"
        ax.set(xlabel=plain(f"Time ({unit})"), ylabel=plain(height_label), xlim=(0, end))
        if self.times is None:
            ax.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 2.5, 5, 10]))
        else:
            ax.set_xticks(read_spans("times", np.ravel(self.times)))
        ax.yaxis.set_major_formatter(PercentFormatter(1))
        ax.set_title(plain(self.note), loc="left", fontsize="small")
        if self.pvalue is not None:
            ax.set_title(f"{test_name}: {p_equals(self.pvalue)}", loc="right", fontsize="small")
        for row, label in enumerate(["At risk:", *labels]):
            ax.annotate(label, (0, 0), (-_LABEL_GAP, _drop(row)), xycoords="axes fraction", ha="right", **_STYLE)
        ax.add_artist(_NumbersAtRisk(ax, [curve.at_risk for curve in self.curves.values()]))


class _NumbersAtRisk(Artist):
    """Keeps the numbers under the ticks, wherever those are when the figure is drawn."""

    zorder = -np.inf  # so that it moves the numbers before they are drawn

    def __init__(self, ax: Axes, rows: Sequence[Callable[[Any], Any]]) -> None:
        super().__init__()
        self.set_in_layout(False)
        self._ax, self._rows, self._cells = ax, rows, list[Annotation]()
        self._follow_ticks()

    def draw(self, renderer: Any) -> None:
        n_known = len(self._cells)  # the axes have already listed what they will draw
        self._follow_ticks()
        for cell in self._cells[n_known:]:
            cell.draw(renderer)

    def _follow_ticks(self) -> None:
        low, high = sorted(self._ax.get_xlim())
        ticks = [tick for tick in self._ax.get_xticks() if max(low, 0) <= tick <= high]
        counts = [
            (row, tick, count)
            for row, at_risk in enumerate(self._rows, 1)
            for tick, count in zip(ticks, at_risk(ticks), strict=True)
        ]
        while len(self._cells) < len(counts):
            options = {"xycoords": ("data", "axes fraction"), "ha": "center", "in_layout": False, **_STYLE}
            self._cells.append(self._ax.annotate("", (0, 0), (0, 0), **options))
        for cell, (row, tick, count) in zip(self._cells, counts, strict=False):
            cell.xy, cell.xyann = (tick, 0), (0, _drop(row))
            cell.set_text(str(count))
        for cell in self._cells[len(counts) :]:
            cell.set_text("")


def _drop(row: int) -> float:
    return -_TABLE_DROP - _ROW_HEIGHT * row


def read_curve_groups(group: Any, y: Any) -> tuple[Ints, dict[Any, int]]:
    """Return each patient's code, and the code of each label: in the order of the categories, or else sorted."""
    codes, labels = read_groups("group", group, y)
    if len(labels) > MAX_GROUPS:
        raise ValueError(f"group has {len(labels):,} different values, over the limit of {MAX_GROUPS} curves.")
    return codes, {label: code for code, label in enumerate(labels)}
