"""Simple screening rules, calibrated on benign patients in the same way as the detector."""

from abc import abstractmethod
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import log_ndtr

from ..._core.estimator import all_or_nothing
from ..._core.parameters import check_choice, check_number, check_probability
from ..._core.types import Bools, Floats
from ...cohort import Cohort, Draws, SeriesClassifier, read_labels_of, show_some
from ...detection import MAX_LOOKBACK, Calibration, Looks, alarm_table, least_p, margin, read_n_looks
from ...signature import learn_floors, on_log_scale
from ._summaries import SUMMARIES, summarise

# Stands in for the variance of benign patients who are all alike.
_NO_VARIANCE = 1e-12


class _Rule(SeriesClassifier):
    """Reads one marker."""

    marker: str | None
    pos_label: Any

    @abstractmethod
    def _learn(self, draws: Draws, benign: Draws) -> None:
        """Learn from the cohort and from its benign patients."""

    @abstractmethod
    def _monitor(self, cohort: Cohort) -> pd.DataFrame:
        """Return the first alarms, given the draws of the rule's marker."""

    @all_or_nothing
    def fit(self, X: Any, y: Any) -> Self:
        """Learn what the rule needs from the benign patients."""
        cohort = self._learn_input(X)
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        check_choice("marker", self.marker, self.markers_ if len(self.markers_) > 1 else (None, *self.markers_))
        self._classes, malignant = read_labels_of(cohort, y, self.pos_label)
        self.classes_, draws = self._classes.labels, self._draws(cohort)
        self._looks = Looks.of(draws)
        self._learn(draws, draws.take(np.flatnonzero(~malignant)))
        return self

    def monitor(self, X: Any) -> pd.DataFrame:
        """Apply the rule at each draw after time zero, and return first alarms as the detector's `monitor` does."""
        cohort = self._check_input(X)
        return self._monitor(Cohort(self._looks.read(self._draws(cohort)), cohort.ids))

    def _draws(self, cohort: Cohort) -> Draws:
        cohort.require_non_negative(type(self).__name__)
        return cohort.draws.select([0 if self.marker is None else self.markers_.index(self.marker)])

    def _whole_series(self, X: Any) -> Draws:
        cohort = self._check_input(X)
        draws = self._looks.read(self._draws(cohort))
        if not draws.lengths.all():
            patients = show_some(cohort.index[draws.lengths == 0])
            raise ValueError(f"Patient {patients} has no draws of {show_some(draws.markers)} that the rule reads.")
        return draws


class AnyPositiveRule(_Rule):
    """Flag a patient in whom the marker was detected at any draw. It has no false-alarm rate to set.

    A draw that the laboratory called negative has level 0, so it is never positive.

    Parameters
    ----------
    detected_above : float
        A draw is positive if its level is above this.
    marker : str, optional
        Which marker to read. It must be given if there are several.
    pos_label : label, optional

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> rule = sg.evaluation.AnyPositiveRule().fit([[0, 0], [0, 4]], [0, 1])
    >>> rule.predict([[0, 0], [1, 0]]).tolist()
    [0, 1]
    """

    def __init__(self, *, detected_above: float = 0, marker: str | None = None, pos_label: Any = None) -> None:
        self.detected_above = detected_above
        self.marker = marker
        self.pos_label = pos_label

    def _learns_scale(self) -> bool:
        return False

    def _learn(self, draws: Draws, benign: Draws) -> None:
        check_number("detected_above", self.detected_above, 0)

    def _positive(self, draws: Draws) -> Bools:
        return draws.is_positive(self.detected_above)[:, 0]

    def _monitor(self, cohort: Cohort) -> pd.DataFrame:
        is_look = self._looks.rows(cohort.draws)
        return alarm_table(cohort, is_look & self._positive(cohort.draws), is_look)

    def _margin(self, X: Any) -> Floats:
        draws = self._whole_series(X)
        return draws.sum_by_patient(self._positive(draws)) - 0.5


class _CalibratedRule(_Rule):
    """Ranks a standardised statistic of the log levels among those of the benign patients."""

    alpha: float
    n_looks: str | int

    @abstractmethod
    def _learn_statistic(self, benign: Draws) -> int:
        """Learn from the benign patients' log levels. Return how many of the latest draws the statistic needs."""

    @abstractmethod
    def _standardised(self, draws: Draws) -> Floats:
        """Return each patient's statistic, NaN for one with no draws."""

    def _learn(self, draws: Draws, benign: Draws) -> None:
        check_probability("alpha", self.alpha)
        if not len(benign := benign.take(np.flatnonzero(benign.lengths))):
            raise ValueError(f"No benign patient has draws of {show_some(draws.markers)}.")
        self.floor_ = learn_floors(draws)
        benign = on_log_scale(benign, self.floor_)
        lookback = self._learn_statistic(benign)
        self.calibration_ = Calibration.of(self._score, benign, draws, read_n_looks(self.n_looks), lookback)

    def _score(self, draws: Draws) -> Floats:
        scores: Floats = -log_ndtr(-self._standardised(draws))
        return scores

    def _monitor(self, cohort: Cohort) -> pd.DataFrame:
        draws = on_log_scale(cohort.draws, self.floor_)
        log_p = self.calibration_.monitored_log_p(self._score, draws)
        table = alarm_table(cohort, margin(log_p, self.alpha) > 0, ~np.isnan(log_p))
        return table.assign(p_adjusted=least_p(draws, log_p), beyond_plan=self.calibration_.beyond_plan(draws))

    def _margin(self, X: Any) -> Floats:
        draws = on_log_scale(self._whole_series(X), self.floor_)
        margins: Floats = np.log1p(self._score(draws)) - np.log1p(self.calibration_.final.score_needed(self.alpha))
        return margins


class ThresholdRule(_CalibratedRule):
    """Flag a patient whose last value, maximum or slope, on the log scale, is above that of most benign patients.

    Parameters
    ----------
    statistic : {"last", "maximum", "slope"}
        Or any other feature of `SummaryTransformer`.
    alpha : float
        The false-alarm rate.
    n_looks : "auto" or int
        The planned number of looks, as for `SkellamNullDetector`.
    marker : str, optional
        Which marker to read. It must be given if there are several.
    pos_label : label, optional

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> rule = sg.evaluation.ThresholdRule().fit([[1, 2], [3, 3], [2, 2], [2, 1], [2, 30]], [0, 0, 0, 0, 1])
    >>> rule.predict([[20, 3], [1, 20]]).tolist()
    [0, 1]
    """

    def __init__(
        self,
        statistic: str = "last",
        *,
        alpha: float = 0.05,
        n_looks: str | int = "auto",
        marker: str | None = None,
        pos_label: Any = None,
    ) -> None:
        self.statistic = statistic
        self.alpha = alpha
        self.n_looks = n_looks
        self.marker = marker
        self.pos_label = pos_label

    def _learn_statistic(self, benign: Draws) -> int:
        check_choice("statistic", self.statistic, SUMMARIES)
        statistics = self._statistics(benign)
        self.mean_, self.variance_ = float(statistics.mean()), max(float(statistics.var()), _NO_VARIANCE)
        return 1 if self.statistic == "last" else MAX_LOOKBACK

    def _standardised(self, draws: Draws) -> Floats:
        z: Floats = (self._statistics(draws) - self.mean_) / np.sqrt(self.variance_)
        return z

    def _statistics(self, draws: Draws) -> Floats:
        return summarise(draws)[:, SUMMARIES.index(self.statistic)]


class EmpiricalBayesRule(_CalibratedRule):
    """The parametric empirical Bayes screening rule.

    On the log scale, the last draw is compared with what the patient's earlier draws and the benign population
    together predict. The more earlier draws there are, the more they count.

    Parameters
    ----------
    alpha : float
        The false-alarm rate.
    n_looks : "auto" or int
        The planned number of looks, as for `SkellamNullDetector`.
    marker : str, optional
        Which marker to read. It must be given if there are several.
    pos_label : label, optional

    Attributes
    ----------
    mean_, within_variance_, between_variance_ : float
        Of the benign patients' log levels.

    References
    ----------
    McIntosh and Urban (2003). A parametric empirical Bayes method for cancer screening using longitudinal
    observations of a biomarker. Biostatistics 4.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.make_ctdna(300, random_state=0)
    >>> sg.evaluation.EmpiricalBayesRule().fit(X, y).score(X, y) > 0.9
    True
    """

    def __init__(
        self, *, alpha: float = 0.05, n_looks: str | int = "auto", marker: str | None = None, pos_label: Any = None
    ) -> None:
        self.alpha = alpha
        self.n_looks = n_looks
        self.marker = marker
        self.pos_label = pos_label

    def _learn_statistic(self, benign: Draws) -> int:
        levels, lengths = benign.values[:, 0], benign.lengths
        means = benign.sum_by_patient(levels) / lengths
        squares = np.sum((levels - np.repeat(means, lengths)) ** 2)
        self.mean_ = float(means.mean())
        self.within_variance_ = max(float(squares / max(len(levels) - len(means), 1)), _NO_VARIANCE)
        spread = np.sum((means - self.mean_) ** 2) / max(len(means) - 1, 1)
        self.between_variance_ = max(float(spread - self.within_variance_ * np.mean(1 / lengths)), 0.0)
        return MAX_LOOKBACK

    def _standardised(self, draws: Draws) -> Floats:
        within, between, n_earlier = self.within_variance_, self.between_variance_, draws.lengths - 1
        deviations = draws.values[:, 0] - self.mean_
        last = deviations[draws.offsets[1:] - 1]
        trust = between / (within + n_earlier * between)  # the weight of each earlier draw
        scores: Floats = (last - trust * (draws.sum_by_patient(deviations) - last)) / np.sqrt(within * (1 + trust))
        return scores
