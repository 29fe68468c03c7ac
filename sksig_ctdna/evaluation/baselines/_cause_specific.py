"""Regression baselines for risk: one model for each cause."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from ..._core.estimator import all_or_nothing
from ..._core.parameters import check_choice, check_integer, check_number, make_rng
from ..._core.types import Bools, Floats, Ints, Seed
from ...cohort import as_table, check_same_patients, index_of, read_outcome_of, read_span, read_spans
from ...stats import COMPETING, OF_INTEREST, concordance, incidence_by_group, to_status
from ..metrics import late_time
from ._cause_models import RidgeCox, SurvivalForest
from ._design_matrix import DesignMatrix

# Durations are rounded up to at most this many distinct times, or a forest's leaves would each hold a curve over all.
_FOREST_TIMES = 100


class CauseSpecificModel(BaseEstimator):
    """A Cox model or a random survival forest for each cause, combined into a cumulative incidence.

    X may hold what `PatternRiskGrouper` takes, and trajectories too, which are replaced by their summaries. Numbers
    become normal scores, missing ones get the median and an indicator, and categories one column each.

    Parameters
    ----------
    model : {"cox", "forest"}
        A ridge-penalised Cox model, or scikit-survival's random survival forest.
    event_of_interest : int
    n_groups : int, optional
        Cut the risk at its quantiles into this many groups, for a like-for-like comparison with the grouper.
    horizon : float or timedelta, optional
        Risk is the incidence at this time. By default it is the 90th percentile of the durations, where
        `concordance_scorer` stops, so that patients are ranked over the whole follow-up.
    random_state : int, RandomState, Generator or None

    References
    ----------
    Prentice et al. (1978). The analysis of failure times in the presence of competing risks. Biometrics 34.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.make_competing_risks(300, random_state=0)
    >>> sorted(set(sg.evaluation.CauseSpecificModel(n_groups=3).fit(X, y).predict(X).tolist()))
    [0, 1, 2]
    """

    def __init__(
        self,
        model: str = "cox",
        *,
        event_of_interest: int = 1,
        n_groups: int | None = None,
        horizon: float | None = None,
        random_state: Seed = 0,
    ) -> None:
        self.model = model
        self.event_of_interest = event_of_interest
        self.n_groups = n_groups
        self.horizon = horizon
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        return tags

    @all_or_nothing
    def fit(self, X: Any, y: Any) -> Self:
        """Fit a model of the cause of interest, and one of all other causes together. y is an outcome."""
        check_choice("model", self.model, ("cox", "forest"))
        n_groups = None if self.n_groups is None else check_integer("n_groups", self.n_groups, 2)
        seed = int(make_rng(self.random_state).integers(2**31))
        if y is None:
            raise ValueError("CauseSpecificModel requires y to be passed, but the target y is None.")
        table = as_table(X)
        event, duration = read_outcome_of(X, y)
        status = to_status(event, self.event_of_interest)
        self.n_features_in_ = table.shape[1]
        self._design, design = DesignMatrix.learn(table, event, duration)

        times = duration
        if self.model == "forest":
            grid = np.unique(np.quantile(duration, np.linspace(0, 1, _FOREST_TIMES), method="higher"))
            times = grid[np.searchsorted(grid, duration)]
        self.times_ = np.unique(times)
        self._models = [self._fit_cause(design, status == cause, times, seed) for cause in (OF_INTEREST, COMPETING)]
        if self.horizon is None:
            self.horizon_ = late_time(duration)
        else:
            self.horizon_ = check_number("horizon", read_span("horizon", self.horizon), 0)

        self.cuts_ = None
        if n_groups is not None:
            risk = self._incidence(design, [self.horizon_])[:, 0]
            quantiles = np.unique(np.quantile(risk, np.arange(1, n_groups) / n_groups, method="lower"))
            self.cuts_ = quantiles[quantiles < risk.max()]
            self._curves = incidence_by_group(status, duration, np.searchsorted(self.cuts_, risk))
        return self

    def predict(self, X: Any) -> Floats | Ints:
        """Return each patient's incidence at the horizon or, with `n_groups`, their group."""
        check_is_fitted(self)
        risk = self._incidence(self._design.matrix(X), [self.horizon_])[:, 0]
        return risk if self.cuts_ is None else np.searchsorted(self.cuts_, risk)

    def predict_cumulative_incidence(self, X: Any, times: Any) -> Floats:
        """Return patients × times: the model's incidence or, with `n_groups`, that observed in the patient's group.

        Either stays at its last value after the end of follow-up.
        """
        check_is_fitted(self)
        times = read_spans("times", times).ravel()
        if self.cuts_ is None:
            return self._incidence(self._design.matrix(X), times)
        return np.array([curve.evaluate(times, carry_forward=True) for curve in self._curves])[
            self.predict(X).astype(np.int64)
        ]

    def score(self, X: Any, y: Any) -> float:
        """Return the concordance of `predict` with the outcome."""
        check_same_patients(index_of(X), y)
        return concordance(y, self.predict(X), event_of_interest=self.event_of_interest)

    def _fit_cause(self, design: Floats, happened: Bools, times: Floats, seed: int) -> RidgeCox | SurvivalForest | None:
        if not happened.any():
            return None
        if self.model == "cox":
            return RidgeCox.of(design, happened, times)
        return SurvivalForest.of(design, happened, times, seed)

    def _incidence(self, design: Floats, times: Any) -> Floats:
        """Combine the cause-specific hazards, in batches that bound the memory."""
        steps, parts = np.searchsorted(self.times_, times, side="right"), []
        size = max(2**22 // len(self.times_), 1)
        for first in range(0, len(design), size):
            batch = design[first : first + size]
            none = np.zeros((len(batch), len(self.times_)))
            own, other = (model.hazards(batch) if model else none for model in self._models)
            total = own + other
            leaving = -np.diff(np.exp(-np.cumsum(total, axis=1)), prepend=1)
            incidence = np.cumsum(leaving * own / np.where(total > 0, total, 1), axis=1)
            parts.append(np.pad(incidence, ((0, 0), (1, 0)))[:, steps])
        return np.clip(np.vstack(parts), 0, 1)
