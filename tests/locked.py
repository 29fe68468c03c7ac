"""A model of each kind that can be locked, fitted to pbcseq, and the answers that it gives."""

import warnings
from functools import cache

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import sksig_ctdna as sg
from sksig_ctdna import evaluation as ev


@cache
def cohort(name):
    X, y = sg.datasets.load_pbcseq()
    with warnings.catch_warnings(action="ignore"):
        if name == "series":
            series, died = sg.before_event(X, y, event_of_interest=2, start=-1, horizon=0)
            draws = sg.to_long(series).assign(depth=lambda t: 1 + t["time"] % 3)
            draws["count"] = (10 * draws["bili"] * draws["depth"]).round()
            draws["one"] = 1
            columns = {"values": ["count", "bili"], "exposure": ["depth", "one"]}
            return sg.to_trajectories(draws, patient=draws.columns[0], time="time", **columns), died
        if name == "counts":
            return sg.as_trajectories(np.arange(60).reshape(12, 5) ** 2 % 37), None
        if name == "whole":
            return X, y
        X, y = sg.landmark(X, y, 730)
    if name == "baseline":
        first = sg.to_long(X["labs"]).pipe(lambda t: t.groupby(t.columns[0]).first()).drop(columns="time")
        return X.drop(columns="labs").join(first), y
    return X, y if name == "landmark" else y["event"] == 2


def on_labs(transformer, *steps, rest="passthrough"):
    columns = make_column_transformer((transformer, "labs"), remainder=rest).set_output(transform="pandas")
    return make_pipeline(columns, *steps)


def grouper(**options):
    return sg.PatternRiskGrouper(event_of_interest=2, random_state=0, **options)


MODELS = {
    "detector": ("series", sg.SkellamNullDetector),
    "detector_conformal": ("series", lambda: sg.SkellamNullDetector(null="conformal", basepoint=False)),
    "detector_published": ("counts", lambda: sg.SkellamNullDetector(null="skellam")),
    "detector_crossed": ("series", lambda: sg.SkellamNullDetector(coefficients=["23"], n_simulations=19)),
    "evidence": ("series", lambda: sg.EvidenceTransformer(sg.SkellamNullDetector(coefficients=["12"]))),
    "signature": ("series", lambda: sg.SignatureTransformer(2, log=True, floor={"count": 2, "bili": 0.5})),
    "log_signature": ("series", lambda: sg.LogSignatureTransformer(3, log=True, basepoint=True)),
    "levy_area": ("series", lambda: sg.LevyAreaTransformer().set_output(transform="pandas")),
    "summaries": ("series", ev.SummaryTransformer),
    "grid": ("series", ev.GridTransformer),
    "dynamic_risk": ("whole", lambda: sg.DynamicRiskModel(pd.Timedelta(days=730), event_of_interest=2)),
    "last_value_risk": ("whole", lambda: ev.LastValueRiskModel(730, event_of_interest=2)),
    "grouper": ("baseline", grouper),
    "grouper_published": (
        "baseline",
        lambda: grouper(method=sg.patterns.PublishedProcedure(generate_from="all", max_conditions=2, n_bins=4)),
    ),
    "signatures_to_groups": ("landmark", lambda: on_labs(sg.LogSignatureTransformer(basepoint=True), grouper())),
    "signatures_to_logistic": (
        "labels",
        lambda: on_labs(sg.SignatureTransformer(log=True), StandardScaler(), LogisticRegression(), rest="drop"),
    ),
}


def answers(model, X):
    """Return, by method, what it says of the first patients."""
    X, found = X.iloc[:12], {}
    for method in ("predict", "predict_proba", "transform", "test", "monitor", "risk_at_each_draw", "explain"):
        if hasattr(model, method):
            with warnings.catch_warnings(action="ignore"):
                found[method] = getattr(model, method)(X)
    if hasattr(model, "predict_cumulative_incidence"):
        found["incidence"] = model.predict_cumulative_incidence(X, [200, 700])
    return found | ({"scorecard": model.scorecard()} if hasattr(model, "scorecard") else {})


def as_rows(answer):
    table = pd.DataFrame(answer).astype(object)
    return [
        [cell.item() if isinstance(cell, np.generic) else cell for cell in row]
        for row in table.where(table.notna(), None).to_numpy()
    ]
