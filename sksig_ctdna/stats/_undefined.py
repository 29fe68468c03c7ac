"""The answer of a metric that does not exist."""

import warnings

import numpy as np
from sklearn.exceptions import UndefinedMetricWarning


def undefined(message: str) -> float:
    """Warn, as scikit-learn does, and return NaN."""
    warnings.warn(message, UndefinedMetricWarning, stacklevel=3)
    return np.nan
