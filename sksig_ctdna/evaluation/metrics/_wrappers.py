"""The methods and settings that scikit-learn's wrappers hide."""

from collections.abc import Iterator
from typing import Any

from sklearn.frozen import FrozenEstimator

from ..._core.wrappers import steps_of


def final_step(estimator: Any, X: Any = None) -> tuple[Any, Any]:
    """Return the last step of a pipeline, a search or a frozen estimator, and X as that step sees it.

    This is the way to reach a method that those hide, such as `predict_cumulative_incidence` or `risk_at_each_draw`.

    Parameters
    ----------
    estimator : estimator
        Any nesting of those wrappers. A fitted search gives its best estimator, and a bare estimator gives itself.
    X : what the estimator takes, optional

    Returns
    -------
    step : estimator
    features : X after the earlier steps, or None

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> from sklearn.pipeline import make_pipeline
    >>> X, y = sg.datasets.load_pbcseq()
    >>> pipeline = make_pipeline("passthrough", sg.DynamicRiskModel(730, event_of_interest=2)).fit(X, y)
    >>> model, features = sg.evaluation.final_step(pipeline, X)
    >>> model.predict_cumulative_incidence(features, [365, 730]).shape
    (312, 2)
    """
    *earlier, last = steps_of(estimator)
    if X is not None:
        for step in earlier:
            X = step.transform(X)
    return last, X


def own_setting(estimator: Any, name: str, given: Any, default: Any = None) -> Any:
    """Return the setting that was given, or else the estimator's. The two may not disagree."""
    own = next(_settings(estimator, name), None)
    if given is not None and own is not None and given != own:
        raise ValueError(f"The scorer has {name}={given!r}, but the estimator has {name}={own!r}.")
    return next((value for value in (given, own) if value is not None), default)


def _settings(estimator: Any, name: str) -> Iterator[Any]:
    for key, value in final_step(estimator)[0].get_params().items():
        if isinstance(value, FrozenEstimator):  # it keeps its parameters out of `get_params`
            yield from _settings(value, name)
        elif key.split("__")[-1] == name and value is not None:
            yield value
