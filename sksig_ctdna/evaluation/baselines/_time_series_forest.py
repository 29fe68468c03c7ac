"""One of sktime's classifiers, as a plain scikit-learn estimator of trajectories."""

from typing import Any, Self

import numpy as np
from sklearn.pipeline import make_pipeline
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from ..._core.estimator import all_or_nothing
from ..._core.parameters import check_integer, make_rng
from ..._core.types import Array, Floats, Seed
from ...cohort import AlignedClassifierMixin, SeriesEstimator, check_same_length, check_same_patients
from ._summaries import GridTransformer


class TimeSeriesForest(AlignedClassifierMixin, SeriesEstimator):
    """sktime's time-series forest, on log levels interpolated to an even grid. Markers are laid end to end.

    Parameters
    ----------
    n_estimators : int
    random_state : int, RandomState, Generator or None

    References
    ----------
    Deng, Runger, Tuv and Martyanov (2013). A time series forest for classification and feature extraction.
    Information Sciences 239.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.make_ctdna(50, random_state=0)
    >>> sg.evaluation.TimeSeriesForest(10).fit(X, y).predict_proba(X).shape
    (50, 2)
    """

    def __init__(self, n_estimators: int = 100, *, random_state: Seed = 0) -> None:
        self.n_estimators = n_estimators
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        return tags

    def _learns_scale(self) -> bool:
        return False  # the grid warns of that

    @all_or_nothing
    def fit(self, X: Any, y: Any) -> Self:
        """Fit the forest."""
        from sklearn.impute import SimpleImputer
        from sktime.classification.interval_based import TimeSeriesForestClassifier

        cohort = self._learn_input(X)
        if y is None:
            raise ValueError("TimeSeriesForest requires y to be passed, but the target y is None.")
        labels = column_or_1d(y, warn=True)
        check_classification_targets(labels)
        check_same_length(len(cohort.draws), len(labels))
        check_same_patients(cohort.ids, y)
        size, seed = (
            check_integer("n_estimators", self.n_estimators, 1),
            int(make_rng(self.random_state).integers(2**31)),
        )
        self.grid_ = make_pipeline(GridTransformer(), SimpleImputer(keep_empty_features=True)).fit(X)
        self.forest_ = TimeSeriesForestClassifier(n_estimators=size, random_state=seed).fit(self._panel(X), labels)
        self.classes_ = self.forest_.classes_
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Return patients × classes."""
        self._check_input(X)
        return np.asarray(self.forest_.predict_proba(self._panel(X)))

    def predict(self, X: Any) -> Array:
        """Return each patient's likelier label."""
        likelier = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likelier])

    def _panel(self, X: Any) -> Floats:
        return np.asarray(self.grid_.transform(X))[:, None, :]
