"""Reading the numbers of a stored model, which may be malformed."""

from typing import Any

import numpy as np

from .._core.types import Floats


def read_array(state: dict[str, Any], name: str, *shape: int | None) -> Floats:
    """Return finite numbers of this shape, in which None stands for any length but zero."""
    array = np.array(state[name], np.float64)
    fits = array.ndim == len(shape) and all(n in (size, None) for size, n in zip(array.shape, shape, strict=True))
    if not (fits and array.size and np.isfinite(array).all()):
        raise ValueError(f"{name!r} has the wrong shape, or is not finite")
    return array


def read_rising(state: dict[str, Any], name: str) -> Floats:
    """Return finite numbers in rising order."""
    if (np.diff(array := read_array(state, name, None)) <= 0).any():
        raise ValueError(f"{name!r} is not in rising order")
    return array
