"""The base of every transformer that can work on the log scale."""

from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils import Tags

from .._core.parameters import check_positive
from .._core.types import Floats
from ..cohort import Cohort, Draws, SeriesEstimator
from ._paths import learn_floors, on_log_scale

_NEEDS_NON_NEGATIVE = "a transformer with log=True"


class LogScaleTransformer(TransformerMixin, SeriesEstimator):
    """With `log`, learns a floor for each marker in `fit` and reads later levels against it."""

    log: bool

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = bool(self.log)
        return tags

    def get_state(self) -> dict[str, Any]:
        """Return what `save` stores: the markers, and their floors on the log scale."""
        floors = None if self.floor_ is None else dict(zip(self.markers_, self.floor_, strict=True))
        return super().get_state() | {"floors": floors}

    def set_state(self, state: dict[str, Any]) -> Self:
        """Take what `get_state` gave, in place of a fit."""
        super().set_state(state)
        self.floor_: Floats | None = None
        if self.log:
            self.floor_ = np.array([check_positive("floor", state["floors"][marker]) for marker in self.markers_])
        return self

    def _learns_scale(self) -> bool:
        return self.log

    def _learn_scale(self, cohort: Cohort, given_floors: Floats | None = None) -> None:
        self.floor_ = None
        if self.log:
            cohort.require_non_negative(_NEEDS_NON_NEGATIVE)
            self.floor_ = learn_floors(cohort.draws) if given_floors is None else given_floors

    def _scaled(self, cohort: Cohort) -> Draws:
        if self.floor_ is None:
            return cohort.draws
        cohort.require_non_negative(_NEEDS_NON_NEGATIVE)
        return on_log_scale(cohort.draws, self.floor_)
