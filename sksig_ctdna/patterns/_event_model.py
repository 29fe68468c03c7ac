"""Poisson regression of observed on expected events, on descriptions or on the features themselves."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata

from .._core.types import Array, Floats
from ._features import Feature
from ._sample import Sample

_SMOOTH_RIDGE = 20.0


class EventModel(NamedTuple):
    """A fitted regression. The intercept comes first."""

    effects: Floats
    design: Floats
    fitted: Floats
    information: Floats
    #: Twice the log of the marginal likelihood, up to a constant, by Laplace's method.
    evidence: float


def fit_events(columns: Array, observed: Floats, expected: Floats, ridge: float) -> EventModel:
    """Regress on columns × patients, with a normal prior of variance 1 / ridge on each log hazard ratio."""
    design = np.column_stack([np.ones(len(observed)), columns.T])
    effects, prior = np.zeros(design.shape[1]), np.append(1e-9, np.full(len(columns), ridge))
    for _ in range(50):
        fitted = expected * np.exp(design @ effects)
        information = design.T @ (design * fitted[:, None]) + np.diag(prior)
        step = np.linalg.solve(information, design.T @ (observed - fitted) - prior * effects)
        effects += step / max(np.abs(step).max(), 1)
        if np.abs(step).max() < 1e-6:
            break
    likelihood = 2 * (observed @ design @ effects - fitted.sum()) - prior @ effects**2
    complexity = np.linalg.slogdet(information)[1] - len(columns) * np.log(ridge)
    return EventModel(effects, design, fitted, information, float(likelihood - complexity))


def fit_smooth(features: Sequence[Feature], sample: Sample) -> EventModel:
    """Fit an additive model of all the features: normal scores of numbers, and an effect for each category."""
    columns = []
    for feature, values in zip(features, sample.values, strict=True):
        known = ~np.isnan(values)
        if feature.ordered:
            columns.append(np.zeros(len(values)))
            columns[-1][known] = ndtri(rankdata(values[known]) / (known.sum() + 1))
        else:
            columns += [values == category for category in np.unique(values[known])]
    return fit_events(np.array(columns), sample.observed, sample.expected, _SMOOTH_RIDGE)
