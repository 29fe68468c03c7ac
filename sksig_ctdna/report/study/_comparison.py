"""A model beside its baselines, as a sentence, a table and a figure."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..._core.words import interval, pvalue, score
from ...evaluation import Comparison
from ...plot import ComparisonDisplay
from .._document import Figure, Table

_SCORE, DIFFERENCE = ["score", "lower", "upper"], ["difference", "difference_lower", "difference_upper"]


def comparison_blocks(comparison: Comparison, figure_name: str) -> list[Table | Figure]:
    """Return the table and the forest plot of a comparison by one metric."""
    summary = comparison.summary
    metric, n_folds = summary["metric"].iloc[0], comparison.scores["fold"].nunique()
    cells = {
        "Model": summary["estimator"],
        metric[0].upper() + metric[1:]: [interval(row, score) for row in summary[_SCORE].to_numpy()],
        f"Difference from {comparison.reference}": [interval(row, score) for row in summary[DIFFERENCE].to_numpy()],
        "p": summary["pvalue"].map(pvalue),
    }
    caption = f"Mean {metric} over the same {n_folds} held-out folds, with 95% confidence intervals."
    draw = partial(ComparisonDisplay.from_comparison, comparison, differences=False)
    return [
        Table(f"{caption} P-values are not adjusted for the number of comparisons.", pd.DataFrame(cells)),
        Figure(figure_name, f"{caption} The dashed line is that of {comparison.reference}.", draw),
    ]


def gain_finding(gain: Sequence[float], baseline: str, metric: str, write: Any = score) -> str:
    """Say whether a method did better than a baseline, from their difference and its limits."""
    _, lower, upper = gain
    if np.isnan(lower):
        return f"There were too few events to compare it with {baseline}."
    verdict = "better than" if lower > 0 else "worse than" if upper < 0 else "neither clearly better nor worse than"
    return f"It did {verdict} {baseline}: the difference in {metric} was {interval(gain, write, '95% CI')}."
