"""From any table of patients to the numeric matrix that a regression baseline needs."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PowerTransformer, RobustScaler

from ..._core.types import Floats
from ...cohort import as_pandas, trajectory_columns
from ...patterns import as_table, read_features, require_columns
from ._summaries import SummaryTransformer

# In standard deviations. A new patient far outside the training range would otherwise get an absurd hazard.
_FURTHEST = 5


class DesignMatrix(TransformerMixin, BaseEstimator):
    """Reads columns as the grouper does, so that a baseline sees the same information."""

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the categories, medians and scales."""
        table = as_table(as_pandas(X))
        self.n_features_in_, self.columns_ = table.shape[1], list(table.columns)
        self.summaries_ = {
            name: SummaryTransformer(log=not (table[name].array.draws.values < 0).any()).fit(table[name])
            for name in trajectory_columns(table)
        }
        self.features_, _ = read_features(table.drop(columns=list(self.summaries_)))
        numbers, _ = self._parts(table)
        # The median is removed first, because the power transform overflows on large or narrowly spread values.
        scaling = make_pipeline(
            SimpleImputer(strategy="median", keep_empty_features=True), RobustScaler(), PowerTransformer()
        )
        self.scaling_, self.incomplete_ = scaling.fit(numbers), np.isnan(numbers).any(axis=0)
        return self

    def transform(self, X: Any) -> Floats:
        """Return scaled numbers, indicators of missing ones, and a column per category."""
        table = as_table(X := as_pandas(X))
        if not isinstance(X, pd.DataFrame | pd.Series):
            if table.shape[1] != self.n_features_in_:
                raise ValueError(
                    f"X has {table.shape[1]} features, but CauseSpecificModel is expecting {self.n_features_in_} "
                    "features as input."
                )
            table.columns = self.columns_
        require_columns(table, self.columns_)
        numbers, indicators = self._parts(table)
        scaled = np.clip(self.scaling_.transform(numbers), -_FURTHEST, _FURTHEST)
        return np.hstack([scaled, np.isnan(numbers[:, self.incomplete_]), indicators])

    def _parts(self, table: pd.DataFrame) -> tuple[Floats, Floats]:
        numbers = [np.zeros((len(table), 1)), *(step.transform(table[name]) for name, step in self.summaries_.items())]
        indicators = [np.empty((len(table), 0))]
        for feature in self.features_:
            values = feature.read(table[feature.name])[:, None]
            if feature.ordered:
                numbers.append(values)
            else:
                indicators.append(np.equal(values, np.arange(len(feature.categories or ()))).astype(np.float64))
        return np.hstack(numbers), np.hstack(indicators)
