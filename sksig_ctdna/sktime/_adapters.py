"""Our estimators as sktime's, whose classes cannot share a base with scikit-learn's."""

from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.base import clone
from sktime.classification.base import BaseClassifier
from sktime.transformations.base import BaseTransformer

from .._core.types import Array
from ..cohort import as_trajectories, check_same_patients
from ..detection import SkellamNullDetector
from ..signature import LogSignatureTransformer, SignatureTransformer


class SktimeTransformer(BaseTransformer):
    """Use a signature transformer in sktime's pipelines. It turns each series into one row.

    Parameters
    ----------
    transformer : one of this package's transformers, optional
        By default, ``SignatureTransformer()``.

    Examples
    --------
    >>> import numpy as np, sksig_ctdna as sg
    >>> sg.sktime.SktimeTransformer().fit_transform(np.ones((4, 1, 5))).shape
    (4, 6)
    """

    _tags: ClassVar[dict[str, Any]] = {
        "authors": "sksig_ctdna",
        "scitype:transform-input": "Series",
        "scitype:transform-output": "Primitives",
        "X_inner_mtype": "pd-multiindex",
        "fit_is_empty": False,
        "capability:multivariate": True,
        "capability:unequal_length": True,
        "capability:missing_values": True,
        "capability:categorical_in_X": False,
    }

    def __init__(self, transformer: Any = None) -> None:
        self.transformer = transformer
        super().__init__()

    def _fit(self, X: pd.DataFrame, y: Any = None) -> "SktimeTransformer":
        self.transformer_ = (SignatureTransformer() if self.transformer is None else clone(self.transformer)).fit(X)
        return self

    def _transform(self, X: pd.DataFrame, y: Any = None) -> pd.DataFrame:
        series = as_trajectories(X)
        features = np.asarray(self.transformer_.transform(series))
        return pd.DataFrame(features, index=series.index, columns=self.transformer_.get_feature_names_out())

    @classmethod
    def get_test_params(cls, parameter_set: str = "default") -> list[dict[str, Any]]:
        """Return the settings that sktime's own checks run."""
        return [{}, {"transformer": LogSignatureTransformer(3, basepoint=True)}]


class SktimeDetector(BaseClassifier):
    """Use `SkellamNullDetector` as an sktime classifier.

    sktime gives every classifier a ``predict_proba``. Here it returns 0 or 1: the call, and no probability of disease.
    Given one class only, sktime warns and always predicts it, so fit on benign patients alone without this adapter.

    Parameters
    ----------
    detector : SkellamNullDetector, optional
        If it has a `pos_label`, y may have several other classes. All count as benign, and a patient who is not
        flagged gets the commonest.
    to_levels : callable, optional
        Turns the panel's values into levels, which cannot be negative: ``numpy.exp`` for a panel of logarithms.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.make_ctdna(100, random_state=0)
    >>> panel = sg.sktime.to_panel(X)
    >>> sg.sktime.SktimeDetector().fit(panel, y).predict(panel).shape
    (100,)
    """

    _tags: ClassVar[dict[str, Any]] = {
        "authors": "sksig_ctdna",
        "X_inner_mtype": "pd-multiindex",
        "capability:multivariate": True,
        "capability:unequal_length": True,
        "capability:missing_values": True,
    }

    def __init__(self, detector: SkellamNullDetector | None = None, to_levels: Any = None) -> None:
        self.detector = detector
        self.to_levels = to_levels
        super().__init__()

    def fit(self, X: Any, y: Any) -> "SktimeDetector":
        """Fit as sktime does, matching y by position, unless y lists the panel's own patients in another order."""
        if isinstance(X, pd.DataFrame) and isinstance(y, pd.Series | pd.DataFrame):
            ids = X.index.get_level_values(0).unique()
            if set(ids) == set(y.index):
                check_same_patients(ids, y)
        super().fit(X, y)
        return self

    def _fit(self, X: pd.DataFrame, y: Array) -> "SktimeDetector":
        detector = SkellamNullDetector() if self.detector is None else clone(self.detector)
        # sktime's loaders read every label as text, so "1" answers to pos_label=1.
        if detector.pos_label is not None and (malignant := y.astype(str) == str(detector.pos_label)).any():
            detector.set_params(pos_label=y[malignant][0])
            y = np.where(malignant, y, pd.Series(y[~malignant]).mode()[0])
        self.detector_ = detector.fit(self._levels(X), y)
        return self

    def _predict(self, X: pd.DataFrame) -> Array:
        return np.asarray(self.detector_.predict(self._levels(X)))

    def _levels(self, X: pd.DataFrame) -> pd.DataFrame:
        return X if self.to_levels is None else self.to_levels(X)

    @classmethod
    def get_test_params(cls, parameter_set: str = "default") -> list[dict[str, Any]]:
        """Return the settings that sktime's own checks run."""
        detectors = SkellamNullDetector(pos_label=1), SkellamNullDetector(null="permutation", pos_label=1)
        return [{"detector": detector, "to_levels": np.abs} for detector in detectors]
