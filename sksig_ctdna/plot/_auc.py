"""Discrimination over time."""

from matplotlib.axes import Axes

from ._display import GREY
from ._validation import ValidationDisplay


class TimeDependentAUCDisplay(ValidationDisplay):
    """The AUC for the event within each time, up to the horizon.

    Parameters
    ----------
    validation : Validation

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> model = sg.DynamicRiskModel(730, event_of_interest=2)
    >>> validation = sg.evaluation.validate(model, *sg.datasets.load_pbcseq())
    >>> display = sg.plot.TimeDependentAUCDisplay.from_validation(validation)
    """

    def _draw(self, ax: Axes) -> None:
        self._band(ax, self.validation.auc, marker="o", markersize=4)
        ax.axhline(0.5, color=GREY, linestyle="--", linewidth=1, label="chance")
        ax.set(xlabel=self._time_label, ylabel="Time-dependent AUC", xlim=(0, None), ylim=(None, 1))
        ax.legend(frameon=False, fontsize="small")
        self._title(ax, "AUC")
