"""The base of every classifier that calls a patient's series benign or malignant."""

from abc import abstractmethod
from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags

from .._core.types import Array, Floats
from ._alignment import check_same_patients, index_of
from ._labels import Classes, label_cells
from ._series_estimator import SeriesEstimator


class AlignedClassifierMixin(ClassifierMixin):
    """Scores only against labels that are about the same patients."""

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy of the calls."""
        check_same_patients(index_of(X), y)
        return float(super().score(X, label_cells(y), sample_weight))


class SeriesClassifier(AlignedClassifierMixin, SeriesEstimator):
    """Turns a margin of evidence into the user's own labels, whichever way those sort."""

    _classes: Classes

    @abstractmethod
    def _margin(self, X: Any) -> Floats:
        """Return a number for each patient that is positive for a malignant call."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        tags.classifier_tags.multi_class = False
        tags.classifier_tags.poor_score = True  # these test for a rise, and learn no boundary from y
        return tags

    def decision_function(self, X: Any) -> Floats:
        """Return the margin of each call. It is positive exactly where `predict` gives ``classes_[1]``."""
        margin = self._margin(X)
        return margin if self._classes.malignant else -margin

    def predict(self, X: Any) -> Array:
        """Return each patient's label."""
        flagged = self._margin(X) > 0
        return self._classes.labels[np.where(flagged, self._classes.malignant, 1 - self._classes.malignant)]
