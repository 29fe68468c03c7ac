"""The baseline that sees the clock, the schedule and the covariates, and nothing of the marker."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags

from .._core.estimator import all_or_nothing
from .._core.parameters import make_rng
from .._core.types import Array, Floats, Seed
from ..cohort import Draws, as_pandas, index_of
from ._series_in_tables import draws_in, with_draws
from .metrics import final_step

# The package's own methods that take X first, which a plain pipeline would hide.
_PASSED_ON = "risk_at_each_draw", "predict_cumulative_incidence", "explain", "monitor", "test", "pvalues"


def without_marker(estimator: Any, *, random_state: Seed = 0) -> "NoMarkerPipeline":
    """Return the same estimator, with every level replaced by that of a draw picked at random.

    The times of the draws and the covariates stay, so it scores what the clock, the schedule and the covariates give.
    The worth of the marker is the gain over it.

    Parameters
    ----------
    estimator : any estimator or pipeline whose X holds series
        A fitted or loaded one can be used at once, with ``cv="prefit"``. It then keeps its coefficients, so the gain
        over it shows whether the levels help that model, and not how well a model without them could do.
    random_state : int, RandomState, Generator or None

    Returns
    -------
    NoMarkerPipeline

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.load_pbcseq("bili")
    >>> model = sg.DynamicRiskModel(730, event_of_interest=2)
    >>> sg.evaluation.without_marker(model).fit(X, y).score(X, y) < 0.7 < model.fit(X, y).score(X, y)
    True
    """
    return NoMarkerPipeline([("shuffle", LevelShuffler(random_state=random_state)), ("estimator", estimator)])


class NoMarkerPipeline(Pipeline):
    """What `without_marker` returns: a pipeline that passes on `risk_at_each_draw`, `monitor` and the like."""

    def __getattr__(self, name: str) -> Any:
        if name not in _PASSED_ON or not hasattr(final_step(self)[0], name):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

        def method(X: Any, *args: Any, **kwargs: Any) -> Any:
            step, features = final_step(self, X)
            return getattr(step, name)(features, *args, **kwargs)

        return method


class LevelShuffler(BaseEstimator):
    """Replaces each result by one picked at random among the results of that marker in `fit`.

    The pick depends on the patient's id and the number of the draw alone, so a later draw changes no earlier one.
    Without a `fit`, the results are picked from X itself.

    Parameters
    ----------
    random_state : int, RandomState, Generator or None
    """

    def __init__(self, *, random_state: Seed = 0) -> None:
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags

    @all_or_nothing
    def fit(self, X: Any, y: Any = None) -> Self:
        """Keep the results of each marker, apart from their patients and times."""
        self.seed_ = self._seed()
        self.results_ = {label: _results(draws) for label, draws in _draws_with_levels(X).items()}
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Fit, and shuffle with other picks than `transform` makes, as new patients may reuse these ids."""
        return self.fit(X)._shuffle(X, self.seed_ + 1)

    def transform(self, X: Any) -> Any:
        """Return X with other levels."""
        _draws_with_levels(X)
        return self._shuffle(X, self.seed_ if hasattr(self, "seed_") else self._seed())

    def _seed(self) -> int:
        return int(make_rng(self.random_state).integers(2**31))

    def _shuffle(self, X: Any, seed: int) -> Any:
        ids = index_of(as_pandas(X))

        def change(label: Any, draws: Draws) -> Draws:
            patients = ids if ids is not None and len(ids) == len(draws) else pd.RangeIndex(len(draws))
            keys = pd.util.hash_pandas_object(patients).to_numpy()[draws.owners]
            results = _results(draws) | getattr(self, "results_", {}).get(label, {})
            return _with_results(draws, results, _mix(_mix(keys, seed), draws.ranks))

        return with_draws(X, change)


def _draws_with_levels(X: Any) -> dict[Any, Draws]:
    try:
        return draws_in(X)
    except ValueError as error:
        raise ValueError(f"without_marker needs series in X, to take their levels away. {error}") from None


def _results(draws: Draws) -> dict[str, Floats]:
    """Return the values and exposures of each marker that was measured, as two rows, in order of the values."""
    results = {}
    for marker, values, exposure in zip(draws.markers, draws.values.T, draws.exposure_or_ones.T, strict=True):
        if n_measured := np.count_nonzero(~np.isnan(values)):
            results[marker] = np.array([values, exposure])[:, np.lexsort([exposure, values])[:n_measured]]
    return results


def _with_results(draws: Draws, results: dict[str, Floats], keys: Array) -> Draws:
    """Give each measured cell the result that its row's key picks. Which markers a visit measured stays as it is."""
    values, exposure = draws.values.copy(), draws.exposure_or_ones.copy()
    for place, marker in enumerate(draws.markers):
        if (measured := ~np.isnan(values[:, place])).any():
            picks = _mix(keys[measured], place) % np.uint64(results[marker].shape[1])
            values[measured, place], exposure[measured, place] = results[marker][:, picks]
    return replace(draws, values=values, exposure=None if (exposure == 1).all() else exposure, unquantified=None)


def _mix(keys: Array, numbers: Any) -> Array:
    """Return pseudo-random keys that depend on these keys and whole numbers."""
    return np.asarray(pd.util.hash_array(keys + np.asarray(numbers, np.uint64)))
