"""A model beside its baselines, as a sentence, a table and a figure."""

from functools import partial

import numpy as np
import pandas as pd

from ..._core.words import count, decimal, interval, pvalue
from ...evaluation import Comparison
from ...plot import ComparisonDisplay
from .._document import Figure, Table
from ._study import Study

_SCORE, _DIFFERENCE = ["score", "lower", "upper"], ["difference", "difference_lower", "difference_upper"]
_three_places = partial(decimal, places=3)


def comparison_blocks(comparison: Comparison, figure_name: str) -> list[Table | Figure]:
    """Return the table and the forest plot of a comparison by one metric."""
    summary = comparison.summary
    metric, n_folds = summary["metric"].iloc[0], comparison.scores["fold"].nunique()
    cells = {
        "Model": summary["estimator"],
        metric[0].upper() + metric[1:]: [interval(row, _three_places) for row in summary[_SCORE].to_numpy()],
        f"Difference from {comparison.reference}": [
            interval(row, _three_places) for row in summary[_DIFFERENCE].to_numpy()
        ],
        "p": summary["pvalue"].map(pvalue),
    }
    caption = f"Mean {metric} over the same {n_folds} held-out folds, with 95% confidence intervals."
    draw = partial(ComparisonDisplay.from_comparison, comparison, differences=False)
    return [
        Table(f"{caption} P-values are not adjusted for the number of comparisons.", pd.DataFrame(cells)),
        Figure(figure_name, f"{caption} The dashed line is that of {comparison.reference}.", draw),
    ]


def comparison_finding(comparison: Comparison, name: str, baseline: str) -> str:
    """Say whether one estimator did better than the reference, which `baseline` describes."""
    row = comparison.summary.set_index("estimator").loc[name]
    difference, lower, upper = row[_DIFFERENCE].to_numpy(float)
    if np.isnan(lower):
        return f"Too few folds had events to compare it with {baseline}."
    verdict = "better than" if lower > 0 else "worse than" if upper < 0 else "neither clearly better nor worse than"
    size = interval((difference, lower, upper), _three_places, "95% CI")
    return f"It did {verdict} {baseline}: the difference in {row['metric']} was {size}."


def comparison_methods(study: Study) -> str:
    """Say how a comparison was made."""
    return (
        f"The comparison used {count(study.repeats, 'round')} of {study.folds}-fold cross-validation, with intervals "
        "corrected for the overlap of the training sets (Nadeau and Bengio, 2003)."
    )
