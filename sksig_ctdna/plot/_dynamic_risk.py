"""One patient's draws above their risk."""

from typing import Any, Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from ..cohort import as_pandas, as_trajectories, read_outcome_of, show
from ..dynamic import split_table
from ..evaluation import final_step
from ._display import BLUE, GREY, RED, Display, choose, plain

# Levels that span less than a decade read better on a plain scale.
_DECADE = 10


class DynamicRiskDisplay(Display):
    """One patient's levels of a marker, above their risk after each draw with its interval.

    The risk is drawn on `ax_`, and the levels on `levels_ax_`, which takes the upper part of the same space.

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
        ax: Axes | None = None,
    ) -> Self:
        """Plot one patient and one marker, by default the first of each. The risk uses all the markers.

        With the outcome y, the end of follow-up is marked, and no risk is shown after it.
        """
        model, features = final_step(estimator, as_pandas(X))
        everyone = as_trajectories(split_table(features)[0])
        row = choose("patient", patient, everyone.index)
        draws = everyone.array.draws
        place = choose("marker", marker, draws.markers)
        levels = everyone.iloc[row].to_frame().iloc[:, place].dropna()
        levels.name = f"{levels.name} ({draws.units[place]})" if draws.units[place] else levels.name
        own = features.take([row], axis=0) if split_table(features)[1].shape[1] else everyone.iloc[[row]]
        risks = model.risk_at_each_draw(own).droplevel(0)
        risks.index.name = f"Time ({draws.time_unit})" if draws.time_unit else "Time"
        end = None
        if y is not None:
            event, time = (column[row] for column in read_outcome_of(features, y))
            end = time, {0: "censored", model.event_of_interest: event_name}.get(event, "competing event")
            risks = risks[risks.index < time]
        risk_label = f"Risk of {event_name} within {model.horizon:g} {draws.time_unit or ''}".strip()
        risk_label += f"\n({100 * model.confidence_level:g}% CI)"
        return cls(levels, risks, risk_label=risk_label, title=f"Patient {show(everyone.index[row])}", end=end).plot(ax)

    def _draw(self, ax: Axes) -> None:
        risks = self.risks
        ax.fill_between(risks.index, risks["lower"], risks["upper"], color=RED, alpha=0.15, linewidth=0)
        ax.vlines(risks.index, risks["lower"], risks["upper"], color=RED, linewidth=1)
        ax.plot(risks.index, risks["risk"], "s-", color=RED, markersize=4)
        ax.set(xlabel=plain(risks.index.name), ylabel=plain(self.risk_label), ylim=(0, 1))
        ax.yaxis.set_major_formatter(PercentFormatter(1))

        self.levels_ax_ = above = ax.inset_axes((0, 1.1, 1, 0.75), sharex=ax)
        above.spines[["top", "right"]].set_visible(False)
        above.tick_params(labelbottom=False)
        above.plot(self.levels.index, self.levels, "o-", color=BLUE, markersize=4)
        above.set_ylabel(plain(self.levels.name))
        above.set_title(plain(self.title), loc="left", fontsize="medium")
        positive = self.levels[self.levels > 0]
        if positive.max() > _DECADE * positive.min():
            if len(positive) == len(self.levels):
                above.set_yscale("log")
            else:
                above.set_yscale("symlog", linthresh=10 ** np.floor(np.log10(positive.min())))
            above.yaxis.set_major_formatter("{x:g}")
        if self.end is not None:
            time, label = self.end
            for panel in (ax, above):
                panel.axvline(time, color=GREY, linestyle="--", linewidth=1)
            above.text(time, 1.02, plain(label), transform=above.get_xaxis_transform(), ha="right", fontsize="small")
