"""Cumulative incidence by group."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ..cohort import check_same_patients, index_of, read_outcome
from ..evaluation import own_setting
from ..stats import CumulativeIncidence, incidence_by_group, read_groups, to_status
from ._display import DASHES, SERIES, Display, plain

MAX_GROUPS = 12
_POINTS_PER_ROW = 12


class CumulativeIncidenceDisplay(Display):
    """A curve per group, with a pointwise 95% band and a table of the numbers at risk.

    Parameters
    ----------
    curves : dict of CumulativeIncidence, by label
    event_of_interest : int
    note : str
        Shown above the curves.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.load_pbcseq()
    >>> list(sg.plot.CumulativeIncidenceDisplay.from_groups(y, X["sex"], event_of_interest=2).curves)
    ['f', 'm']
    """

    _size = (6.0, 4.8)

    def __init__(
        self, curves: Mapping[Any, CumulativeIncidence], *, event_of_interest: int = 1, note: str = ""
    ) -> None:
        self.curves = curves
        self.event_of_interest = event_of_interest
        self.note = note

    @classmethod
    def from_groups(
        cls, y: Any, group: Any, *, event_of_interest: int = 1, note: str = "", ax: Axes | None = None
    ) -> Self:
        """Plot an outcome by any grouping, of at most 12 groups."""
        (event, duration), (codes, labels) = read_outcome(y), read_groups("group", group, y)
        if len(labels) > MAX_GROUPS:
            raise ValueError(f"group has {len(labels):,} different values, over the limit of {MAX_GROUPS} curves.")
        by_code = incidence_by_group(to_status(event, event_of_interest), duration, codes)
        curves = {labels[code]: by_code[code] for code in labels.argsort()}
        return cls(curves, event_of_interest=event_of_interest, note=note).plot(ax)

    @classmethod
    def from_estimator(cls, estimator: Any, X: Any, y: Any, *, note: str | None = None, ax: Axes | None = None) -> Self:
        """Plot the groups that a fitted grouper, or a pipeline that ends in one, puts X in.

        The default note warns of optimism. Replace it if these patients are new.
        """
        check_same_patients(index_of(X), y)
        groups = np.char.add("Group ", np.asarray(estimator.predict(X)).astype(str))
        note = "Optimistic if these patients defined the groups" if note is None else note
        cause = own_setting(estimator, "event_of_interest", None, 1)
        return cls.from_groups(y, groups, event_of_interest=cause, note=note, ax=ax)

    def _draw(self, ax: Axes) -> None:
        end = max(curve.times[-1] for curve in self.curves.values()) or 1.0
        ticks = [tick for tick in MaxNLocator(6, steps=[1, 2, 2.5, 5, 10]).tick_values(0, end) if 0 <= tick <= end]
        lines = []
        self._table_row(ax, 0, "At risk", {}, weight="bold")
        for row, ((label, curve), colour, dashes) in enumerate(
            zip(self.curves.items(), cycle(SERIES), cycle(DASHES)), 1
        ):
            times = np.append(0, curve.times)
            lines += ax.step(times, curve.evaluate(times), where="post", color=colour, linestyle=dashes)
            ax.fill_between(times, *curve.confidence_interval(times), step="post", color=colour, alpha=0.15, lw=0)
            self._table_row(ax, row, plain(label), dict(zip(ticks, curve.at_risk(ticks), strict=True)))
        ax.legend(lines, [plain(label) for label in self.curves], frameon=False, fontsize="small", loc="upper left")
        ax.set(xlabel="Time", ylabel=f"Cumulative incidence of event {self.event_of_interest}", xticks=ticks)
        ax.set(xlim=(0, end), ylim=(0, min(ax.get_ylim()[1], 1.02)))
        ax.yaxis.set_major_formatter(PercentFormatter(1))
        ax.set_title(plain(self.note), loc="left", fontsize="small")

    def _table_row(self, ax: Axes, row: int, label: str, cells: Mapping[float, Any], weight: str = "normal") -> None:
        drop = -45 - _POINTS_PER_ROW * row
        style: dict[str, Any] = {"textcoords": "offset points", "fontsize": "small", "annotation_clip": False}
        ax.annotate(label, (0, 0), (-22, drop), xycoords="axes fraction", ha="right", weight=weight, **style)
        for time, count in cells.items():
            ax.annotate(str(count), (time, 0), (0, drop), xycoords=("data", "axes fraction"), ha="center", **style)
