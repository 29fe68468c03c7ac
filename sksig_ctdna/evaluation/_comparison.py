"""The result of a comparison, and the rows of its summary."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import stdtr

from .._core.types import Floats
from ..cohort import show_some
from ._intervals import format_interval, jackknife_error, t_quantile, wilson_limits

SCORE, DIFFERENCE = ["score", "lower", "upper"], ["difference", "difference_lower", "difference_upper"]
SUMMARY_COLUMNS = ["metric", "estimator", *SCORE, *DIFFERENCE, "pvalue", "folds", "fit_seconds"]
SCORES_COLUMNS = ["metric", "estimator", "fold", "score", "fit_seconds"]

# Scores that vary less than this vary by rounding alone.
_NO_SPREAD = 1e-15


@dataclass(frozen=True, eq=False)
class Comparison:
    """The result of `compare` or `compare_validations`.

    Attributes
    ----------
    summary : DataFrame
        A row per metric and estimator: the ``score`` with ``lower`` and ``upper`` limits; the ``difference``
        from the reference with its limits and two-sided ``pvalue``, not adjusted for the number of rows; the
        ``folds`` in which the metric existed; and the mean ``fit_seconds``.
    scores : DataFrame
        A row per metric, estimator and fold. A score of the whole cohort has one row.
    reference : str
    confidence_level : float
    """

    summary: pd.DataFrame
    scores: pd.DataFrame
    reference: str
    confidence_level: float

    def __repr__(self) -> str:
        blocks = []
        for metric, rows in self.summary.set_index("estimator").rename_axis(None).groupby("metric", sort=False):
            columns = {
                "score": rows[SCORE].apply(format_interval, axis=1),
                "difference": rows[DIFFERENCE].apply(format_interval, axis=1),
                "p": rows["pvalue"].map("{:.2g}".format, na_action="ignore"),
                "fit (s)": rows["fit_seconds"].map("{:.3f}".format),
            }
            blocks.append(f"{metric}, against {self.reference!r}\n{pd.DataFrame(columns).to_string(na_rep='')}")
        return "\n\n".join(blocks)


class Estimate(NamedTuple):
    """A score, or a difference of scores, with a standard error from a t distribution."""

    value: float
    error: float
    degrees_of_freedom: int

    @classmethod
    def from_folds(cls, scores: Floats, overlap: float) -> Self:
        """Take the mean, with Nadeau and Bengio's variance. `overlap` is the test size over the training size."""
        scores = scores[~np.isnan(scores)]
        if len(scores) < 2:
            return cls(float(scores[0]) if len(scores) else np.nan, np.nan, 0)
        return cls(float(scores.mean()), np.sqrt(scores.var(ddof=1) * (1 / len(scores) + overlap)), len(scores) - 1)

    @classmethod
    def from_jackknife(cls, scores: Floats) -> Self:
        """Take the score of the whole cohort, which is followed by the scores with each block left out."""
        return cls(float(scores[0]), float(jackknife_error(scores[1:])), len(scores) - 2)

    def as_score(self, bounds: tuple[float, float], confidence_level: float, n_patients: int) -> list[float]:
        """Return the value and its limits. If the score is a share, or minus one, they are Wilson's."""
        quantile, low = t_quantile(confidence_level, self.degrees_of_freedom), bounds[0]
        if bounds[1] - low == 1 and not np.isnan(self.error):
            error = self.error if self.error > _NO_SPREAD else 0.0
            return [self.value, *(low + wilson_limits(self.value - low, error, quantile, n_patients))]
        return [self.value, *np.clip(self.value + quantile * self.error * np.array([-1, 1]), *bounds)]

    def as_difference(self, bounds: tuple[float, float], confidence_level: float) -> list[float]:
        """Return the value, its limits, and the p-value of its being zero, for two scores with these bounds."""
        margin, widest = self.error * t_quantile(confidence_level, self.degrees_of_freedom), bounds[1] - bounds[0]
        if self.error > _NO_SPREAD:
            pvalue = 2 * stdtr(self.degrees_of_freedom, -abs(self.value) / self.error)
        else:
            pvalue = 1.0 if self.value == 0 and not np.isnan(self.error) else np.nan
        return [self.value, *np.clip([self.value - margin, self.value + margin], -widest, widest), pvalue]


def read_reference(named: Mapping[str, object], reference: str | None, what: str) -> str:
    """Return the name that differences are taken from: by default the first."""
    if not isinstance(named, Mapping) or not named:
        raise TypeError(f"{what} must be a dict from names to {what}, with at least one entry.")
    reference = next(iter(named)) if reference is None else reference
    if reference not in named:
        raise ValueError(f"reference={reference!r} is not one of the {what}, {show_some(list(named), 20)}.")
    return reference
