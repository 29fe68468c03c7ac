"""Hazard ratios as a forest plot."""

from typing import Any, Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullLocator

from .._core.words import interval, p_equals
from ._display import Display, plain
from ._forest import draw_forest, forest_size

# Over this range of ratios, ticks at 2 and 5 between the powers of ten would crowd the axis.
_WIDE_RANGE = 200


class HazardRatioDisplay(Display):
    """Hazard ratios with their intervals, on a log scale.

    Parameters
    ----------
    table : DataFrame
        From `stats.cox`, `stats.fine_gray`, `stats.time_varying_cox` or `stats.treatment_effects`. Tables of
        treatment effects in several subgroups can be joined first, by ``pd.concat`` with ``keys``.
    label : str
        Of the axis.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.load_pbcseq()
    >>> effects = sg.stats.treatment_effects(y, X["trt"], X["sex"], event_of_interest=2)
    >>> display = sg.plot.HazardRatioDisplay.from_table(effects)
    """

    def __init__(self, table: pd.DataFrame, *, label: str = "Hazard ratio") -> None:
        self.table = table
        self.label = label
        self._size = forest_size(len(table))

    @classmethod
    def from_table(cls, table: pd.DataFrame, *, label: str = "Hazard ratio", ax: Axes | None = None) -> Self:
        """Plot a table of hazard ratios. That of treatment effects also shows the test of interaction."""
        return cls(table, label=label).plot(ax)

    def _draw(self, ax: Axes) -> None:
        table = self.table
        ratios = table[["hazard_ratio", "lower", "upper"]].to_numpy(float)
        texts = [_text(row, note) for row, note in zip(ratios, table["note"], strict=True)]
        if "interaction_pvalue" in table:
            subgroups = table.index.droplevel(-1) if table.index.nlevels > 1 else pd.Index([0] * len(table))
            for row in np.flatnonzero(~subgroups.duplicated() & table["interaction_pvalue"].notna()):
                texts[row] += f";  interaction {p_equals(table['interaction_pvalue'].iloc[row])}"
        names = [": ".join(map(str, name)) if isinstance(name, tuple) else name for name in table.index]
        ax.set_xscale("log")
        draw_forest(ax, ratios, names, texts, baseline=1)
        low, high = np.nanmin(ratios, initial=0.5) / 1.2, np.nanmax(ratios, initial=2) * 1.2
        ax.set(xlabel=plain(self.label), xlim=(low, high))
        ax.xaxis.set_major_locator(LogLocator(subs=(1,) if high > _WIDE_RANGE * low else (1, 2, 5)))
        ax.xaxis.set_minor_locator(NullLocator())
        ax.xaxis.set_major_formatter("{x:g}")
        ax.tick_params(labelsize="small")


def _text(ratio_and_limits: Any, note: str) -> str:
    if note == "reference":
        return note
    return "not estimable" if np.isnan(ratio_and_limits[0]) else interval(ratio_and_limits)
