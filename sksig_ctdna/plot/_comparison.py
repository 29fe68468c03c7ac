"""A comparison as a forest plot."""

from typing import Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from .._core.parameters import check_flags
from ..evaluation import Comparison, format_interval
from ._display import BLUE, GREY, Display, choose, plain


class ComparisonDisplay(Display):
    """Each estimator's score, or its difference from the reference, with a corrected interval.

    Parameters
    ----------
    estimates : DataFrame
        Three columns, the estimate and its limits, indexed by estimator.
    baseline : float
        Where the reference lies.
    label : str

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.make_ctdna(100, random_state=0)
    >>> estimators = {"last value": sg.evaluation.ThresholdRule(), "detector": sg.SkellamNullDetector()}
    >>> comparison = sg.evaluation.compare(estimators, X, y)
    >>> display = sg.plot.ComparisonDisplay.from_comparison(comparison, metric="AUC")
    """

    def __init__(self, estimates: pd.DataFrame, *, baseline: float, label: str) -> None:
        self.estimates = estimates
        self.baseline = baseline
        self.label = label
        self._size = (7.0, 1.0 + 0.35 * len(estimates))

    @classmethod
    def from_comparison(
        cls, comparison: Comparison, *, metric: str | None = None, differences: bool = True, ax: Axes | None = None
    ) -> Self:
        """Plot one metric, by default the first: as paired differences, or as scores."""
        check_flags(differences=differences)
        metrics, reference = list(comparison.summary["metric"].unique()), comparison.reference
        metric = metrics[choose("metric", metric, metrics)]
        rows = comparison.summary[comparison.summary["metric"] == metric].set_index("estimator")
        interval = f"{100 * comparison.confidence_level:g}% CI"
        if not differences:
            estimates, baseline = rows[["score", "lower", "upper"]], rows.loc[reference, "score"]
            return cls(estimates, baseline=baseline, label=f"{metric} ({interval})").plot(ax)
        estimates = rows[["difference", "difference_lower", "difference_upper"]].drop(index=reference)
        return cls(estimates, baseline=0, label=f"{metric}, less that of {reference} ({interval})").plot(ax)

    def _draw(self, ax: Axes) -> None:
        estimate, lower, upper = self.estimates.to_numpy(float).T
        rows = np.arange(len(estimate))
        ax.axvline(self.baseline, color=GREY, linestyle="--", linewidth=1)
        ax.hlines(rows, lower, upper, color=BLUE)
        ax.plot(estimate, rows, "s", color=BLUE, markersize=5)
        for row, values in enumerate(self.estimates.to_numpy(float)):
            text = format_interval(values).replace("-", "−")
            ax.text(1.02, row, text, transform=ax.get_yaxis_transform(), va="center", fontsize="small")
        ax.set_yticks(rows, [plain(name) for name in self.estimates.index])
        ax.set(xlabel=plain(self.label), ylim=(len(rows) - 0.4, -0.6))
        ax.spines["left"].set_visible(False)
        ax.tick_params(left=False)
        ax.locator_params(axis="x", nbins=5)
