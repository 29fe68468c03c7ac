"""Cumulative incidence by group."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import cycle
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter
from sklearn.utils.validation import check_is_fitted

from ..cohort import check_same_patients, index_of, read_outcome
from ..evaluation import final_step, own_setting
from ..patterns import PatternRiskGrouper, outcomes_in
from ..stats import CumulativeIncidence, UndefinedTestError, gray_test, incidence_by_group, read_groups, to_status
from ._display import DASHES, SERIES, Display, plain

MAX_GROUPS = 12
_POINTS_PER_ROW = 12
_OPTIMISTIC = "Optimistic: these patients defined the groups"


class CumulativeIncidenceDisplay(Display):
    """A curve per group, with a pointwise 95% band and a table of the numbers at risk.

    Parameters
    ----------
    curves : dict of CumulativeIncidence, by label
    event_of_interest : int
    event_name : str, optional
        Such as "relapse", for the vertical axis.
    time_unit : str, optional
        That of the outcome's durations, such as "days", for the horizontal axis.
    pvalue : float, optional
        Of Gray's test.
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
        self,
        curves: Mapping[Any, CumulativeIncidence],
        *,
        event_of_interest: int = 1,
        event_name: str | None = None,
        time_unit: str | None = None,
        pvalue: float | None = None,
        note: str = "",
    ) -> None:
        self.curves = curves
        self.event_of_interest = event_of_interest
        self.event_name = event_name
        self.time_unit = time_unit
        self.pvalue = pvalue
        self.note = note

    @classmethod
    def from_groups(
        cls,
        y: Any,
        group: Any,
        *,
        event_of_interest: int = 1,
        event_name: str | None = None,
        time_unit: str | None = None,
        test: bool = True,
        note: str = "",
        ax: Axes | None = None,
    ) -> Self:
        """Plot an outcome by any grouping, of at most 12 groups, with Gray's p-value.

        That is valid only for groups that were defined without these patients' outcomes. Otherwise pass ``test=False``.
        """
        (event, duration), (codes, labels) = read_outcome(y), read_groups("group", group, y)
        if len(labels) > MAX_GROUPS:
            raise ValueError(f"group has {len(labels):,} different values, over the limit of {MAX_GROUPS} curves.")
        by_code = incidence_by_group(to_status(event, event_of_interest), duration, codes)
        curves = {labels[code]: by_code[code] for code in labels.argsort()}
        display = cls(
            curves, event_of_interest=event_of_interest, event_name=event_name, time_unit=time_unit, note=note
        )
        if test:
            with suppress(UndefinedTestError):
                display.pvalue = gray_test(y, codes, event_of_interest=event_of_interest).pvalue
        return display.plot(ax)

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        X: Any = None,
        y: Any = None,
        *,
        new_patients: bool = False,
        event_name: str | None = None,
        time_unit: str | None = None,
        note: str | None = None,
        ax: Axes | None = None,
    ) -> Self:
        """Plot the groups of a fitted grouper, or of a pipeline or search that ends in one.

        Without X and y, or with the training cohort, it shows the patients of `groups_`: under `holdout`, the held-out
        ones. Gray's p-value is shown only for those, or where `new_patients` says that X had no part in the fit.
        """
        check_same_patients(index_of(X), y)
        step, features = final_step(estimator, X)
        labels: dict[str, Any] = {"event_name": event_name, "time_unit": time_unit}
        labels["event_of_interest"] = own_setting(estimator, "event_of_interest", None, 1)
        caveat = "" if new_patients else "Optimistic if these patients defined the groups"
        if not isinstance(step, PatternRiskGrouper):
            groups = np.char.add("Group ", np.asarray(estimator.predict(X)).astype(str))
            return cls.from_groups(y, groups, test=new_patients, note=caveat if note is None else note, ax=ax, **labels)

        check_is_fitted(step)
        outcomes, is_valid = step.result_.outcomes if X is None else outcomes_in(step, features, y), new_patients
        if outcomes is step.result_.outcomes:
            is_valid = not outcomes.optimistic
            caveat = f"{outcomes.patients.sum():,} held-out patients" if is_valid else _OPTIMISTIC
        pvalues = outcomes.tests()["pvalue"].head(1).dropna().tolist() if is_valid else []
        curves = {f"Group {group}": curve for group, curve in enumerate(outcomes.curves) if curve}
        return cls(curves, pvalue=min(pvalues, default=None), note=caveat if note is None else note, **labels).plot(ax)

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
        event, unit = self.event_name or f"event {self.event_of_interest}", self.time_unit or "in the outcome's unit"
        ax.set(xlabel=plain(f"Time ({unit})"), ylabel=plain(f"Cumulative incidence of {event}"), xticks=ticks)
        ax.set(xlim=(0, end), ylim=(0, min(ax.get_ylim()[1], 1.02)))
        ax.yaxis.set_major_formatter(PercentFormatter(1))
        ax.set_title(plain(self.note), loc="left", fontsize="small")
        if self.pvalue is not None:
            pvalue = "< 0.001" if self.pvalue < 0.001 else f"= {self.pvalue:.2g}"
            ax.set_title(f"Gray's test: p {pvalue}", loc="right", fontsize="small")

    def _table_row(self, ax: Axes, row: int, label: str, cells: Mapping[float, Any], weight: str = "normal") -> None:
        drop = -45 - _POINTS_PER_ROW * row
        style: dict[str, Any] = {"textcoords": "offset points", "fontsize": "small", "annotation_clip": False}
        ax.annotate(label, (0, 0), (-22, drop), xycoords="axes fraction", ha="right", weight=weight, **style)
        for time, count in cells.items():
            ax.annotate(str(count), (time, 0), (0, drop), xycoords=("data", "axes fraction"), ha="center", **style)
