"""A fitted risk model as plain tables, from which a reader can recompute any risk."""

import numpy as np
import pandas as pd

from ._design import Design
from ._hazards import Hazard
from ._incidence import Incidence


def write_out(design: Design, incidence: Incidence) -> dict[str, pd.DataFrame]:
    """Return the tables that `DynamicRiskModel.write_out` describes."""
    hazards = {"event": incidence.own} | ({"competing": incidence.competing} if incidence.competing else {})
    constants = {"horizon": design.horizon, "clock mean": design.clock_mean, "last time": design.last_time}
    if design.half_life is not None:
        constants["half-life"] = design.half_life
    constants |= {f"{marker}: floor": scale.floor for marker, scale in design.markers.items()}
    constants["highest risk"] = incidence.ceiling.highest_risk
    return {
        "terms": _terms(design, incidence),
        "scales": _scales(design),
        "spline": pd.concat({cause: _spline(hazard) for cause, hazard in hazards.items()}, names=["cause"]),
        "constants": pd.Series(constants).rename_axis("constant").to_frame("value"),
    }


def _terms(design: Design, incidence: Incidence) -> pd.DataFrame:
    rows = [("intercept", "intercept", 0.0, 1.0), *((t.name, t.part, t.mean, t.spread) for t in design.terms)]
    table = pd.DataFrame(rows, columns=["term", "part", "mean", "spread"]).set_index("term")
    table["coefficient"] = incidence.own.coefficients
    table["standard_error"] = np.sqrt(np.diag(incidence.own.covariance))
    if incidence.competing:
        table["competing_coefficient"] = incidence.competing.coefficients
    return table


def _scales(design: Design) -> pd.DataFrame:
    rows = [
        (f"{marker}: log level", value, score, "")
        for marker, scale in design.markers.items()
        for value, score in zip(scale.normal_scores.values, scale.normal_scores.scores, strict=True)
    ]
    for covariate in design.covariates:
        if (scores := design.covariate_scores.get(covariate.name)) is None:
            continue
        if covariate.categories is None:
            rows += [(covariate.name, *point, "") for point in zip(scores.values, scores.scores, strict=True)]
        else:
            places = np.arange(len(covariate.categories), dtype=np.float64)
            rows += [
                (covariate.name, *row) for row in zip(places, scores.apply(places), covariate.categories, strict=True)
            ]
    return pd.DataFrame(rows, columns=["source", "value", "normal_score", "category"]).set_index("source")


def _spline(hazard: Hazard) -> pd.DataFrame:
    periods = [f"period {place + 1}" for place in range(len(hazard.spline.correction))]
    return pd.DataFrame(hazard.spline.correction.T, pd.Index(hazard.spline.knots, name="knot"), periods)
