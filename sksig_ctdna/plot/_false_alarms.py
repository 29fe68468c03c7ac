"""A detector's real false-alarm rate against the rate that it promises."""

from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, NullFormatter
from scipy.stats import binom

from .._core.types import Floats
from ..detection import SkellamNullDetector, held_out
from ..evaluation import final_step
from ._display import BLUE, GREY, Display


class FalseAlarmDisplay(Display):
    """The share of benign patients that one test flags, at every alpha.

    The band shows what chance allows in so many patients, and leaves out the error of the calibration itself. A curve
    well above it means too many false alarms.

    Parameters
    ----------
    pvalues : array
        The adjusted p-values of benign patients outside the calibration.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.make_ctdna(300, random_state=0)
    >>> display = sg.plot.FalseAlarmDisplay.from_estimator(sg.SkellamNullDetector().fit(X, y), X[y == 0])
    """

    _size = (4.8, 4.4)

    def __init__(self, pvalues: Floats) -> None:
        self.pvalues = pvalues

    @classmethod
    def from_estimator(
        cls, detector: SkellamNullDetector, X: Any, *, cv: int | str = "auto", ax: Axes | None = None
    ) -> Self:
        """Plot it for the benign patients X. `cv` is as for `NullFitDisplay`."""
        parts = held_out(*final_step(detector, X), cv)
        return cls(np.concatenate([fitted.test(part)["p_adjusted"] for fitted, part in parts])).plot(ax)

    def _draw(self, ax: Axes) -> None:
        n = len(self.pvalues)
        alphas = np.geomspace(min(1 / n, 0.01), 0.5, 200)
        shares = np.searchsorted(np.sort(self.pvalues), alphas, side="right") / n
        low, high = np.divide(binom.interval(0.95, n, alphas), n)
        ax.fill_between(alphas, low, high, color=GREY, alpha=0.25, linewidth=0, label="95% range if alpha is exact")
        ax.plot(alphas, alphas, color=GREY, linestyle="--", linewidth=1)
        ax.plot(alphas, shares, color=BLUE, label=f"{n:,} patients outside the calibration")
        ax.set(xscale="log", yscale="log", xlim=alphas[[0, -1]], ylim=(alphas[0] / 2, 1))
        ax.set(xlabel="False-alarm rate that was set (alpha)", ylabel="Benign patients flagged")
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:g}%"))
            axis.set_minor_formatter(NullFormatter())
        ax.legend(frameon=False, fontsize="small", loc="upper left")
