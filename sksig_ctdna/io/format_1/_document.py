"""The steps of a model in format 1, and its way of writing values."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._values import encode
from ._detector import detector_state, evidence_state
from ._grouper import grouper_state
from ._risk import risk_state
from ._series import series_state, transformer_state

Data = dict[str, Any]


def _unchanged(*names: str) -> Callable[[Data, Data], Data]:
    return lambda settings, learned: {name: learned[name] for name in names}


_TRANSFORMERS = ("Signature", "LogSignature", "LevyArea", "Summary", "Grid")
#: Each takes a step's settings and what it learned, and returns its state but for the series seen in `fit`.
_STATES: dict[str, Callable[[Data, Data], Data]] = {
    "SkellamNullDetector": detector_state,
    "EvidenceTransformer": evidence_state,
    "DynamicRiskModel": risk_state,
    "LastValueRiskModel": risk_state,
    "PatternRiskGrouper": grouper_state,
    "StandardScaler": _unchanged("means", "scales"),
    "LogisticRegression": lambda _, learned: {
        name: learned[name] for name in ("classes", "coefficients", "intercepts")
    },
    **{f"{name}Transformer": transformer_state for name in _TRANSFORMERS},
}


def migrate(step: Data) -> Data:
    """Return a model in format 2."""
    kind = step["estimator"]
    if kind == "Pipeline":
        return {"estimator": kind, "steps": [[name, migrate(inner)] for name, inner in step["steps"]]}
    if kind == "Columns":
        parts = [part | {"step": part["step"] and migrate(part["step"])} for part in step["parts"]]
        return step | {"parts": parts} | {name: encode(_plain(step[name])) for name in ("input_names", "output_names")}
    if kind not in _STATES:
        raise ValueError(f"it has a step {kind!r}, which format 1 did not have")
    learned = _plain(step["learned"])
    state = _STATES[kind](_plain(step["settings"]), learned)
    if "training_data" in learned:
        state = {"series": series_state(learned["training_data"])} | state
    inputs = {"n_inputs": learned["n_inputs"], "input_names": encode(learned.get("input_names"))}
    return _settings(step) | inputs | {"gives_frames": step["gives_frames"], "state": encode(state)}


def _settings(step: Data) -> Data:
    def setting(value: Any) -> Any:
        if isinstance(value, dict) and value.get("type") == "PublishedProcedure":
            fields = {name: part for name, part in value.items() if name != "type"}
            return _settings({"estimator": value["type"], "settings": fields})
        return _settings(value) if isinstance(value, dict) and "estimator" in value else encode(_plain(value))

    return {"estimator": step["estimator"], "settings": {name: setting(old) for name, old in step["settings"].items()}}


def _plain(data: Any) -> Any:
    """Return floats, arrays and dicts as such. A record stays a dict of its fields, with its class under "type"."""
    if isinstance(data, list):
        return [_plain(item) for item in data]
    if not isinstance(data, dict):
        return data
    parts = {name: _plain(part) for name, part in data.items()}
    match data.get("type"):
        case "float":
            return float(parts["value"])
        case "dict":
            return {tuple(key) if isinstance(key, list) else key: value for key, value in parts["items"]}
        case "array":
            dtype = object if parts["dtype"] in ("str", "object") else np.dtype(parts["dtype"])
            return np.array(parts["values"], dtype).reshape(parts["shape"])
    return parts
