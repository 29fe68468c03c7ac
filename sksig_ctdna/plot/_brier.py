"""Prediction error over time."""

from matplotlib.axes import Axes

from ._display import GREY
from ._validation import ValidationDisplay


class BrierScoreDisplay(ValidationDisplay):
    """The Brier score up to the horizon, beside that of giving everyone the same risk. Lower is better.

    Parameters
    ----------
    validation : Validation

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> model = sg.DynamicRiskModel(730, event_of_interest=2)
    >>> validation = sg.evaluation.validate(model, *sg.datasets.load_pbcseq())
    >>> display = sg.plot.BrierScoreDisplay.from_validation(validation)
    """

    def _draw(self, ax: Axes) -> None:
        brier = self.validation.brier
        self._band(ax, brier, marker="o", markersize=4)
        ax.plot(brier.index, brier["without_model"], color=GREY, linestyle="--", label="one risk for everyone")
        ax.set(xlabel=self._time_label, ylabel="Brier score", xlim=(0, None), ylim=(0, None))
        ax.legend(frameon=False, fontsize="small")
        self._title(ax, "Brier score", "Brier skill")
