"""The plain features that signatures have to beat."""

from abc import abstractmethod
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from ..._core.estimator import all_or_nothing
from ..._core.parameters import check_flags, check_integer
from ..._core.types import Array, Floats
from ...cohort import Draws
from ...signature import LogScaleTransformer
from ...stats import divide

SUMMARIES = ("first", "last", "maximum", "mean", "change", "slope", "last minus mean")


def summarise(draws: Draws) -> Floats:
    """Return patients × `SUMMARIES` for one marker. They are NaN for a patient in whom it was never measured."""
    result, measured = np.full((len(draws), len(SUMMARIES)), np.nan), np.flatnonzero(draws.lengths)
    draws = draws.take(measured)
    levels, starts, lengths = draws.levels[:, 0], draws.offsets[:-1], draws.lengths
    first, last, mean = levels[starts], levels[draws.offsets[1:] - 1], draws.sum_by_patient(levels) / lengths
    times = draws.times - np.repeat(draws.sum_by_patient(draws.times) / lengths, lengths)
    slope = divide(draws.sum_by_patient(times * (levels - np.repeat(first, lengths))), draws.sum_by_patient(times**2))
    highest = np.maximum.reduceat(levels, starts)
    result[measured] = np.column_stack([first, last, highest, mean, last - first, slope, last - mean])
    return result


class _PerMarker(LogScaleTransformer):
    """Computes the same features of each marker, on its own draws."""

    @abstractmethod
    def _features(self, draws: Draws) -> Floats:
        """Return patients × features of one marker."""

    @abstractmethod
    def _names(self) -> list[str]:
        """Name those features, and check the parameters that they depend on."""

    @all_or_nothing
    def fit(self, X: Any, y: Any = None) -> Self:
        """Note the markers, and learn the floor of the log scale."""
        check_flags(log=self.log)
        self._names()
        self._learn_scale(self._learn_input(X))
        return self

    def transform(self, X: Any) -> Any:
        """Return patients × features, marker by marker."""
        cohort = self._check_input(X)
        draws = self._scaled(cohort)
        features = np.hstack([self._features(draws.select([marker])) for marker in range(len(self.markers_))])
        return self._by_patient(features, cohort, X)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Name the features in words."""
        check_is_fitted(self)
        scale = "log " if self.log else ""
        return np.array([f"{scale}{marker} {name}" for marker in self.markers_ for name in self._names()], dtype=object)


class SummaryTransformer(_PerMarker):
    """Each marker's first, last, maximum and mean level, its change, its slope, and its last less its mean.

    Follow-up length and the number of draws are left out, because they leak the outcome.

    Parameters
    ----------
    log : bool
        Use the log scale of `SignatureTransformer`.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> sg.evaluation.SummaryTransformer(log=False).fit_transform([[1, 5, 3]]).tolist()
    [[1.0, 3.0, 5.0, 3.0, 2.0, 1.0, 0.0]]
    """

    def __init__(self, *, log: bool = True) -> None:
        self.log = log

    def _features(self, draws: Draws) -> Floats:
        return summarise(draws)

    def _names(self) -> list[str]:
        return list(SUMMARIES)


class GridTransformer(_PerMarker):
    """Each marker interpolated at evenly spaced times from its first draw to its last.

    Parameters
    ----------
    n_points : int
    log : bool
        Use the log scale of `SignatureTransformer`.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> sg.evaluation.GridTransformer(5, log=False).fit_transform([[1, 5, 3]]).tolist()
    [[1.0, 3.0, 5.0, 4.0, 3.0]]
    """

    def __init__(self, n_points: int = 16, *, log: bool = True) -> None:
        self.n_points = n_points
        self.log = log

    def _features(self, draws: Draws) -> Floats:
        grid, result = np.linspace(0, 1, self.n_points), np.full((len(draws), self.n_points), np.nan)
        levels = draws.levels[:, 0]
        for patient in np.flatnonzero(draws.lengths):
            rows = slice(draws.offsets[patient], draws.offsets[patient + 1])
            times = draws.times[rows] - draws.times[rows.start]
            result[patient] = np.interp(grid * times[-1], times, levels[rows])
        return result

    def _names(self) -> list[str]:
        return [f"at point {point}" for point in range(check_integer("n_points", self.n_points, 2, 10_000))]
