"""Numbers, arrays and the package's own records as JSON, exactly and in both directions.

A record is a frozen dataclass, written as its fields and its ``type``. Those names are the format: a change to one
needs a new format number, and a reader that migrates the old files.
"""

import math
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any, get_args, get_type_hints

import numpy as np

from .. import cohort, detection, dynamic, patterns

_HOMES = {"Classes": cohort, "DetectionModel": detection, "Design": dynamic, "Hazard": dynamic, "RiskGroups": patterns}
_ROOTS = [getattr(home, name) for name, home in _HOMES.items() if hasattr(home, name)]
_RISK = {name: f"{name}_" for name in ("n_events", "n_draws", "design", "hazard", "competing_hazard")}
_LEARNED = {
    "SkellamNullDetector": {"classes": "_classes", "tests": "model_"},
    "EvidenceTransformer": {},
    "DynamicRiskModel": _RISK,
    "LastValueRiskModel": _RISK,
    "PatternRiskGrouper": {"risk_groups": "result_"},
}


def is_reflected(model: Any) -> bool:
    """Whether the estimator does not yet say what it stores."""
    inherited = getattr(type(model), "get_state", None) in (None, cohort.SeriesEstimator.get_state)
    return inherited and type(model).__name__ in _LEARNED


def get_state(model: Any) -> dict[str, Any]:
    """Return its attributes as records."""
    state = model.get_state() if hasattr(model, "get_state") else {}
    if hasattr(model, "detector_"):
        state["detector"] = {"learned": get_state(model.detector_)}
    return state | {name: encode(getattr(model, key)) for name, key in _LEARNED[type(model).__name__].items()}


def set_state(model: Any, state: dict[str, Any]) -> None:
    """Undo `get_state`."""
    if hasattr(model, "set_state"):
        model.set_state(state)
    else:
        model.preselection_ = {}
    if state.get("detector"):
        model.detector_ = detection.SkellamNullDetector(**(model.detector.get_params() if model.detector else {}))
        set_state(model.detector_, state | {"detector": None} | state["detector"]["learned"])
    for name, key in _LEARNED[type(model).__name__].items():
        setattr(model, key, decode(state[name]))


def encode(value: Any) -> Any:
    """Return plain JSON data."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float) and not math.isfinite(value):
        return {"type": "float", "value": str(value)}
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, tuple | list | range):
        return [encode(item) for item in value]
    if isinstance(value, dict):
        return {"type": "dict", "items": encode(list(value.items()))}
    if isinstance(value, np.ndarray) and value.dtype.kind in "biufUO":
        dtype = "str" if value.dtype.kind == "U" else value.dtype.name
        return {"type": "array", "dtype": dtype, "shape": list(value.shape), "values": encode(value.ravel().tolist())}
    if _records().get(name := type(value).__name__) is type(value):
        return {"type": name} | {field.name: encode(getattr(value, field.name)) for field in fields(value)}
    raise TypeError(f"A {name} cannot be locked, and the model holds {value!r:.60}. Use numbers, text or lists.")


def decode(data: Any) -> Any:
    """Undo `encode`. Lists come back as tuples."""
    if isinstance(data, list):
        return tuple(map(decode, data))
    if not isinstance(data, dict):
        return data
    kind, parts = data["type"], {name: decode(part) for name, part in data.items() if name != "type"}
    if kind == "float":
        return float(parts["value"])
    if kind == "dict":
        return dict(parts["items"])
    if kind == "array":
        dtype = np.dtype(parts["dtype"])
        if dtype.name not in ("str", "object") and dtype.kind not in "biuf":
            raise ValueError(f"it holds an array of {dtype}")
        return np.array(parts["values"], dtype).reshape(parts["shape"])
    if kind not in _records():
        raise ValueError(f"it holds a {kind!r}, which is no part of a model")
    return _records()[kind](**parts)


@cache
def _records() -> dict[str, Any]:
    """Return, by name, the only classes that a file can create: those that the roots' fields are declared to hold."""
    records, waiting = dict[str, Any](), list[Any](_ROOTS)
    while waiting:
        waiting += get_args(hint := waiting.pop())
        if isinstance(hint, type) and hint.__module__.startswith("sksig_ctdna."):
            waiting += hint.__subclasses__()
            if is_dataclass(hint) and hint not in records.values():
                records[hint.__name__] = hint
                hints = get_type_hints(hint)
                waiting += [hints[field.name] for field in fields(hint)]
    return records
