"""The pipeline that `load` returns."""

from typing import Any

from sklearn.pipeline import Pipeline
from sklearn.utils.metaestimators import available_if

from ..cohort import at_own_landmark


class LockedPipeline(Pipeline):
    """A Pipeline whose `score` obeys the model's landmark. Its last step sees only features, so it cannot do that."""

    @available_if(lambda self: hasattr(self[-1], "score"))  # type: ignore[untyped-decorator]
    def score(self, X: Any, y: Any = None, sample_weight: Any = None, **params: Any) -> Any:
        """Score the patients who were event-free at the landmark, on their outcome from then."""
        return super().score(*at_own_landmark(self, X, y), sample_weight=sample_weight, **params)
