"""The base of every estimator that reads series."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._core.types import Floats
from ._columns import show_some
from ._conversion import UNNAMED, Cohort, to_cohort


class SeriesEstimator(BaseEstimator):
    """Remembers the markers and exposure seen in `fit`, and holds later input to them."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.three_d_array = True
        return tags

    def _learn_input(self, X: Any) -> Cohort:
        cohort = to_cohort(X)
        self.markers_ = cohort.draws.markers
        self.n_features_in_ = cohort.width or (X.shape[1] if isinstance(X, pd.DataFrame) else 1)
        if isinstance(X, pd.DataFrame) and all(isinstance(label, str) for label in X.columns):
            self.feature_names_in_ = np.asarray(X.columns, dtype=object)
        self._has_exposure, self._width = cohort.draws.has_exposure, cohort.width
        return cohort

    def _by_patient(self, features: Floats, cohort: Cohort, X: Any) -> Any:
        """Label the features of a panel with a row per draw, whose index `set_output` would otherwise reuse."""
        if isinstance(X, pd.DataFrame | pd.Series) and X.index.nlevels > cohort.index.nlevels:
            return pd.DataFrame(features, cohort.ids, self.get_feature_names_out())
        return features

    def _check_input(self, X: Any) -> Cohort:
        check_is_fitted(self)
        cohort, estimator = to_cohort(X), type(self).__name__
        markers = cohort.draws.markers
        if cohort.width and self._width and cohort.width != self._width:
            raise ValueError(
                f"X has {cohort.width} features, but {estimator} is expecting {self._width} features as input. "
                "For another schedule, mark missed draws with NaN, or pass as_trajectories(X)."
            )
        if cohort.draws.has_exposure != self._has_exposure:
            was, now = ("with", "none") if self._has_exposure else ("without", "one")
            raise ValueError(
                f"{estimator} was fitted {was} an exposure, but {show_some(markers)} of patient "
                f"{show_some(cohort.index)} has {now}, so the levels are in different units. "
                "Pass the same exposure to to_trajectories both times."
            )
        if markers == self.markers_ or (len(markers) == len(self.markers_) == 1 and UNNAMED in markers + self.markers_):
            return cohort
        if sorted(markers) != sorted(self.markers_):
            raise ValueError(
                f"X has the markers {show_some(markers)}, but {estimator} was fitted on {show_some(self.markers_)}."
            )
        return replace(cohort, draws=cohort.draws.select([markers.index(name) for name in self.markers_]))
