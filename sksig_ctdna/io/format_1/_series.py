"""The series seen in `fit`, and the transformers of them."""

from typing import Any


def series_state(old: dict[str, Any]) -> dict[str, Any]:
    """Return the state of the series seen in `fit`."""
    markers = zip(old["markers"], old["units"], old["level_ranges"], strict=True)
    kept = ("time_unit", "n_patients", "array_width", "spacing_range")
    return {
        "markers": [
            {"name": name, "unit": unit, "has_exposure": old["has_exposure"], "level_range": levels}
            for name, unit, levels in markers
        ],
        **{name: old[name] for name in kept},
    }


def transformer_state(settings: dict[str, Any], learned: dict[str, Any]) -> dict[str, Any]:
    """Return the floors of the log scale, by marker."""
    floors, markers = learned["floors"], learned["training_data"]["markers"]
    state: dict[str, Any] = {"floors": None if floors is None else dict(zip(markers, floors, strict=True))}
    # A stored card may cut at the rounding error in a term of time alone, so that error is kept.
    return state | {"exact_time": False} if "scale_time" in settings else state
