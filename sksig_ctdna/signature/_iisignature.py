"""The same features by way of iisignature."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._core.types import Floats
from ..cohort import Draws


def import_iisignature() -> Any:
    """Return the module, or say how to get it."""
    try:
        import iisignature
    except ImportError as error:
        raise ImportError(
            "backend='iisignature' needs iisignature: pip install setuptools wheel, "
            "then pip install --no-build-isolation iisignature."
        ) from error
    return iisignature


def apply_to_paths(
    function: Callable[[Floats], Floats], draws: Draws, n_features: int, *, basepoint: bool, scale_time: bool
) -> Floats:
    """Call a function of patients × points × channels once for each length of path."""
    features, lengths = np.empty((len(draws), n_features)), draws.lengths
    for length in np.unique(lengths):
        patients = np.flatnonzero(lengths == length)
        # The first point comes twice: as the basepoint if there is one, and so that one draw makes a path.
        rows = draws.offsets[patients, None] + np.append(0, np.arange(length))
        paths = np.dstack([draws.times[rows] - draws.times[rows[:, :1]], draws.values[rows]])
        if basepoint:
            paths[:, 0] = 0
        if scale_time and length > 1:
            paths[:, :, 0] /= paths[:, -1:, 0]
        features[patients] = function(paths)
    return features
