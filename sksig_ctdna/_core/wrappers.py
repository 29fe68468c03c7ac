"""Looking through scikit-learn's wrappers: pipelines, searches and frozen estimators."""

from typing import Any

from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline


def steps_of(estimator: Any) -> list[Any]:
    """Return the estimators that the data pass through, in order, however the wrappers are nested.

    A fitted search stands for its best estimator, and one that is not fitted for the estimator that it will tune.
    """
    if isinstance(estimator, FrozenEstimator):
        return steps_of(estimator.estimator)
    if isinstance(estimator, Pipeline):
        return [inner for _, step in estimator.steps if step not in (None, "passthrough") for inner in steps_of(step)]
    if hasattr(estimator, "refit") and hasattr(estimator, "estimator"):
        return steps_of(getattr(estimator, "best_estimator_", estimator.estimator))
    return [estimator]


def is_frozen(estimator: Any) -> bool:
    """Whether fitting would leave the last step as it is."""
    return is_frozen(estimator[-1]) if isinstance(estimator, Pipeline) else isinstance(estimator, FrozenEstimator)
