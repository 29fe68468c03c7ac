"""The decision curve."""

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from ._display import GREY, ORANGE
from ._validation import ValidationDisplay


class NetBenefitDisplay(ValidationDisplay):
    """The net benefit of acting on every risk that reaches a threshold, beside acting on all and on none.

    Parameters
    ----------
    validation : Validation

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> model = sg.DynamicRiskModel(730, event_of_interest=2)
    >>> validation = sg.evaluation.validate(model, *sg.datasets.load_pbcseq())
    >>> display = sg.plot.NetBenefitDisplay.from_validation(validation)
    """

    def _draw(self, ax: Axes) -> None:
        table = self.validation.net_benefit
        # Past the highest risk the model acts on nobody, so one more threshold shows all there is.
        table = table.iloc[: table.index.searchsorted(self.validation.predictions["risk"].max(), "right") + 1]
        self._band(ax, table)
        ax.plot(table.index, table["treat_all"], color=ORANGE, linestyle="--", label="act on all")
        ax.axhline(0, color=GREY, linestyle=":", label="act on none")
        top = 1.05 * self.validation.summary.loc["observed risk"].max()  # no net benefit exceeds the risk
        ax.set(xlabel=f"Threshold of risk {self._within}", ylabel="Net benefit (true positives per prediction)")
        ax.set(xlim=(0, None), ylim=(-0.2 * top, top))
        ax.xaxis.set_major_formatter(PercentFormatter(1))
        ax.legend(frameon=False, fontsize="small")
