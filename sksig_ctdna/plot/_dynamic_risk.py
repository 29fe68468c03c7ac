"""One patient's draws above their risk."""

from dataclasses import replace
from typing import Any, Self

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from .._core.parameters import check_choice
from ..cohort import DAYS_IN, as_pandas, as_trajectories, read_outcome_of, split_table
from ..evaluation import final_step
from ._display import BLUE, GREY, RED, Display, choose, plain, scale_levels, time_label
from ._trajectories import levels_of


class DynamicRiskDisplay(Display):
    """One patient's levels of a marker, above their risk after each draw with its interval.

    The two panels are `levels_ax_` and `risk_ax_`, which share out the space of `ax_`.

    Parameters
    ----------
    levels : Series
        Indexed by time, and named for the axis.
    risks : DataFrame
        ``risk``, ``lower`` and ``upper``, indexed by time, whose name labels that axis.
    risk_label, title : str
    end : (time, label), optional
        How follow-up ended.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.load_pbcseq()
    >>> model = sg.DynamicRiskModel(730, event_of_interest=2).fit(X[4:], y[4:])
    >>> display = sg.plot.DynamicRiskDisplay.from_estimator(model, X, y, patient=4)
    """

    _size = (6.0, 5.0)

    def __init__(
        self,
        levels: pd.Series,
        risks: pd.DataFrame,
        *,
        risk_label: str = "Risk",
        title: str = "",
        end: tuple[float, str] | None = None,
    ) -> None:
        self.levels = levels
        self.risks = risks
        self.risk_label = risk_label
        self.title = title
        self.end = end

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        X: Any,
        y: Any = None,
        *,
        patient: Any = None,
        marker: str | None = None,
        event_name: str = "event",
        time_unit: str | None = None,
        ax: Axes | None = None,
    ) -> Self:
        """Plot one patient and one marker, by default the first of each. The risk uses all the markers.

        With the outcome y, the end of follow-up is marked, and no risk is shown after it. Draws that are timed in days
        can be shown in another `time_unit`, such as "months".
        """
        model, features = final_step(estimator, as_pandas(X))
        everyone = as_trajectories(split_table(features)[0])
        row = choose("patient", patient, everyone.index)
        draws = everyone.array.draws
        place = choose("marker", marker, draws.markers)
        check_choice("time_unit", time_unit, (None, *DAYS_IN))
        if time_unit and not draws.time_unit:
            raise ValueError("time_unit converts days, and the unit of these draws' times was not declared.")
        unit, days = time_unit or draws.time_unit, DAYS_IN[time_unit or "days"]
        own = features.take([row], axis=0) if split_table(features)[1].shape[1] else everyone.iloc[[row]]
        levels, risks = levels_of(everyone.iloc[row], place), model.risk_at_each_draw(own).droplevel(0)
        if days != 1:
            levels.index, risks.index = levels.index / days, risks.index / days
        risks.index.name = time_label(replace(draws, time_unit=unit))
        end = None
        if y is not None:
            event, time = (column[row] for column in read_outcome_of(features, y))
            end = time / days, {0: "censored", model.event_of_interest: event_name}.get(event, "competing event")
            risks = risks[risks.index < end[0]]
        risk_label = f"Risk of {event_name} within {model.horizon_ / days:g} {unit or ''}".strip()
        risk_label += f"\n({100 * model.confidence_level:g}% CI)"
        return cls(levels, risks, risk_label=risk_label, title=f"Patient {everyone.index[row]}", end=end).plot(ax)

    def _draw(self, ax: Axes) -> None:
        ax.set_axis_off()
        self.risk_ax_ = ax.inset_axes((0, 0, 1, 0.52))
        self.levels_ax_ = ax.inset_axes((0, 0.59, 1, 0.41), sharex=self.risk_ax_)
        self._draw_risks(self.risk_ax_)
        self._draw_levels(self.levels_ax_)
        for panel in (self.risk_ax_, self.levels_ax_):
            panel.spines[["top", "right"]].set_visible(False)
            if self.end is not None:
                panel.axvline(self.end[0], color=GREY, linestyle="--", linewidth=1)
        if self.end is not None:
            along_the_top = self.levels_ax_.get_xaxis_transform()
            self.levels_ax_.text(
                self.end[0], 1.03, plain(self.end[1]), transform=along_the_top, ha="right", size="small"
            )

    def _draw_risks(self, ax: Axes) -> None:
        risks = self.risks
        ax.fill_between(risks.index, risks["lower"], risks["upper"], color=RED, alpha=0.15, linewidth=0)
        ax.vlines(risks.index, risks["lower"], risks["upper"], color=RED, linewidth=1)
        ax.plot(risks.index, risks["risk"], "s-", color=RED, markersize=4)
        ax.set(xlabel=plain(risks.index.name), ylabel=plain(self.risk_label), ylim=(0, 1))
        ax.yaxis.set_major_formatter(PercentFormatter(1))

    def _draw_levels(self, ax: Axes) -> None:
        ax.tick_params(labelbottom=False)
        ax.plot(self.levels.index, self.levels, "o-", color=BLUE, markersize=4)
        ax.set_ylabel(plain(self.levels.name))
        ax.set_title(plain(self.title), loc="left", fontsize="medium")
        scale_levels(ax, self.levels.to_numpy())
