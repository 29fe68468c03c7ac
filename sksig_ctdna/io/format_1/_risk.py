"""The models of risk after each draw.

Format 1 gave each term as its place in a list that the code built anew at every prediction. That list is written out
here, by name.
"""

from typing import Any

import numpy as np

Data = dict[str, Any]

_CLOCK = {"subject": "time", "source": "", "name": "clock"}
_BEFORE_TIME_ZERO = {"subject": "time", "source": "", "name": "before time zero"}
# The normal scores of the 5th and 95th percentiles.
_USUAL_SCORES = -1.645, 1.645
_CHANGES = (
    "change since first draw",
    "change since previous draw",
    "change from mean so far",
    "change from recent mean",
    "rise from lowest",
    "fall from highest",
)


def risk_state(settings: Data, learned: Data) -> Data:
    """Return the state of a `DynamicRiskModel` or a `LastValueRiskModel`."""
    competing = learned["competing_hazard"]
    return {
        "n_events": learned["n_events"],
        "n_draws": learned["n_draws"],
        "design": _design(learned["design"], learned["training_data"]["markers"]),
        "incidence": {
            "own": _hazard(learned["hazard"]),
            "competing": competing and _hazard(competing),
            "ceiling": {"highest_risk": 1.0, "top_risk": 1.0, "top_patients": float("inf")},  # it had none
        },
    }


def _design(design: Data, markers: list[str]) -> Data:
    products = [factors for marker in markers for factors in _marker_terms(marker, design["features"])]
    products += [[_CLOCK], [_CLOCK, _CLOCK], [_BEFORE_TIME_ZERO]]
    products += [factors for covariate in design["covariates"] for factors in _covariate_terms(covariate)]
    by_place = dict(enumerate(products))
    return {
        "horizon": design["horizon"],
        "clock_mean": design["clock_mean"],
        "last_time": design["last_time"],
        "half_life": design["half_life"] if design["features"] == "history" else None,
        "markers": dict(zip(markers, design["markers"], strict=True)),
        "covariates": [_covariate(covariate) for covariate in design["covariates"]],
        "covariate_scores": {c["name"]: c["normal_scores"] for c in design["covariates"] if c["normal_scores"]},
        "terms": [
            {"factors": by_place[column["term"]], "mean": column["mean"], "spread": column["spread"]}
            for column in design["columns"]
        ],
    }


def _marker_terms(marker: str, features: str) -> list[list[Data]]:
    def quantity(name: str) -> Data:
        return {"subject": "marker", "source": marker, "name": name}

    terms = [[quantity("log level")], [quantity("not yet measured")]]
    if features != "last value":
        score = quantity("normal score")
        terms += [[score], [quantity("not detected")], [score, _CLOCK], [score, _BEFORE_TIME_ZERO]]
    if features == "history":
        terms += [[quantity(name)] for name in _CHANGES]
    return terms


def _covariate_terms(covariate: Data) -> list[list[Data]]:
    names = ["normal score"] if covariate["normal_scores"] else [f"is {label}" for label in covariate["categories"]]
    return [[{"subject": "covariate", "source": covariate["name"], "name": name}] for name in (*names, "missing")]


def _covariate(covariate: Data) -> Data:
    scores = covariate["normal_scores"]
    return {
        "name": covariate["name"],
        "categories": None if scores else covariate["categories"],
        "ordered": bool(scores),
        "span": scores and [scores["values"][0], scores["values"][-1]],
        "is_binary": False,
        "refuses_recoding": False,
        "usual_range": scores and np.interp(_USUAL_SCORES, scores["scores"], scores["values"]),
    }


def _hazard(hazard: Data) -> Data:
    return {
        "coefficients": hazard["coefficients"],
        "covariance": hazard["covariance"],
        "spline": hazard["recalibration"],
        "highest_log_hazard": 30.0,
    }
