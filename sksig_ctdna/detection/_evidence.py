"""The detector's evidence as features."""

from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin, clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._core.estimator import all_or_nothing
from .._core.types import Array
from ..cohort import SeriesEstimator
from ._detector import SkellamNullDetector
from ._results import by_coefficient
from ._rise import RiseTest


class EvidenceTransformer(TransformerMixin, SeriesEstimator):
    """The evidence of a rise, as -log10 of each coefficient's p-value and of the adjusted one.

    The detector is fitted without y, so these features can feed `PatternRiskGrouper` without voiding its guarantee.

    Parameters
    ----------
    detector : SkellamNullDetector, optional

    Attributes
    ----------
    detector_ : SkellamNullDetector

    References
    ----------
    Vaucher and Chrétien (2025). Detecting malignant dynamics on very few blood samples using signature
    coefficients. arXiv:2506.09097.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, _ = sg.datasets.make_ctdna(100, random_state=0)
    >>> sg.EvidenceTransformer().fit(X).get_feature_names_out()[[1, -1]].tolist()
    ['evidence of ctdna rise (12)', 'evidence of ctdna rise']
    """

    def __init__(self, detector: SkellamNullDetector | None = None) -> None:
        self.detector = detector

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        return tags

    @all_or_nothing
    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit the detector on X alone. y is ignored."""
        if not isinstance(self.detector, SkellamNullDetector | None):
            raise TypeError(f"detector must be a SkellamNullDetector, got {self.detector!r}.")
        if self.detector is not None and self.detector.basepoint not in ("auto", False):
            raise ValueError(
                "EvidenceTransformer ignores y, so its detector cannot have basepoint=True. For the level as a "
                "feature, use SignatureTransformer(basepoint=True)."
            )
        self._learn_input(X)
        self.detector_ = self._new_detector().fit(X)
        return self

    def get_state(self) -> dict[str, Any]:
        """Return what `save` stores: the state of its detector."""
        return super().get_state() | {"detector": self.detector_.get_state()}

    def set_state(self, state: dict[str, Any]) -> Self:
        """Take what `get_state` gave, in place of a fit."""
        super().set_state(state)
        self.detector_ = self._new_detector().set_state(state["detector"])
        if self.detector_.markers_ != self.markers_:
            raise ValueError("the transformer and its detector must have the same markers")
        return self

    def transform(self, X: Any) -> Any:
        """Return patients × (coefficients + 1)."""
        cohort = self._check_input(X)
        model, draws = self.detector_.model_, self.detector_._as_read(cohort).draws
        log_p = [by_coefficient(model, draws, RiseTest.log_p), model.combine(model.log_p(draws))]
        evidence = np.abs(np.column_stack(log_p)) / np.log(10)
        return self._by_patient(evidence, cohort, X)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Name the features in words."""
        check_is_fitted(self)
        subject = f"evidence of {self.markers_[0] if len(self.markers_) == 1 else 'a'} rise"
        return np.array([*(f"{subject} ({name})" for name in self.detector_.coefficients_), subject], dtype=object)

    def _new_detector(self) -> SkellamNullDetector:
        detector: SkellamNullDetector = SkellamNullDetector() if self.detector is None else clone(self.detector)
        detector.set_params(pos_label=None)
        return detector
