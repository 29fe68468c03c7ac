"""The base of every estimator that reads series."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._core.types import Floats
from ._conversion import Cohort, to_cohort
from ._frames import as_pandas
from ._protocol import Protocol
from ._training_data import TrainingData


class SeriesEstimator(BaseEstimator):
    """Remembers the markers, units and scale seen in `fit`, and holds later input to them."""

    training_data_: TrainingData
    #: Only a loaded model has one. Fitting it again forgets it.
    protocol_: Protocol
    #: Whether it has an answer for a patient whom the protocol leaves with no draw.
    _answers_without_draws = False

    @property
    def markers_(self) -> tuple[str, ...]:
        """The names of the markers seen in `fit`."""
        return self.training_data_.markers

    @property
    def units_(self) -> tuple[str | None, ...]:
        """The unit of each marker, or None where none was declared."""
        return self.training_data_.units

    def get_state(self) -> dict[str, Any]:
        """Return what `save` stores: all that the answers depend on, besides the parameters."""
        return {"series": self.training_data_.as_state()}

    def set_state(self, state: dict[str, Any]) -> Self:
        """Take what `get_state` gave, in place of a fit."""
        self.training_data_ = TrainingData.from_state(state["series"])
        return self

    def _learns_scale(self) -> bool:
        """Whether the answers depend on the scale of the data in `fit`, so that data on another get a warning."""
        return True

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.three_d_array = True
        return tags

    def _learn_input(self, X: Any) -> Cohort:
        cohort, X = to_cohort(X), as_pandas(X)
        self.training_data_ = TrainingData.of(cohort)
        self.n_features_in_ = cohort.width or (X.shape[1] if isinstance(X, pd.DataFrame) else 1)
        if isinstance(X, pd.DataFrame) and all(isinstance(label, str) for label in X.columns):
            self.feature_names_in_ = np.asarray(X.columns, dtype=object)
        return cohort

    def _by_patient(self, features: Floats, cohort: Cohort, X: Any) -> Any:
        """Label the features of a panel with a row per draw, whose index `set_output` would otherwise reuse."""
        if isinstance(X, pd.DataFrame | pd.Series) and X.index.nlevels > cohort.index.nlevels:
            return pd.DataFrame(features, cohort.ids, self.get_feature_names_out())
        return features

    def _check_input(self, X: Any) -> Cohort:
        check_is_fitted(self)
        cohort = self.training_data_.conform(to_cohort(X), type(self).__name__)
        if hasattr(self, "protocol_"):
            cohort = self.protocol_.apply(cohort, may_be_empty=self._answers_without_draws)
        if self._learns_scale() or (hasattr(self, "protocol_") and self.protocol_.landmark is not None):
            self.training_data_.question_scale(cohort.draws)
        return cohort
