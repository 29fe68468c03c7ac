"""The risk of an event within a horizon, after each draw."""

import copy
import warnings
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._core.estimator import all_or_nothing
from .._core.messages import Message, argument
from .._core.parameters import check_flags, check_positive, check_probability
from .._core.types import Floats, Ints
from ..cohort import (
    Cohort,
    Covariate,
    Draws,
    SeriesEstimator,
    as_pandas,
    check_same_clock,
    is_after,
    learn_covariates,
    precedes_end,
    read_covariates,
    read_outcome_of,
    read_span,
    read_spans,
    refuse_dates,
    refuse_leaks,
    split_table,
    to_cohort,
)
from ..stats import OF_INTEREST, to_status
from ._design import Design, check_size
from ._history import CHANGES, LEVEL
from ._incidence import Incidence
from ._landmarks import Landmarks
from ._ranking import auc_of
from ._regression import prior_precision
from ._written_out import write_out

# The usual rule asks 10 events for one coefficient, and below 5 faults are frequent (Vittinghoff and McCulloch, 2007).
FEWEST_EVENTS, FEW_EVENTS = 5, 10
# Draws at a time, which bounds the memory of a prediction beyond its result.
_BATCH = 2**14


class DynamicRiskModel(SeriesEstimator):
    """The probability of an event within a horizon, given a patient's draws so far.

    It is a landmark supermodel. Each draw before a patient's event or censoring is one row, whose terms are the
    level of each marker, its changes up to that draw, the time, and any baseline covariates. Ridge Poisson regressions
    give the hazards of the event and of its competitors, a spline corrects their shape, and together they give the
    cumulative incidence. Censoring may depend on the terms, but not otherwise on the risk.

    Parameters
    ----------
    horizon : float or timedelta
        How far ahead of each draw to look, on the clock of the draws and the durations.
    event_of_interest : int
    history : bool
        Use the earlier draws. Compare with False to learn whether they add to the latest level.
    half_life : float or timedelta, optional
        The age at which a draw counts half in the recent mean. By default, half the horizon.
    shrinkage : float
        Multiplies the prior precision of the coefficients: above 1, they are pulled harder towards 0.
    confidence_level : float
        Of the interval around each risk.

    Attributes
    ----------
    n_events_ : int
        The patients whose event came within the horizon of one of their draws.
    n_draws_ : int
        The draws that it learned from.
    horizon_ : float
    covariates_ : tuple
        What was learned about each covariate: its ``name``, its ``categories`` or range, and a summary.
    has_competing_events_ : bool

    References
    ----------
    van Houwelingen (2007). Dynamic prediction by landmarking in event history analysis. Scandinavian Journal of
    Statistics 34.

    Nicolaie, van Houwelingen, de Witte and Putter (2013). Dynamic prediction by landmarking in competing risks.
    Statistics in Medicine 32.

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
            On the same clock as the draws. A draw at or before time zero is baseline, and looks ahead from time zero.
        """
        horizon = check_positive("horizon", read_span("horizon", self.horizon))
        half_life = horizon / 2 if self.half_life is None else read_span("half_life", self.half_life)
        check_positive("half_life", half_life)
        shrinkage = check_positive("shrinkage", self.shrinkage)
        check_probability("confidence_level", self.confidence_level)
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        series, table = split_table(X)
        cohort = self._learn_input(series)
        check_size(len(self.markers_) * len(self._of_markers()) + table.shape[1])
        if isinstance(X := as_pandas(X), pd.DataFrame) or table.shape[1]:
            self.n_features_in_ = X.shape[1]
        if isinstance(X, pd.DataFrame) and all(isinstance(label, str) for label in X.columns):
            self.feature_names_in_ = np.asarray(X.columns, dtype=object)

        event, duration = _outcome_of(cohort, y)
        draws, rows = self._training_rows(cohort.draws, event, duration, horizon)
        self.n_events_, self.n_draws_ = rows.n_patients_with(OF_INTEREST), len(draws.times)
        covariates, values = learn_covariates(table)
        refuse_leaks(covariates, values, event, duration)

        self._design, matrix = Design.learn(draws, covariates, values, self._of_markers(), horizon, half_life)
        self._incidence = Incidence.of(matrix, shrinkage * prior_precision(self._design.terms), rows)
        return self

    def recalibrated(self, X: Any, y: Any) -> Self:
        """Return a copy of the fitted model whose risks are calibrated to another cohort.

        The terms and their coefficients stay. Only the spline that turns their sum into a hazard is fitted again, for
        the event and for its competitors. The copy has seen this cohort, so it needs validating on another.

        Parameters
        ----------
        X, y : as in `fit`
        """
        cohort, values = self._read(X)
        draws, rows = self._training_rows(cohort.draws, *_outcome_of(cohort, y), self.horizon_)
        model = copy.copy(self)
        model._incidence = self._incidence.recalibrated(self._design.matrix(draws, values), rows)
        return model

    def risk_at_each_draw(self, X: Any, *, within: float | None = None) -> pd.DataFrame:
        """Return the risk after each draw, from that draw and the earlier ones, for a patient event-free until then.

        Parameters
        ----------
        X : as in `fit`
        within : float or timedelta, optional
            A time up to the horizon, which is the default.

        Returns
        -------
        DataFrame
            ``risk`` with its ``lower`` and ``upper`` limits, indexed by patient and time. The limits are for the risk
            among patients with these features. They allow for a patient's draws being dependent.
        """
        cohort, covariates = self._read(X)
        share = 1.0 if within is None else self._shares("within", [read_span("within", within)])[0]
        level, batches = (
            check_probability("confidence_level", self.confidence_level),
            self._matrices(cohort, covariates),
        )
        risks = np.hstack([self._incidence.with_limits(matrix, share, level) for matrix, _ in batches])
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

        A row sums to the log hazard ratio of the event against the average draw in `fit`, before the spline. The
        parts of one marker's history overlap, so read them together. They describe the model, and not causes.

        Returns
        -------
        DataFrame
            Indexed by patient and time, with a column for each part.
        """
        cohort, covariates = self._read(X)
        places, parts = pd.factorize(pd.Index([term.part for term in self._design.terms]))
        effects = np.equal(np.arange(len(parts))[:, None], places) * self._incidence.own.coefficients[1:]
        contributions = np.hstack([effects @ matrix[1:] for matrix, _ in self._matrices(cohort, covariates)])
        return pd.DataFrame(contributions.T, _index_of_draws(cohort), parts)

    def write_out(self) -> dict[str, pd.DataFrame]:
        """Return the fitted model as tables, from which any risk can be recomputed by the formulas in the manual.

        Returns
        -------
        dict of DataFrames
            ``"terms"``: each term's ``mean`` and ``spread``, its ``coefficient`` on the log hazard per spread with its
            ``standard_error``, the ``part`` of `explain` that it belongs to, and any ``competing_coefficient``.
            ``"scales"``: the points between which normal scores are interpolated. ``"spline"``: what is added to the
            log hazard of each cause, by knot and period of the horizon. ``"constants"``: all other numbers.
        """
        check_is_fitted(self)
        return write_out(self._design, self._incidence)

    def score(self, X: Any, y: Any) -> float:
        """Return the time-dependent AUC of the risks after all draws from time zero until the patient's event."""
        rows, risks = risks_at_landmarks(self, X, y)
        return auc_of(rows, risks[:, 0])

    def scored_draws(self, X: Any, y: Any, *, within: Any = None) -> pd.DataFrame:
        """Return the draws that scores are taken over, for a score of your own.

        Returns
        -------
        DataFrame
            Indexed by patient and time: the ``risk``; whether the ``event`` followed within the horizon, or the time
            given as `within`; and the censoring ``weight``, which is 0 if that is not known.
        """
        rows, risks = risks_at_landmarks(self, X, y, None if within is None else [read_span("within", within)])
        ids = to_cohort(split_table(X)[0]).index
        index = pd.MultiIndex.from_arrays(
            [ids.to_flat_index()[rows.patient], rows.time], names=[ids.name or "patient", "time"]
        )
        return pd.DataFrame({"risk": risks[:, 0], "event": rows.is_case, "weight": rows.weights()}, index)

    def get_state(self) -> dict[str, Any]:
        """Return what `save` stores: all that the answers depend on, besides the parameters."""
        return super().get_state() | {
            "n_events": self.n_events_,
            "n_draws": self.n_draws_,
            "design": self._design.as_state(),
            "incidence": self._incidence.as_state(),
        }

    def set_state(self, state: dict[str, Any]) -> Self:
        """Take what `get_state` gave, in place of a fit."""
        super().set_state(state)
        self.n_events_, self.n_draws_ = int(state["n_events"]), int(state["n_draws"])
        self._design = Design.from_state(state["design"], self.markers_)
        self._incidence = Incidence.from_state(state["incidence"], len(self._design.terms))
        return self

    @property
    def horizon_(self) -> float:
        """The horizon of `fit`, as a number."""
        return self._design.horizon

    @property
    def covariates_(self) -> tuple[Covariate, ...]:
        """The covariates seen in `fit`."""
        return self._design.covariates

    @property
    def has_competing_events_(self) -> bool:
        """Whether the risks allow for other causes."""
        return self._incidence.competing is not None

    def _shares(self, name: str, times: Any) -> Floats:
        """Return times ahead as shares of the horizon."""
        times = read_spans(name, times).ravel()
        if not len(times) or times.min() < 0 or is_after(times, self.horizon_).any():
            raise ValueError(f"{name} must be from 0 to the model's horizon, {self.horizon_:g}, counted from the draw.")
        shares: Floats = times / self.horizon_
        return shares

    def _of_markers(self) -> tuple[str, ...]:
        """Name the quantities that the model reads of each marker."""
        check_flags(history=self.history)
        return LEVEL + CHANGES if self.history else LEVEL

    def _training_rows(self, draws: Draws, event: Ints, duration: Floats, horizon: float) -> tuple[Draws, Landmarks]:
        """Return the draws before each patient's event or censoring, and what followed them."""
        draws = draws.keep_rows(precedes_end(draws, duration) & (duration[draws.owners] > 0))
        status = to_status(event, self.event_of_interest)
        rows = Landmarks.of(draws.owners, draws.times.clip(0), status, duration, horizon)
        _check_evidence(rows, self.event_of_interest)
        return draws, rows

    def _read(self, X: Any) -> tuple[Cohort, Floats]:
        """Return the series, and the covariates × patients."""
        series, table = split_table(X)
        cohort = self._check_input(series)
        refuse_dates(cohort.draws)
        return cohort, read_covariates(self.covariates_, table)

    def _matrices(self, cohort: Cohort, covariates: Floats) -> Iterator[tuple[Floats, Ints]]:
        """Yield the terms of runs of patients, and the place of each patient's last draw among them."""
        for patients, draws in cohort.draws.batches(max(_BATCH * len(cohort.draws) // len(cohort.draws.times), 1)):
            yield self._design.matrix(draws, covariates[:, patients]), draws.offsets[1:] - 1

    def _curves(self, cohort: Cohort, covariates: Floats, shares: Floats) -> Floats:
        batches = self._matrices(cohort, covariates)
        return np.vstack([self._incidence.risks(matrix[:, last], shares) for matrix, last in batches])


def risks_at_landmarks(model: DynamicRiskModel, X: Any, y: Any, times: Any = None) -> tuple[Landmarks, Floats]:
    """Return the draws from time zero until each patient's end, and their risks as draws × times ahead."""
    cohort, covariates = model._read(X)
    event, duration = _outcome_of(cohort, y)
    shares = np.ones(1) if times is None else model._shares("the time scored", times)
    risks = np.vstack([model._incidence.risks(matrix, shares) for matrix, _ in model._matrices(cohort, covariates)])
    patient, time = cohort.draws.owners, cohort.draws.times
    kept = (time >= 0) & precedes_end(cohort.draws, duration)
    status = to_status(event, model.event_of_interest)
    return Landmarks.of(patient[kept], time[kept], status, duration, shares.max() * model.horizon_), risks[kept]


def _check_evidence(rows: Landmarks, event_of_interest: int) -> None:
    n_events = rows.n_patients_with(OF_INTEREST)
    found = f"{n_events} of {len(rows.status):,} patients had event {event_of_interest} within " + rows.named_horizon
    found += " of an earlier draw"
    advice = "Check " + argument("event_of_interest") + ", and that " + argument("horizon")
    advice += " is in the unit of the times, or lengthen it."
    if n_events < FEWEST_EVENTS:
        raise ValueError("Too few events: " + found + f", and at least {FEWEST_EVENTS} are needed. " + advice)
    if n_events < FEW_EVENTS:
        warnings.warn("Few events: only " + found + ", so the risks are rough. " + advice, stacklevel=5)
    if is_after(rows.horizon, longest := rows.remaining.max()):
        in_python = f"horizon={rows.horizon:g}, but nobody is followed for more than {longest:g} after a draw."
        raise ValueError(Message(in_python, "--horizon is longer than anybody is followed after a draw."))


def _outcome_of(cohort: Cohort, y: Any) -> tuple[Ints, Floats]:
    event, duration = read_outcome_of(cohort.draws if cohort.ids is None else cohort.ids.to_series(), y)
    check_same_clock(cohort.draws, event, duration)
    return event, duration


def _index_of_draws(cohort: Cohort) -> pd.MultiIndex:
    patients, ids = pd.factorize(cohort.index.to_flat_index())
    moments, times = pd.factorize(cohort.draws.times, sort=True)
    names = [cohort.index.name or "patient", "time"]
    return pd.MultiIndex([ids, times], [patients[cohort.draws.owners], moments], names=names)
