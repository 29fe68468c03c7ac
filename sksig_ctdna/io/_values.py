"""Numbers, arrays and dicts as JSON, exactly and in both directions.

JSON has no infinity, no NaN and only text for keys. Those are written as an object with one key that starts with "$".
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np


def encode(value: Any) -> Any:
    """Return plain JSON data. Arrays and tuples become lists."""
    value = value.tolist() if isinstance(value, np.generic | np.ndarray) else value
    if isinstance(value, float) and not math.isfinite(value):
        return {"$float": str(value)}
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, tuple | list | range):
        return [encode(item) for item in value]
    if isinstance(value, Mapping):
        if all(isinstance(key, str) and not key.startswith("$") for key in value):
            return {key: encode(item) for key, item in value.items()}
        return {"$pairs": encode(list(value.items()))}
    raise TypeError(
        f"A {type(value).__name__} cannot be locked, and the model holds {value!r:.60}. Use numbers, text or lists."
    )


def decode(data: Any, sequence: type = list) -> Any:
    """Undo `encode`, with this type for what JSON holds as a list."""
    if isinstance(data, list):
        return sequence(decode(item, sequence) for item in data)
    if not isinstance(data, dict):
        return data
    if "$float" in data:
        return float(data["$float"])
    if "$pairs" in data:
        return {decode(key, tuple): decode(item, sequence) for key, item in data["$pairs"]}
    return {key: decode(item, sequence) for key, item in data.items()}
