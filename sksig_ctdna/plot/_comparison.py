"""A comparison as a forest plot."""

from typing import Self

import pandas as pd
from matplotlib.axes import Axes

from .._core.parameters import check_flags
from .._core.words import interval, score
from ..evaluation import Comparison
from ._display import Display, choose, plain
from ._forest import draw_forest, forest_size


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
        self._size = forest_size(len(estimates))

    @classmethod
    def from_comparison(
        cls, comparison: Comparison, *, metric: str | None = None, differences: bool = True, ax: Axes | None = None
    ) -> Self:
        """Plot one metric, by default the first: as paired differences, or as scores."""
        check_flags(differences=differences)
        metrics, reference = list(comparison.summary["metric"].unique()), comparison.reference
        metric = metrics[choose("metric", metric, metrics)]
        rows = comparison.summary[comparison.summary["metric"] == metric].set_index("estimator")
        limits = f"{100 * comparison.confidence_level:g}% CI"
        if not differences:
            estimates, baseline = rows[["score", "lower", "upper"]], rows.loc[reference, "score"]
            return cls(estimates, baseline=baseline, label=f"{metric} ({limits})").plot(ax)
        estimates = rows[["difference", "difference_lower", "difference_upper"]].drop(index=reference)
        return cls(estimates, baseline=0, label=f"{metric}, less that of {reference} ({limits})").plot(ax)

    def _draw(self, ax: Axes) -> None:
        estimates = self.estimates.to_numpy(float)
        draw_forest(ax, estimates, self.estimates.index, [interval(row, score) for row in estimates], self.baseline)
        ax.set_xlabel(plain(self.label))
        ax.locator_params(axis="x", nbins=5)
