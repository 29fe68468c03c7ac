"""Corrections for multiple tests, on the log scale and for many families at once."""

import numpy as np

from .._core.types import Floats

CORRECTIONS = ("bh", "by", "holm", "bonferroni")


def adjust(log_p: Floats, method: str) -> Floats:
    """Return the log of the adjusted p-values of one family."""
    order = np.argsort(log_p)
    scaled = log_p[order] + _log_factors(len(log_p), method)
    adjusted = np.empty(len(log_p))
    adjusted[order] = np.maximum.accumulate(scaled) if method == "holm" else np.minimum.accumulate(scaled[::-1])[::-1]
    return np.minimum(adjusted, 0)


def smallest_adjusted(log_p: Floats, method: str) -> Floats:
    """Return the log of the smallest adjusted p-value in each row, which tests the row as a whole."""
    factors = _log_factors(log_p.shape[1], "bonferroni" if method == "holm" else method)
    smallest: Floats = np.add(np.sort(log_p, axis=1), factors, order="F").min(axis=1, initial=0)
    return smallest


def _log_factors(n_tests: int, method: str) -> Floats:
    """Return what each p-value is multiplied by, from the smallest up."""
    rank = np.arange(1, n_tests + 1)
    factors: dict[str, Floats] = {
        "bonferroni": np.full(n_tests, float(n_tests)),
        "holm": n_tests + 1.0 - rank,
        "bh": n_tests / rank,
        "by": n_tests / rank * np.sum(1 / rank),
    }
    return np.log(factors[method])
