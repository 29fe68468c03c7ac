"""The first stage: a ridge Poisson regression of one cause on the features of each draw."""

from collections.abc import Sequence

import numpy as np
from sklearn.utils import gen_batches

from .._core.types import Bools, Floats, Ints
from ..stats import Likelihood, fit_ridge
from ._design import Column

# The standard deviation of a log hazard ratio per standard deviation of a term, before the data are seen. The level is
# expected to matter, and the history must earn its place.
PRIOR_SPREAD = {"level": 0.7, "time": 0.4, "covariate": 0.25, "history": 0.15}
# The prior counts for as much as this many well-determined coefficients when a block's spread is estimated.
PRIOR_WEIGHT = 2.0
# Each round estimates the spreads and refits. The second mends the quadratic approximation of the first.
_ROUNDS = 2
_SPREAD_UPDATES = 10
# In log-likelihood: the step that is still taken after this test leaves an error far below a standard error.
_TOLERANCE = 0.01
# Columns at a time, so that the weighted copy stays in the cache.
_BATCH = 4096


def fit_poisson(
    matrix: Floats, columns: Sequence[Column], happened: Bools, exposure: Floats, patient: Ints, shrinkage: float
) -> tuple[Floats, Floats, Floats]:
    """Return the coefficients, their covariance, and each draw's log hazard as if its patient had been left out.

    An event is counted once for each draw within a horizon before it, so the likelihood overstates the evidence by
    that many times. The penalty is multiplied to match, and the covariance is a sandwich over patients.
    """
    repeats = rows_per_event(happened, patient)
    likelihood = poisson_likelihood(matrix, happened.astype(np.float64), exposure)
    blocks = np.unique([f"{column.kind} {column.source}" for column in columns], return_inverse=True)[1]
    prior = np.array([PRIOR_SPREAD[column.kind] ** 2 for column in columns])
    coefficients = np.append(np.log(happened.sum() / exposure.sum()), np.zeros(len(columns)))
    penalty = np.append(0, repeats * shrinkage / prior)
    coefficients, information = fit_ridge(likelihood, penalty, coefficients, _TOLERANCE * repeats)
    for _ in range(_ROUNDS):
        penalty = _learn_penalty(coefficients, information, penalty, blocks, prior / shrinkage, repeats)
        coefficients, information = fit_ridge(likelihood, penalty, coefficients, _TOLERANCE * repeats)

    log_hazard, inverse = coefficients @ matrix, np.linalg.inv(information)
    residuals = happened - exposure * np.exp(log_hazard)
    starts = np.flatnonzero(np.diff(patient, prepend=-1))
    influence = inverse @ np.array([np.add.reduceat(row * residuals, starts) for row in matrix])
    # The prior's term allows for the bias of shrinking (Nychka, 1988).
    covariance = influence @ influence.T + repeats * (inverse * penalty) @ inverse
    lengths = np.diff(starts, append=len(patient))
    own_pull = sum(row * np.repeat(pull, lengths) for row, pull in zip(matrix, influence, strict=True))
    return coefficients, covariance, log_hazard - own_pull


def rows_per_event(happened: Bools, patient: Ints) -> float:
    """Return how many draws count each event, on average."""
    return float(happened.sum() / np.count_nonzero(np.bincount(patient[happened])))


def poisson_likelihood(matrix: Floats, events: Floats, exposure: Floats) -> Likelihood:
    """Return the likelihood of events with the mean exposure × exp(coefficients @ matrix)."""
    observed = matrix @ events

    def likelihood(coefficients: Floats) -> tuple[float, Floats, Floats]:
        information = np.zeros((len(matrix), len(matrix)))
        for batch in gen_batches(len(events), _BATCH):
            weighted = matrix[:, batch] * np.sqrt(exposure[batch] * np.exp(coefficients @ matrix[:, batch]))
            information += weighted @ weighted.T
        # The first feature is 1, so the first row holds the expected sum of each feature.
        return float(observed @ coefficients - information[0, 0]), observed - information[0], information

    return likelihood


def _learn_penalty(
    coefficients: Floats, information: Floats, penalty: Floats, blocks: Ints, prior: Floats, repeats: float
) -> Floats:
    """Estimate each block's spread by Schall's iteration, on the quadratic approximation to the likelihood."""
    curvature, target = information - np.diag(penalty), information @ coefficients
    for _ in range(_SPREAD_UPDATES):
        inverse = np.linalg.inv(curvature + np.diag(penalty))
        squares = np.bincount(blocks, (inverse @ target)[1:] ** 2)[blocks]
        determined = np.bincount(blocks, (1 - penalty * np.diag(inverse))[1:])[blocks]
        penalty = np.append(0, repeats * (determined + PRIOR_WEIGHT) / (squares + PRIOR_WEIGHT * prior))
    return penalty
