"""Ridge-penalised maximum likelihood, which all the regressions share."""

from collections.abc import Callable

import numpy as np
from scipy.linalg.lapack import dposv

from .._core.types import Floats
from ._undefined import UndefinedTestError

#: Of the coefficients: the log-likelihood, its gradient, and the information matrix.
Likelihood = Callable[[Floats], tuple[float, Floats, Floats]]

# Newton's method doubles the correct digits at each step, so these limits only end a fit that has no maximum.
_MAX_EVALUATIONS = 200
_NEGLIGIBLE_GAIN = 1e-9
_WELL_CONDITIONED = 1e-5


def fit_ridge(
    likelihood: Likelihood, penalty: Floats, start: Floats | None = None, tolerance: float = _NEGLIGIBLE_GAIN
) -> tuple[Floats, Floats]:
    """Maximise a concave log-likelihood less Σ penalty × coefficient² / 2, by Newton's method with step halving.

    It stops once the next step promises to gain less than `tolerance`. Return the coefficients, and the penalised
    information, whose inverse is their model-based covariance.
    """
    coefficients = np.zeros(len(penalty)) if start is None else start
    step, best, information = np.zeros_like(coefficients), -np.inf, np.diag(penalty)
    gain = np.inf
    for _ in range(_MAX_EVALUATIONS):
        trial = coefficients + step
        with np.errstate(all="ignore"):
            value, gradient, curvature = likelihood(trial)
        value -= float(penalty @ trial**2) / 2
        if not (np.inf > value >= best - 1e-12 * abs(best) and np.isfinite(curvature).all()):
            step, gain = step / 2, gain / 2
            if gain < tolerance:  # what is left to gain is lost in rounding error
                return coefficients, information
            continue
        coefficients, best, information = trial, value, curvature + np.diag(penalty)
        gradient = gradient - penalty * coefficients
        step = _newton_step(information, gradient)
        if (gain := float(step @ gradient) / 2) < tolerance:
            return coefficients + step, information
    raise UndefinedTestError(
        "The regression did not converge. A column may separate the events from the other patients."
    )


def _newton_step(information: Floats, gradient: Floats) -> Floats:
    """Solve by Cholesky's method or, if some direction has next to no information, by least squares."""
    if len(gradient):
        root, step, failed = dposv(information, gradient)
        if not failed and root.diagonal().min() > _WELL_CONDITIONED * root.diagonal().max():
            return np.asarray(step)
    return np.linalg.lstsq(information, gradient)[0]
