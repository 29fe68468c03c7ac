"""The detector, and the transformer that holds one. The numbers here are format 1's constants, and never change."""

from typing import Any

import numpy as np

from ._series import series_state

Data = dict[str, Any]


def detector_state(settings: Data, learned: Data) -> Data:
    """Return the labels, and the calibrated tests."""
    model, markers = learned["tests"], learned["training_data"]["markers"]
    tests = []
    for part, (in_test, in_monitor) in zip(model["tests"], model["shares"].T, strict=True):
        old, is_rise = part["test"], part["test"]["type"] == "RiseTest"
        names = [model["coefficients"][column] for column in part["columns"]]
        # A rise needs two draws, or three for the Lévy area alone, and only looks with a score were counted.
        n_unscored = 0 if not is_rise else 2 if old["words"] == ["levy"] and not old["windows"] else 1
        tests.append(
            {
                "markers": [markers[marker] for marker in part["markers"]],
                "share_in_test": in_test,
                "share_in_monitor": in_monitor,
                **({"rise": _rise(old, names)} if is_rise else {"level": _level(old)}),
                "calibration": _calibration(part["calibration"], n_unscored),
            }
        )
    labels = learned["classes"]["labels"]
    return {
        "classes": {"labels": labels, "type": labels.dtype.name, "malignant": learned["classes"]["malignant"]},
        "coefficients": model["coefficients"],
        "correction": model["correction"],
        "labelled": model["labelled"],
        "rebound_fall": 0.5,
        "detectable_power": 0.8,
        "tests": tests,
    }


def evidence_state(settings: Data, learned: Data) -> Data:
    """Return the state of its detector."""
    inner = learned["detector"]
    series = series_state(inner["learned"]["training_data"])
    return {"detector": {"series": series} | detector_state(inner["settings"], inner["learned"])}


def _rise(old: Data, names: list[str]) -> Data:
    return {
        "coefficients": [{"name": name, "word": word} for name, word in zip(names, old["words"], strict=True)],
        "null": _null(old["null"]),
        "windows": old["windows"],
        "longest_reference": old["longest_reference"],
    }


def _null(old: Data) -> Data:
    state: Data = {"name": old["type"].removesuffix("Null").lower()}
    if "seed" in old:
        state["simulation"] = {"size": old["n_simulations"], "seed": old["seed"], "short_size": 199, "stop_above": 0.2}
    if "dispersion" in old:
        state["enumerates_scores"] = True
    return state | {name: old[name] for name in ("dispersion", "floor", "variance", "statistics") if name in old}


def _level(old: Data) -> Data:
    def benign(levels: Data) -> Data:
        return {name: levels[name] for name in ("floor", "mean", "variance")}

    return {
        "count_quantile": 0.05 if old["are_rates"] else None,
        "first_draws": benign(old["first_draws"]),
        "later_draws": benign(old["later_draws"]),
    }


def _calibration(old: Data, n_unscored: int) -> Data:
    has_references = len(old["peak_scores"]) > 0
    return {
        "final": _ranking(old["final_scores"], 1),
        "peaks": _ranking(old["peak_scores"], old["span"]),
        "start": -np.inf,
        "reads_baseline": False,  # with no start, no draw is baseline
        "lookback": old["lookback"],
        "n_looks": old["span"] + n_unscored if has_references else None,
        "span": old["span"],
        "pace": 1 / 9 if has_references else 4.0,
        "inflation": old["censoring_factor"],
        "later_inflation": old["censoring_factor"] * (2 if has_references else 1),
    }


def _ranking(scores: Any, n_looks: int) -> Data:
    """Fit the tail as format 1 did at each prediction: to the top tenth, counted as at least ten scores."""
    state = {"scores": scores, "null_tail_start": 0.0, "tail_shape": np.inf, "tail_scale": 1.0}
    if n := len(scores):
        state["null_tail_start"] = max(scores[-1], np.log((n + 1) * n_looks))
        top = np.log1p(scores[-int(n * 0.1) - 1 :])
        if top[-1] > top[0]:
            size = max(len(top) - 1, 10)
            state |= {"tail_shape": size - 1, "tail_scale": size * np.mean(top[1:] - top[0])}
    return state
