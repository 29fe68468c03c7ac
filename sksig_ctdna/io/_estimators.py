"""A fitted estimator as JSON data, and back: its kind, its settings, its inputs and its state."""

import datetime
import inspect
import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.utils.validation import check_is_fitted

from .._core.wrappers import steps_of
from ..cohort import read_span, to_trajectories
from ..detection import EvidenceTransformer, SkellamNullDetector
from ..dynamic import DynamicRiskModel, ReadingsTransformer
from ..evaluation import GridTransformer, LastValueRiskModel, SummaryTransformer
from ..patterns import PatternRiskGrouper, PublishedProcedure
from ..signature import LevyAreaTransformer, LogSignatureTransformer, SignatureTransformer
from ._columns import LockedColumns, parts_of
from ._pipeline import LockedPipeline
from ._scikit_learn import get_logistic, get_scaler, set_logistic, set_scaler
from ._values import decode, encode

#: The only classes that a file can create, under their names in the format.
_CLASSES: dict[str, Any] = {
    "SkellamNullDetector": SkellamNullDetector,
    "EvidenceTransformer": EvidenceTransformer,
    "DynamicRiskModel": DynamicRiskModel,
    "LastValueRiskModel": LastValueRiskModel,
    "PatternRiskGrouper": PatternRiskGrouper,
    "SignatureTransformer": SignatureTransformer,
    "LogSignatureTransformer": LogSignatureTransformer,
    "LevyAreaTransformer": LevyAreaTransformer,
    "ReadingsTransformer": ReadingsTransformer,
    "SummaryTransformer": SummaryTransformer,
    "GridTransformer": GridTransformer,
    "StandardScaler": StandardScaler,
    "LogisticRegression": LogisticRegression,
}
#: And those that can be the value of a setting.
_SETTING_CLASSES: dict[str, Any] = {
    "SkellamNullDetector": SkellamNullDetector,
    "PublishedProcedure": PublishedProcedure,
}
_NAMES = {kind: name for name, kind in (_CLASSES | _SETTING_CLASSES).items()}
#: The package's own estimators have `get_state` and `set_state`.
_SCIKIT_LEARN: dict[Any, Any] = {
    StandardScaler: (get_scaler, set_scaler),
    LogisticRegression: (get_logistic, set_logistic),
}


def unwrapped(model: Any) -> Any:
    """Return the estimator that gives the answers of a search or a frozen estimator."""
    while isinstance(model, FrozenEstimator) or hasattr(model, "best_estimator_"):
        model = model.estimator if isinstance(model, FrozenEstimator) else model.best_estimator_
    if hasattr(model, "refit") and hasattr(model, "estimator"):
        raise ValueError(f"{type(model).__name__} has no best estimator to save. Fit it first, with refit=True.")
    return model


def lock(model: Any, gives_frames: bool | None = None) -> dict[str, Any]:
    """Return a fitted estimator as JSON data. `gives_frames` is what the next step expects, if there is one."""
    model = unwrapped(model)
    if isinstance(model, Pipeline):
        steps = [(name, step) for name, step in model.steps if step not in (None, "passthrough")]
        expected = [hasattr(step, "feature_names_in_") for _, step in steps[1:]] + [gives_frames]
        locked = [[name, lock(step, frames)] for (name, step), frames in zip(steps, expected, strict=True)]
        return {"estimator": "Pipeline", "steps": locked}
    _check_lockable(model)
    gives_frames = _gives_frames(model) if gives_frames is None else gives_frames
    common = {"input_names": encode(getattr(model, "feature_names_in_", None)), "gives_frames": gives_frames}
    if isinstance(model, ColumnTransformer | LockedColumns):
        parts = [
            {"name": name, "columns": encode(columns), "step": None if step is None else lock(step, gives_frames)}
            for name, step, columns in parts_of(model)
        ]
        return {"estimator": "Columns", "parts": parts, "output_names": encode(model.get_feature_names_out())} | common
    state = _SCIKIT_LEARN[type(model)][0](model) if type(model) in _SCIKIT_LEARN else model.get_state()
    return _settings(model) | {"n_inputs": int(model.n_features_in_)} | common | {"state": encode(state)}


def unlock(data: Any) -> Any:
    """Undo `lock`."""
    if data["estimator"] == "Pipeline":
        return LockedPipeline([(str(name), unlock(step)) for name, step in data["steps"]])
    input_names = None if data["input_names"] is None else np.array(data["input_names"], object)
    if data["estimator"] == "Columns":
        parts = tuple(
            (part["name"], part["step"] and unlock(part["step"]), decode(part["columns"], tuple))
            for part in data["parts"]
        )
        if any(np.ndim(columns) > 1 for _, _, columns in parts):
            raise ValueError("a part's columns are not a list of names")
        return LockedColumns(parts, input_names, np.array(data["output_names"], object), bool(data["gives_frames"]))
    model = _construct(data, _CLASSES)
    model.n_features_in_ = int(data["n_inputs"])
    if input_names is not None:
        model.feature_names_in_ = input_names
    if type(model) in _SCIKIT_LEARN:
        _SCIKIT_LEARN[type(model)][1](model, decode(data["state"]))
    else:
        model.set_state(decode(data["state"]))
    return model.set_output(transform="pandas") if data["gives_frames"] and hasattr(model, "transform") else model


def _check_lockable(model: Any) -> None:
    if isinstance(model, FunctionTransformer) and model.func is None:
        raise TypeError("A FunctionTransformer cannot be locked. This one changes nothing: write 'passthrough'.")
    if type(model) not in (*_CLASSES.values(), ColumnTransformer, LockedColumns):
        raise TypeError(
            f"{type(model).__name__} cannot be locked. These can, alone or in a Pipeline or a search: "
            f"{', '.join(_CLASSES)} and ColumnTransformer."
        )
    check_is_fitted(model)


def _settings(model: Any) -> dict[str, Any]:
    """Return the class, and the arguments that build it."""
    settings = {}
    for name, parameter in inspect.signature(type(model)).parameters.items():
        value = getattr(model, name)
        if type(model) in _SCIKIT_LEARN and encode(_storable(name, value)) == parameter.default:
            continue  # scikit-learn's settings come and go between versions
        settings[name] = _settings(value) if type(value) in _NAMES else encode(_storable(name, value))
    return {"estimator": _NAMES[type(model)], "settings": settings}


def _storable(name: str, value: Any) -> Any:
    if isinstance(value, np.random.Generator | np.random.RandomState):
        return None  # whatever it decided is in the state
    return read_span(name, value) if isinstance(value, datetime.timedelta | np.timedelta64) else value


def _construct(data: Any, classes: dict[str, Any]) -> Any:
    """Undo `_settings`."""
    if data["estimator"] not in classes:
        raise ValueError(f"it has a step {data['estimator']!r}, which this version of the package does not support")
    kind, settings = classes[data["estimator"]], {}
    for name, value in data["settings"].items():
        if kind in _SCIKIT_LEARN and name not in inspect.signature(kind).parameters:
            message = f"This version of scikit-learn has no {name} in {kind.__name__}. The answers are the same"
            warnings.warn(f"{message}, but a new fit would not use {name}={value!r}.", stacklevel=2)
        elif isinstance(value, dict) and value.keys() == {"estimator", "settings"}:
            settings[name] = _construct(value, _SETTING_CLASSES)
        else:
            settings[name] = decode(value, tuple)
    return kind(**settings)


def _gives_frames(model: Any) -> bool:
    """Ask a last step for the features of a made-up patient, since `set_output` has no public way to read it back."""
    model = steps_of(model)[-1]
    if isinstance(model, LockedColumns):
        return model.gives_frames
    if isinstance(model, ColumnTransformer):
        return any(_gives_frames(step) for _, step, _ in parts_of(model) if step is not None)
    if not hasattr(model, "transform") or not hasattr(model, "markers_"):
        return hasattr(model, "transform") and hasattr(model, "feature_names_in_")
    protocol = getattr(model, "protocol_", None)
    draw = pd.DataFrame(1.0, [0], [*model.markers_, 0, 1, 2])
    draw[1] = (protocol and (protocol.start or protocol.landmark)) or 0
    exposure = [2 if is_exposed else None for is_exposed in model.training_data_.exposed]
    patient = to_trajectories(draw, patient=0, time=1, values=list(model.markers_), exposure=exposure, time_unit="days")
    return not isinstance(model.transform(patient), np.ndarray)
