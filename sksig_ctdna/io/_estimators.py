"""What is stored of each kind of estimator: its settings, and what it learned."""

import datetime
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted

from ..cohort import read_span, to_trajectories
from ..detection import EvidenceTransformer, SkellamNullDetector
from ..dynamic import DynamicRiskModel
from ..evaluation import GridTransformer, LastValueRiskModel, SummaryTransformer
from ..patterns import PatternRiskGrouper
from ..signature import LevyAreaTransformer, LogSignatureTransformer, SignatureTransformer
from ._columns import LockedColumns, parts_of
from ._values import decode, encode

_INPUT = {"n_inputs": "n_features_in_", "input_names": "feature_names_in_"}
_SERIES = _INPUT | {"training_data": "training_data_"}
_PATHS = _SERIES | {"floors": "floor_"}
_RISK = _SERIES | {
    "n_events": "n_events_",
    "n_draws": "n_draws_",
    "design": "design_",
    "hazard": "hazard_",
    "competing_hazard": "competing_hazard_",
}
#: For each class: the attribute behind each name in the file. Those of scikit-learn are its documented ones.
_LEARNED: dict[Any, dict[str, str]] = {
    SkellamNullDetector: _SERIES | {"classes": "_classes", "tests": "model_"},
    EvidenceTransformer: _SERIES | {"detector": "detector_"},
    DynamicRiskModel: _RISK,
    LastValueRiskModel: _RISK,
    PatternRiskGrouper: _INPUT | {"risk_groups": "result_"},
    SignatureTransformer: _PATHS,
    LogSignatureTransformer: _PATHS,
    LevyAreaTransformer: _PATHS,
    SummaryTransformer: _PATHS,
    GridTransformer: _PATHS,
    StandardScaler: _INPUT | {"means": "mean_", "scales": "scale_"},
    LogisticRegression: _INPUT | {"classes": "classes_", "coefficients": "coef_", "intercepts": "intercept_"},
}
# scikit-learn's settings come and go between versions, so only those that shape an answer are kept.
_SETTINGS_KEPT = {StandardScaler: ("with_mean", "with_std"), LogisticRegression: ()}
_CLASSES = {kind.__name__: kind for kind in _LEARNED}


def unwrapped(model: Any) -> Any:
    """Return the estimator that gives the answers of a search or a frozen estimator."""
    while isinstance(model, FrozenEstimator) or hasattr(model, "best_estimator_"):
        model = model.estimator if isinstance(model, FrozenEstimator) else model.best_estimator_
    if hasattr(model, "refit"):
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
    if type(model) not in (*_LEARNED, ColumnTransformer, LockedColumns):
        raise TypeError(
            f"{type(model).__name__} cannot be locked. These can, alone or in a Pipeline or a search: "
            f"{', '.join(_CLASSES)} and ColumnTransformer."
        )
    check_is_fitted(model)
    gives_frames = _gives_frames(model) if gives_frames is None else gives_frames
    if isinstance(model, ColumnTransformer | LockedColumns):
        parts = [
            {"name": name, "columns": encode(columns), "step": None if step is None else lock(step, gives_frames)}
            for name, step, columns in parts_of(model)
        ]
        inputs, outputs = getattr(model, "feature_names_in_", None), model.get_feature_names_out()
        names = {"input_names": encode(inputs), "output_names": encode(outputs)}
        return {"estimator": "Columns", "parts": parts, **names, "gives_frames": gives_frames}
    attributes = _LEARNED[type(model)].items()
    learned = {name: getattr(model, attribute) for name, attribute in attributes if hasattr(model, attribute)}
    data = {name: lock(value) if type(value) in _LEARNED else encode(value) for name, value in learned.items()}
    return _settings(model) | {"learned": data, "gives_frames": gives_frames}


def unlock(data: Any) -> Any:
    """Undo `lock`, for format 1."""
    kind = data["estimator"]
    if kind == "Pipeline":
        return Pipeline([(name, unlock(step)) for name, step in data["steps"]])
    if kind == "Columns":
        parts = tuple((part["name"], _restored(part["step"]), decode(part["columns"])) for part in data["parts"])
        return LockedColumns(parts, decode(data["input_names"]), decode(data["output_names"]), data["gives_frames"])
    if kind not in _CLASSES:
        raise ValueError(f"it has a step {kind!r}, which this version of the package does not support")
    model = _CLASSES[kind](**{name: _restored(value) for name, value in data["settings"].items()})
    for name, value in data.get("learned", {}).items():
        setattr(model, _LEARNED[type(model)][name], _restored(value))
    if isinstance(model, PatternRiskGrouper):
        model.preselection_ = {}  # a diagnostic as large as the search
    return model.set_output(transform="pandas") if data.get("gives_frames") and hasattr(model, "transform") else model


def _restored(data: Any) -> Any:
    return unlock(data) if isinstance(data, dict) and "estimator" in data else decode(data)


def _settings(model: Any) -> dict[str, Any]:
    def stored(name: str, value: Any) -> Any:
        if type(value) in _LEARNED:
            return _settings(value)
        if isinstance(value, np.random.Generator | np.random.RandomState):
            return None  # whatever it decided is among what was learned
        return encode(read_span(name, value) if isinstance(value, datetime.timedelta | np.timedelta64) else value)

    settings = model.get_params(deep=False)
    kept = _SETTINGS_KEPT.get(type(model), settings)
    return {"estimator": type(model).__name__, "settings": {name: stored(name, settings[name]) for name in kept}}


def _gives_frames(model: Any) -> bool:
    """Ask a last step for the features of a made-up patient, since `set_output` has no public way to read it back."""
    if isinstance(model, LockedColumns):
        return model.gives_frames
    if isinstance(model, ColumnTransformer):
        return any(_gives_frames(unwrapped(step)) for _, step, _ in parts_of(model) if step is not None)
    if isinstance(model, Pipeline):
        return _gives_frames(unwrapped(model[-1]))
    if not hasattr(model, "transform") or not hasattr(model, "markers_"):
        return hasattr(model, "transform") and hasattr(model, "feature_names_in_")
    draw = pd.DataFrame(1, [0], [*model.markers_, 0, 1, 2])
    exposure = 2 if model.training_data_.has_exposure else None
    patient = to_trajectories(draw, patient=0, time=1, values=list(model.markers_), exposure=exposure)
    return not isinstance(model.transform(patient), np.ndarray)
