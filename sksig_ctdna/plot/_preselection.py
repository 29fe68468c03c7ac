"""The pre-selection curve."""

from typing import Self

import numpy as np
from matplotlib.axes import Axes
from sklearn.utils.validation import check_is_fitted

from ..patterns import PatternRiskGrouper, PreselectionCurve
from ._display import BLUE, RED, Display, choose

_LABELS = {
    "difference": "Difference in final incidence",
    "entropy": "Difference × entropy of the split",
    "standardised": "Difference / its standard error",
}


class PreselectionDisplay(Display):
    """A pre-selection measure over all descriptions, from the largest down, with its cut-off.

    Parameters
    ----------
    curve : PreselectionCurve
    measure : str

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.make_competing_risks(300, random_state=0)
    >>> grouper = sg.PatternRiskGrouper(method=sg.patterns.PublishedProcedure(n_bins=3)).fit(X, y)
    >>> display = sg.plot.PreselectionDisplay.from_estimator(grouper)
    """

    def __init__(self, curve: PreselectionCurve, *, measure: str) -> None:
        self.curve = curve
        self.measure = measure

    @classmethod
    def from_estimator(cls, grouper: PatternRiskGrouper, *, measure: str | None = None, ax: Axes | None = None) -> Self:
        """Plot one of the measures that a fitted grouper used, by default the first."""
        check_is_fitted(grouper)
        if not (measures := list(grouper.preselection_)):
            raise ValueError(
                "The grouper pre-selected nothing. Fit it with method=PublishedProcedure(), on enough patients."
            )
        measure = measures[choose("measure", measure, measures)]
        return cls(grouper.preselection_[measure], measure=measure).plot(ax)

    def _draw(self, ax: Axes) -> None:
        values, cutoff = self.curve.values, self.curve.cutoff
        ranks = np.unique(np.geomspace(1, len(values), 2000).round().astype(int))
        ax.plot(ranks, values[ranks - 1], color=BLUE)
        label = f"cut-off {cutoff:.3g}: {np.sum(values >= cutoff):,} of {len(values):,} pass"
        ax.axhline(cutoff, color=RED, linestyle="--", label=label)
        ax.set(xlabel="Rank of description", ylabel=_LABELS[self.measure], ylim=(0, None))
        ax.legend(frameon=False, fontsize="small")
