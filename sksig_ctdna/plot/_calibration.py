"""Observed against predicted risk."""

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

from ._display import BLUE, GREY
from ._validation import ValidationDisplay


class CalibrationDisplay(ValidationDisplay):
    """The observed risk in quantile groups of the predicted risk, which should lie on the diagonal.

    Parameters
    ----------
    validation : Validation

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> model = sg.DynamicRiskModel(730, event_of_interest=2)
    >>> validation = sg.evaluation.validate(model, *sg.datasets.load_pbcseq())
    >>> display = sg.plot.CalibrationDisplay.from_validation(validation)
    """

    _size = (4.8, 5.0)

    def _draw(self, ax: Axes) -> None:
        table = self.validation.calibration
        top = min(1.05 * table[["predicted", "upper"]].max(axis=None), 1)
        ax.plot([0, top], [0, top], color=GREY, linestyle="--", linewidth=1, label="perfect calibration")
        ax.vlines(table["predicted"], table["lower"], table["upper"], color=BLUE, linewidth=1)
        ax.plot(table["predicted"], table["observed"], "o-", color=BLUE, ms=4, clip_on=False, label=self._model_label)
        ax.set(xlabel=f"Predicted risk {self._within}", ylabel="Observed risk", xlim=(0, top), ylim=(0, top))
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:g}%"))
        ax.legend(frameon=False, fontsize="small", loc="lower right")
        self._title(ax, "observed / expected", "calibration slope")
