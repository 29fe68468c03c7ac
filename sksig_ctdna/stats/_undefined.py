"""The answer of a test or a metric that does not exist."""

import warnings

import numpy as np
from sklearn.exceptions import UndefinedMetricWarning

from .._core.messages import argument
from .._core.types import Ints
from ._risk_table import OF_INTEREST


class UndefinedTestError(ValueError):
    """The data admit no test. The message says why."""


def require_events(verdict: str, status: Ints, event_of_interest: int) -> None:
    """Refuse a cohort in which nobody has the event."""
    if not (status == OF_INTEREST).any():
        raise UndefinedTestError(f"{verdict}: nobody has " + argument("event_of_interest", event_of_interest) + ".")


def undefined(message: str) -> float:
    """Warn, as scikit-learn does, and return NaN."""
    warnings.warn(message, UndefinedMetricWarning, stacklevel=3)
    return np.nan
