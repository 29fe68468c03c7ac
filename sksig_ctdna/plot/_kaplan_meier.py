"""Event-free survival by group."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import cycle
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes

from .._core.words import number
from ..cohort import pack_outcome, read_outcome
from ..stats import KaplanMeier, UndefinedTestError, kaplan_meier, logrank_test
from ._curves import CurvesDisplay, read_curve_groups
from ._display import SERIES


class KaplanMeierDisplay(CurvesDisplay):
    """A Kaplan-Meier curve per group, with its median, a pointwise 95% band and the numbers at risk.

    The numbers at risk stand under the ticks of the time axis, and follow any later change to it.

    Parameters
    ----------
    curves : dict of KaplanMeier, by label
    label : str
        Of the vertical axis.
    time_unit : str, optional
        That of the outcome's durations, such as "days", for the horizontal axis.
    times : array-like, optional
        Where to put the ticks and the numbers at risk.
    pvalue : float, optional
        Of the log-rank test.
    note : str
        Shown above the curves.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.load_pbcseq()
    >>> list(sg.plot.KaplanMeierDisplay.from_groups(y, X["sex"], times=[0, 1825, 3650]).curves)
    ['f', 'm']
    """

    def __init__(
        self,
        curves: Mapping[Any, KaplanMeier],
        *,
        label: str = "Event-free",
        time_unit: str | None = None,
        times: Any = None,
        pvalue: float | None = None,
        note: str = "",
    ) -> None:
        self.curves = curves
        self.label = label
        self.time_unit = time_unit
        self.times = times
        self.pvalue = pvalue
        self.note = note

    @classmethod
    def from_groups(
        cls,
        y: Any,
        group: Any = None,
        *,
        label: str = "Event-free",
        time_unit: str | None = None,
        times: Any = None,
        test: bool = True,
        note: str = "",
        ax: Axes | None = None,
    ) -> Self:
        """Plot survival free of any event in at most 12 groups, with the log-rank p-value for that outcome.

        That is valid only for groups that were defined without these patients' outcomes. Otherwise pass ``test=False``.
        """
        event, duration = read_outcome(y)
        codes, by_label = read_curve_groups(np.full(len(event), "all") if group is None else group, y)
        any_event = pack_outcome(np.minimum(event, 1), duration)
        curves = {name: kaplan_meier(any_event[codes == code]) for name, code in by_label.items()}
        display = cls(curves, label=label, time_unit=time_unit, times=times, note=note)
        if test:
            with suppress(UndefinedTestError):
                display.pvalue = logrank_test(any_event, codes).pvalue
        return display.plot(ax)

    def _key(self, label: Any) -> str:
        median = self.curves[label].median
        return f"{label}, median {'not reached' if np.isnan(median) else number(median)}"

    def _draw(self, ax: Axes) -> None:
        self._draw_curves(ax, self.label, "Log-rank test", "lower left")
        for curve, colour in zip(self.curves.values(), cycle(SERIES)):
            ax.plot(curve.censored_times, curve.evaluate(curve.censored_times), "|", color=colour, markersize=5)
        ax.set_ylim(0, 1.02)
