"""Risks in one form, whether a model gives them once for each patient or after every draw."""

from typing import Any

import numpy as np

from ..._core.types import Bools, Floats
from ...cohort import read_outcome_of, read_span
from ...dynamic import DynamicRiskModel, Landmarks
from ...stats import to_status, undefined
from ._wrappers import final_step, own_setting


def predicts_at_each_draw(estimator: Any) -> bool:
    """Whether the last step gives a risk after each draw."""
    return isinstance(final_step(estimator)[0], DynamicRiskModel)


def own_horizon(estimator: Any) -> float | None:
    """Return the horizon that the last step was given, or None."""
    horizon = own_setting(estimator, "horizon", None)
    return None if horizon is None else read_span("horizon", horizon)


def predicted_risks(
    estimator: Any, X: Any, y: Any, times: Any, event_of_interest: int | None = None
) -> tuple[Landmarks, Floats]:
    """Return the moments at which a fitted estimator predicts, and its risks as moments × times ahead."""
    cause = own_setting(estimator, "event_of_interest", event_of_interest, 1)
    model, features = final_step(estimator, X)
    if isinstance(model, DynamicRiskModel):
        return model.scored_draws(features, y, times)
    event, duration = read_outcome_of(X, y)
    risks = np.asarray(model.predict_cumulative_incidence(features, times))
    if np.isnan(risks).any():
        raise ValueError(
            f"{type(model).__name__} gives some patients no risk at time {max(times):g}, because nobody like them was "
            "followed for that long in fit. Choose a shorter horizon."
        )
    return Landmarks.at_time_zero(to_status(event, cause), duration, max(times)), risks


def weighted_brier(is_case: Bools, risk: Floats, weights: Floats) -> float:
    """Return the mean squared error of the risks."""
    if not weights.any():
        return undefined("The Brier score is undefined: nobody is followed to the end of the horizon.")
    return float(weights @ (is_case - risk) ** 2 / weights.sum())
