"""Simple screening rules, each with a threshold that holds a false-alarm rate."""

from abc import abstractmethod
from typing import Any, Self

import numpy as np
from scipy.special import ndtri

from ..._core.estimator import all_or_nothing
from ..._core.parameters import check_choice, check_probability
from ..._core.types import Floats
from ...cohort import Cohort, Draws, SeriesClassifier, read_labels_of, show_some
from ...signature import learn_floors, on_log_scale
from ._summaries import SUMMARIES, summarise


class _Rule(SeriesClassifier):
    """Flags a patient whose score on one marker is above a threshold."""

    alpha: float
    marker: str | None
    pos_label: Any

    @abstractmethod
    def _calibrate(self, benign: Draws) -> float:
        """Learn from the benign patients, and return the threshold."""

    @abstractmethod
    def _score(self, draws: Draws) -> Floats:
        """Return each patient's score."""

    @all_or_nothing
    def fit(self, X: Any, y: Any) -> Self:
        """Set the threshold from the benign patients."""
        check_probability("alpha", self.alpha)
        cohort = self._learn_input(X)
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        check_choice("marker", self.marker, self.markers_ if len(self.markers_) > 1 else (None, *self.markers_))
        self._classes, malignant = read_labels_of(cohort, y, self.pos_label)
        draws = self._draws(cohort)
        self.classes_, self.floor_ = self._classes.labels, learn_floors(draws)
        self.threshold_ = self._calibrate(on_log_scale(draws.take(np.flatnonzero(~malignant)), self.floor_))
        return self

    def _margin(self, X: Any) -> Floats:
        draws = self._draws(self._check_input(X))
        return self._score(on_log_scale(draws, self.floor_)) - self.threshold_ - 1e-12  # a tie is not flagged

    def _draws(self, cohort: Cohort) -> Draws:
        cohort.require_non_negative(type(self).__name__)
        draws = cohort.draws.select([0 if self.marker is None else self.markers_.index(self.marker)])
        if not draws.lengths.all():
            raise ValueError(f"Patient {show_some(cohort.index[draws.lengths == 0])} has no draws of {self.marker!r}.")
        return draws


class ThresholdRule(_Rule):
    """Flag a patient whose last value, maximum or slope, on the log scale, is above that of most benign patients.

    Parameters
    ----------
    statistic : {"last", "maximum", "slope"}
        Or any other feature of `SummaryTransformer`.
    alpha : float
        The false-alarm rate. With fewer than 1 / alpha benign patients, the threshold is their highest score.
    marker : str, optional
        Which marker to read. It must be given if there are several.
    pos_label : label, optional

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> rule = sg.evaluation.ThresholdRule().fit([[1, 2], [3, 3], [2, 9]], [0, 0, 1])
    >>> rule.predict([[9, 3], [1, 4]]).tolist()
    [0, 1]
    """

    def __init__(
        self, statistic: str = "last", *, alpha: float = 0.05, marker: str | None = None, pos_label: Any = None
    ) -> None:
        self.statistic = statistic
        self.alpha = alpha
        self.marker = marker
        self.pos_label = pos_label

    def _calibrate(self, benign: Draws) -> float:
        check_choice("statistic", self.statistic, SUMMARIES)
        rank = int(np.ceil((1 - self.alpha) * (len(benign) + 1) - 1e-9))
        return float(np.sort(self._score(benign))[min(rank, len(benign)) - 1])

    def _score(self, draws: Draws) -> Floats:
        return summarise(draws)[:, SUMMARIES.index(self.statistic)]


class EmpiricalBayesRule(_Rule):
    """The parametric empirical Bayes screening rule (McIntosh and Urban, Biostatistics, 2003).

    On the log scale, the last draw is compared with what the patient's earlier draws and the benign population
    together predict. The more earlier draws there are, the more they count.

    Parameters
    ----------
    alpha : float
        The false-alarm rate, if log levels are normal.
    marker : str, optional
        Which marker to read. It must be given if there are several.
    pos_label : label, optional

    Attributes
    ----------
    mean_, within_variance_, between_variance_ : float
        Of the benign patients' log levels.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.make_ctdna(300, random_state=0)
    >>> sg.evaluation.EmpiricalBayesRule().fit(X, y).score(X, y) > 0.9
    True
    """

    def __init__(self, *, alpha: float = 0.05, marker: str | None = None, pos_label: Any = None) -> None:
        self.alpha = alpha
        self.marker = marker
        self.pos_label = pos_label

    def _calibrate(self, benign: Draws) -> float:
        levels, lengths = benign.values[:, 0], benign.lengths
        means = benign.sum_by_patient(levels) / lengths
        squares = np.sum((levels - np.repeat(means, lengths)) ** 2)
        self.mean_ = float(means.mean())
        self.within_variance_ = max(float(squares / max(len(levels) - len(means), 1)), 1e-12)
        spread = np.sum((means - self.mean_) ** 2) / max(len(means) - 1, 1)
        self.between_variance_ = max(float(spread - self.within_variance_ * np.mean(1 / lengths)), 0.0)
        return float(ndtri(1 - self.alpha))

    def _score(self, draws: Draws) -> Floats:
        within, between, n_earlier = self.within_variance_, self.between_variance_, draws.lengths - 1
        deviations = draws.values[:, 0] - self.mean_
        last = deviations[draws.offsets[1:] - 1]
        trust = between / (within + n_earlier * between)  # the weight of each earlier draw
        scores: Floats = (last - trust * (draws.sum_by_patient(deviations) - last)) / np.sqrt(within * (1 + trust))
        return scores
