"""The first stage: a ridge Poisson regression of one cause on the terms of each draw."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from sklearn.utils import gen_batches

from .._core.types import Bools, Floats, Ints
from ..stats import Likelihood, fit_ridge
from ._terms import Term

#: The prior standard deviation of a log hazard ratio, for one standard deviation of a term. The level is expected to
#: matter most. The terms of the history are many and alike, so each gets a small share.
PRIOR_SPREAD = {"level": 0.7, "time": 0.4, "covariate": 0.4, "history": 0.15}
# Draws at a time, so that the weighted copy stays in the cache.
_BATCH = 4096


def prior_precision(terms: Sequence[Term]) -> Floats:
    """Return 1 / variance of each coefficient's normal prior.

    The markers share their prior variance, and so do the covariates. Otherwise each useless one would add its noise.
    """
    n_sources = Counter(kind for kind, _ in {(term.kind, term.factors[0].source) for term in terms})
    return np.array([n_sources[term.kind] / PRIOR_SPREAD[term.kind] ** 2 for term in terms])


def fit_poisson(
    matrix: Floats, precision: Floats, happened: Bools, exposure: Floats, patient: Ints
) -> tuple[Floats, Floats]:
    """Return the coefficients, with the intercept first, and their covariance.

    An event is counted once for each draw within a horizon before it, so the likelihood overstates the evidence by
    that many times. The penalty is multiplied to match, and the covariance is a sandwich over patients.
    """
    repeats = rows_per_event(happened, patient)
    penalty = np.append(0, repeats * precision)
    start = np.append(np.log(happened.sum() / exposure.sum()), np.zeros(len(precision)))
    likelihood = poisson_likelihood(matrix, happened.astype(np.float64), exposure)
    coefficients, information = fit_ridge(likelihood, penalty, start)

    inverse, residuals = np.linalg.inv(information), happened - exposure * np.exp(coefficients @ matrix)
    starts = np.flatnonzero(np.diff(patient, prepend=-1))
    influence = inverse @ np.array([np.add.reduceat(row * residuals, starts) for row in matrix])
    # The prior's term allows for the bias of shrinking (Nychka, 1988).
    return coefficients, influence @ influence.T + repeats * (inverse * penalty) @ inverse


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
