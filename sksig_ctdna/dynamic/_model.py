"""The risk of an event within a horizon, after each draw."""

import warnings
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import ndtri
from sklearn.utils import Tags

from .._core.estimator import all_or_nothing
from .._core.parameters import check_flags, check_positive, check_probability
from .._core.types import Floats, Ints
from ..cohort import (
    Cohort,
    SeriesEstimator,
    as_pandas,
    check_same_clock,
    is_after,
    read_outcome_of,
    read_span,
    read_spans,
)
from ..stats import COMPETING, OF_INTEREST, to_status
from ._covariates import refuse_copies_of_outcome, split_table
from ._design import Design
from ._hazards import Hazard, incidence
from ._landmarks import Landmarks
from ._ranking import auc_of

# The usual rule asks 10 events for one coefficient, and below 5 faults are frequent (Vittinghoff and McCulloch, 2007).
FEWEST_EVENTS, FEW_EVENTS = 5, 10
# Draws at a time, which bounds the memory of a prediction beyond its result.
_BATCH = 2**14


class DynamicRiskModel(SeriesEstimator):
    """The probability of an event within a horizon, given a patient's draws so far.

    It is a landmark supermodel. Each draw before a patient's event or censoring is one row, whose features are the
    level of each marker, the signature of its history up to that draw, the time, and any baseline covariates. Ridge
    Poisson regressions give the hazards of the event and of its competitors, a spline recalibrates them, and together
    they give the cumulative incidence. Censoring may depend on the features, but not otherwise on the risk.

    Parameters
    ----------
    horizon : float or timedelta
        How far ahead of each draw to look, on the clock of the draws and the durations.
    event_of_interest : int
    history : bool
        Use the earlier draws. Compare with False to learn whether they add to the latest level.
    half_life : float, optional
        The age at which a draw counts half in the recent mean. By default, half the horizon.
    shrinkage : float
        Multiplies the prior precision of the coefficients. The data then adjust it, so it seldom needs tuning.
    confidence_level : float
        Of the interval around each risk.

    Attributes
    ----------
    n_events_ : int
        The patients whose event came within the horizon of one of their draws.
    n_draws_ : int
        The draws that it learned from.
    design_, hazard_, competing_hazard_ : frozen dataclasses
        The scales of the features, and the model of each cause. The last is None if nothing competed.

    References
    ----------
    van Houwelingen (2007). Dynamic prediction by landmarking in event history analysis. Scandinavian Journal of
    Statistics 34.

    Nicolaie, van Houwelingen, de Witte and Putter (2013). Dynamic prediction by landmarking in competing risks.
    Statistics in Medicine 32.

    Schall (1991). Estimation in generalized linear models with random effects. Biometrika 78.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.load_pbcseq()
    >>> model = sg.DynamicRiskModel(horizon=730, event_of_interest=2).fit(X, y)
    >>> model.risk_at_each_draw(X).columns.tolist()
    ['risk', 'lower', 'upper']
    >>> model.predict(X).shape
    (312,)
    """

    def __init__(
        self,
        horizon: float,
        *,
        event_of_interest: int = 1,
        history: bool = True,
        half_life: float | None = None,
        shrinkage: float = 1.0,
        confidence_level: float = 0.95,
    ) -> None:
        self.horizon = horizon
        self.event_of_interest = event_of_interest
        self.history = history
        self.half_life = half_life
        self.shrinkage = shrinkage
        self.confidence_level = confidence_level

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    @all_or_nothing
    def fit(self, X: Any, y: Any) -> Self:
        """Learn from the draws before each patient's event or censoring.

        Parameters
        ----------
        X : trajectories, or a frame that holds one column of them beside baseline covariates
        y : outcome
            On the same clock as the draws. A draw before time zero looks ahead from time zero.
        """
        horizon = check_positive("horizon", read_span("horizon", self.horizon))
        half_life = horizon / 2 if self.half_life is None else read_span("half_life", self.half_life)
        check_positive("half_life", half_life)
        shrinkage = check_positive("shrinkage", self.shrinkage)
        check_probability("confidence_level", self.confidence_level)
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        series, covariates = split_table(X)
        cohort = self._learn_input(series)
        if isinstance(X := as_pandas(X), pd.DataFrame) or covariates.shape[1]:
            self.n_features_in_ = X.shape[1]
        if isinstance(X, pd.DataFrame) and all(isinstance(label, str) for label in X.columns):
            self.feature_names_in_ = np.asarray(X.columns, dtype=object)

        event, duration = _outcome_of(cohort, y)
        draws = cohort.draws.keep_rows(is_after(duration[cohort.draws.owners], cohort.draws.times.clip(0)))
        rows = Landmarks(draws.owners, draws.times.clip(0), to_status(event, self.event_of_interest), duration, horizon)
        self.n_events_, self.n_draws_ = rows.n_patients_with(OF_INTEREST), len(draws.times)
        self._check_evidence(rows)
        refuse_copies_of_outcome(covariates, event, duration)

        self.design_, matrix = Design.learn(draws, covariates, self._features(), horizon, half_life)
        self.hazard_, self.competing_hazard_ = (
            Hazard.of(matrix, self.design_.columns, rows, OF_INTEREST, shrinkage),
            None,
        )
        if rows.n_patients_with(COMPETING):
            self.competing_hazard_ = Hazard.of(matrix, self.design_.columns, rows, COMPETING, shrinkage)
        return self

    def risk_at_each_draw(self, X: Any, *, within: float | None = None) -> pd.DataFrame:
        """Return the risk after each draw, from that draw and the earlier ones, for a patient event-free until then.

        Parameters
        ----------
        X : as in `fit`
        within : float, optional
            A time up to the horizon, which is the default.

        Returns
        -------
        DataFrame
            ``risk`` with its ``lower`` and ``upper`` limits, indexed by patient and time. The limits are for the risk
            among patients with these features. They allow for a patient's draws being dependent.
        """
        cohort, covariates = self._read(X)
        share = 1.0 if within is None else self._shares("within", [read_span("within", within)])[0]
        risks = np.hstack([self._with_limits(matrix, share) for matrix, _ in self._matrices(cohort, covariates)])
        return pd.DataFrame(risks.T, _index_of_draws(cohort), ["risk", "lower", "upper"])

    def predict(self, X: Any) -> Floats:
        """Return the risk within the horizon of each patient's last draw."""
        cohort, covariates = self._read(X)
        return self._curves(cohort, covariates, np.ones(1))[:, 0]

    def predict_cumulative_incidence(self, X: Any, times: Any) -> Floats:
        """Return the risk curve as patients × times. Times count from the patient's last draw, up to the horizon."""
        cohort, covariates = self._read(X)
        return self._curves(cohort, covariates, self._shares("times", times))

    def explain(self, X: Any) -> pd.DataFrame:
        """Return what each part of the history, and each covariate, adds to the log hazard after each draw.

        A row sums to the log hazard ratio of the event against the average draw in `fit`, before recalibration. The
        parts of one marker's history overlap, so read them together. They describe the model, and not causes.

        Returns
        -------
        DataFrame
            Indexed by patient and time, with a column for each part.
        """
        cohort, covariates = self._read(X)
        places, parts = pd.factorize(pd.Index([column.part for column in self.design_.columns]))
        effects = np.equal(np.arange(len(parts))[:, None], places) * self.hazard_.coefficients[1:]
        contributions = np.hstack([effects @ matrix[1:] for matrix, _ in self._matrices(cohort, covariates)])
        return pd.DataFrame(contributions.T, _index_of_draws(cohort), parts)

    def score(self, X: Any, y: Any) -> float:
        """Return the time-dependent AUC of the risks after all draws from time zero until the patient's event."""
        rows, risks = self.scored_draws(X, y)
        return auc_of(rows, risks[:, 0])

    def scored_draws(self, X: Any, y: Any, times: Any = None) -> tuple[Landmarks, Floats]:
        """Return the draws that scores are taken over, and their risks as draws × times, by default the horizon."""
        cohort, covariates = self._read(X)
        event, duration = _outcome_of(cohort, y)
        shares = np.ones(1) if times is None else self._shares("the time scored", times)
        risks = np.vstack([self._risks(matrix, shares) for matrix, _ in self._matrices(cohort, covariates)])
        patient, time = cohort.draws.owners, cohort.draws.times
        kept = (time >= 0) & is_after(duration[patient], time)
        status = to_status(event, self.event_of_interest)
        return Landmarks(patient[kept], time[kept], status, duration, shares.max() * self.horizon_), risks[kept]

    @property
    def horizon_(self) -> float:
        """The horizon of `fit`, as a number."""
        return self.design_.horizon

    def _shares(self, name: str, times: Any) -> Floats:
        """Return times ahead as shares of the horizon."""
        times = read_spans(name, times).ravel()
        if not len(times) or times.min() < 0 or is_after(times, self.horizon_).any():
            raise ValueError(f"{name} must be from 0 to the model's horizon, {self.horizon_:g}, counted from the draw.")
        shares: Floats = times / self.horizon_
        return shares

    def _features(self) -> str:
        check_flags(history=self.history)
        return "history" if self.history else "level"

    def _check_evidence(self, rows: Landmarks) -> None:
        found = (
            f"{self.n_events_} of {len(rows.status):,} patients had event {self.event_of_interest} within "
            f"horizon={rows.horizon:g} of an earlier draw"
        )
        advice = "Check event_of_interest, and that the horizon is in the unit of the times, or lengthen it."
        if self.n_events_ < FEWEST_EVENTS:
            raise ValueError(f"Too few events: {found}, and at least {FEWEST_EVENTS} are needed. {advice}")
        if self.n_events_ < FEW_EVENTS:
            warnings.warn(f"Few events: only {found}, so the risks are rough. {advice}", stacklevel=4)
        if rows.horizon > (longest := rows.remaining.max()):
            raise ValueError(
                f"horizon={rows.horizon:g}, but nobody is followed for more than {longest:g} after a draw."
            )

    def _read(self, X: Any) -> tuple[Cohort, list[Floats]]:
        series, covariates = split_table(X)
        cohort = self._check_input(series)
        if cohort.draws.is_calendar:
            raise ValueError("The times are dates. Name each patient's time zero in to_trajectories(origin=...).")
        return cohort, self.design_.read_covariates(covariates)

    def _matrices(self, cohort: Cohort, covariates: list[Floats]) -> Iterator[tuple[Floats, Ints]]:
        """Yield the features of runs of patients, and the place of each patient's last draw among them."""
        for patients, draws in cohort.draws.batches(max(_BATCH * len(cohort.draws) // len(cohort.draws.times), 1)):
            yield self.design_.matrix(draws, [values[patients] for values in covariates]), draws.offsets[1:] - 1

    def _curves(self, cohort: Cohort, covariates: list[Floats], shares: Floats) -> Floats:
        return np.vstack([self._risks(matrix[:, last], shares) for matrix, last in self._matrices(cohort, covariates)])

    def _risks(self, matrix: Floats, shares: Floats) -> Floats:
        own = self.hazard_.predict(matrix)[0]
        competing = self.competing_hazard_.predict(matrix)[0] if self.competing_hazard_ else 0.0
        return np.column_stack([incidence(own, competing, share) for share in shares])

    def _with_limits(self, matrix: Floats, share: float) -> Floats:
        """Move each hazard to its own limits, and add the two changes of the risk as independent errors."""
        quantile = ndtri(0.5 + check_probability("confidence_level", self.confidence_level) / 2)
        own, own_error = self.hazard_.predict(matrix)
        competing, competing_error = self.competing_hazard_.predict(matrix) if self.competing_hazard_ else (0.0, 0.0)
        risk, limits = incidence(own, competing, share), []
        for side in (-1, 1):
            by_own = incidence(own * np.exp(side * quantile * own_error), competing, share)
            by_competing = incidence(own, competing * np.exp(-side * quantile * competing_error), share)
            limits.append(risk + side * np.hypot(by_own - risk, by_competing - risk))
        return np.array([risk, *limits]).clip(0, 1)


def _outcome_of(cohort: Cohort, y: Any) -> tuple[Ints, Floats]:
    event, duration = read_outcome_of(cohort.draws if cohort.ids is None else cohort.ids.to_series(), y)
    check_same_clock(cohort.draws, event, duration)
    return event, duration


def _index_of_draws(cohort: Cohort) -> pd.MultiIndex:
    patients, ids = pd.factorize(cohort.index.to_flat_index())
    moments, times = pd.factorize(cohort.draws.times, sort=True)
    names = [cohort.index.name or "patient", "time"]
    return pd.MultiIndex([ids, times], [patients[cohort.draws.owners], moments], names=names)
