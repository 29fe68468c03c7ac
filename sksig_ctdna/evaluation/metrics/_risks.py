"""Risks in one form, whether a model gives them once for each patient or after every draw."""

import sys
from typing import Any

import numpy as np

from ..._core.messages import argument
from ..._core.parameters import check_positive
from ..._core.types import Array, Bools, Floats
from ...cohort import default_horizon, read_outcome, read_outcome_of, read_span
from ...dynamic import DynamicRiskModel, Landmarks, risks_at_landmarks
from ...stats import to_status, undefined
from ._wrappers import final_step, own_setting


def predicts_at_each_draw(estimator: Any) -> bool:
    """Whether the last step gives a risk after each draw."""
    return isinstance(final_step(estimator)[0], DynamicRiskModel)


def own_horizon(estimator: Any) -> float | None:
    """Return the horizon that the last step was given, or None."""
    horizon = own_setting(estimator, "horizon", None)
    return None if horizon is None else read_span("horizon", horizon)


def horizon_for(estimator: Any, y: Any, event_of_interest: int, given: Any = None) -> float:
    """Return the horizon that was given, or else the estimator's own, or else the default for this outcome."""
    horizon = own_horizon(estimator) if given is None else read_span("horizon", given)
    if horizon is None:
        event, duration = read_outcome(y)
        if np.isnan(horizon := default_horizon(event == event_of_interest, duration)):
            raise ValueError(f"Nobody has event {event_of_interest}, so give a " + argument("horizon") + ".")
    return check_positive("horizon", horizon)


def late_time(duration: Floats) -> float:
    """Return where a ranking over the whole follow-up stops: after it few patients are left, and weights grow large."""
    return float(min(np.quantile(duration, 0.9), np.nextafter(duration.max(), 0)))


def risk_scores(estimator: Any, X: Any) -> Array:
    """Return `predict`, turned round if it is a time to the event, so that higher always means more risk."""
    predicted = np.asarray(estimator.predict(X))
    model, survival = final_step(estimator)[0], sys.modules.get("sksurv.base")
    if survival is None or not isinstance(model, survival.SurvivalAnalysisMixin):
        return predicted
    # Only their `score` says in public which of scikit-survival's models predict a time. Ask it about an outcome in
    # which the patient with the highest prediction has the event first.
    features = final_step(estimator, X)[1]
    features = features if hasattr(features, "take") else np.asarray(features)
    pair = features.take([predicted.argmax(), predicted.argmin()], axis=0)
    highest_first = np.array([(True, 1.0), (True, 2.0)], [("event", bool), ("time", np.float64)])
    return predicted if model.score(pair, highest_first) >= 0.5 else -predicted


def predicted_risks(
    estimator: Any, X: Any, y: Any, times: Any, event_of_interest: int | None = None
) -> tuple[Landmarks, Floats]:
    """Return the moments at which a fitted estimator predicts, and its risks as moments × times ahead."""
    cause = own_setting(estimator, "event_of_interest", event_of_interest, 1)
    model, features = final_step(estimator, X)
    if isinstance(model, DynamicRiskModel):
        return risks_at_landmarks(model, features, y, times)
    event, duration = read_outcome_of(X, y)
    risks = np.asarray(model.predict_cumulative_incidence(features, times))
    if np.isnan(risks).any():
        raise ValueError(
            f"{type(model).__name__} gives some patients no risk at the horizon, because nobody like them was "
            "followed for that long in fit. Choose a shorter " + argument("horizon") + "."
        )
    return Landmarks.at_time_zero(to_status(event, cause), duration, max(times)), risks


def weighted_brier(is_case: Bools, risk: Floats, weights: Floats) -> float:
    """Return the mean squared error of the risks."""
    if not weights.any():
        return undefined("The Brier score is undefined: nobody is followed to the end of the horizon.")
    return float(weights @ (is_case - risk) ** 2 / weights.sum())
