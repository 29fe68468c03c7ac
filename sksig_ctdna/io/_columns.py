"""What a fitted ColumnTransformer does, without its private attributes, which differ between versions."""

from typing import Any, NoReturn

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import FunctionTransformer

from .._core.types import Array
from .._core.wrappers import steps_of
from ..cohort import as_pandas, show_some, trajectory_columns

#: A name; a fitted transformer, or None to pass the columns through; and one column or a tuple of them.
Part = tuple[str, Any, Any]


class LockedColumns(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Stands in for a ``ColumnTransformer`` in a loaded pipeline. It needs only the columns that it reads."""

    def __init__(
        self, parts: tuple[Part, ...], input_names: Array | None, output_names: Array, gives_frames: bool
    ) -> None:
        self.parts = parts
        self.input_names = input_names
        self.output_names = output_names
        self.gives_frames = gives_frames

    def __sklearn_is_fitted__(self) -> bool:
        return True

    @property
    def feature_names_in_(self) -> Array:
        """The columns of X in `fit`."""
        if self.input_names is None:
            raise AttributeError("It was fitted on columns without names.")
        return self.input_names

    def fit(self, X: Any, y: Any = None) -> NoReturn:
        """Refuse: the settings of the original are not in the file."""
        raise TypeError("A loaded pipeline with a ColumnTransformer is locked. To fit again, build it anew.")

    def transform(self, X: Any) -> Any:
        """Return the features of each part, side by side."""
        table = pd.DataFrame(as_pandas(X))
        if self.input_names is None:
            table = table.set_axis(range(table.shape[1]), axis=1)
        needed = pd.Index([column for _, _, columns in self.parts for column in np.ravel(columns).tolist()])
        absent, spare = needed.difference(table.columns), pd.Index(trajectory_columns(table)).difference(needed)
        if len(absent) == len(spare) == 1 and absent[0] in self._series_labels():
            # Trajectories are known by their markers, which the step checks, so the column may have any name.
            table = table.rename(columns={spare[0]: absent[0]})
        elif len(absent):
            raise ValueError(f"X lacks the columns {show_some(absent)}, which the model reads.")
        blocks = []
        for _, step, columns in self.parts:
            block = table[list(columns) if isinstance(columns, tuple) else columns]
            blocks.append(block if step is None else step.transform(block))
        if not self.gives_frames:
            return np.hstack(blocks)
        features = pd.concat([pd.DataFrame(block).set_axis(table.index) for block in blocks], axis=1)
        return features.set_axis(self.output_names, axis=1)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Return the names that the original gave its features."""
        return self.output_names

    def _series_labels(self) -> list[Any]:
        readers = [part for part in self.parts if hasattr(steps_of(part[1])[0], "markers_")]
        return [label for _, _, columns in readers for label in np.ravel(columns).tolist()]


def parts_of(model: Any) -> tuple[Part, ...]:
    """Return the parts of a fitted ColumnTransformer that give features, with their columns by name."""
    if isinstance(model, LockedColumns):
        return model.parts
    if model.transformer_weights:
        raise TypeError("A ColumnTransformer with transformer_weights cannot be locked.")
    names = getattr(model, "feature_names_in_", range(model.n_features_in_))
    labels, parts = pd.Series(list(names), list(names), dtype=object), []
    for name, step, columns in model.transformers_:
        keys = [columns.start, columns.stop] if isinstance(columns, slice) else np.ravel(columns).tolist()
        chosen = (labels.loc if any(isinstance(key, str) for key in keys) else labels.iloc)[columns]
        is_identity = isinstance(step, FunctionTransformer) and step.func is None and step.feature_names_out
        passes = step == "passthrough" or is_identity  # a fit turns "passthrough" into such a transformer
        if step != "drop" and np.size(chosen):
            parts.append((name, None if passes else step, tuple(chosen) if isinstance(chosen, pd.Series) else chosen))
    return tuple(parts)
