"""A fitted risk model: stored, written out, and recalibrated."""

import copy

import numpy as np
import pandas as pd
import pytest
from cohorts import trajectories
from sklearn.base import clone

import sksig_ctdna as sg
from sksig_ctdna import evaluation as ev
from sksig_ctdna.dynamic import _design, _history

X, y = sg.datasets.load_pbcseq()
X = X.assign(stage=pd.cut(np.random.default_rng(0).random(312), 3, labels=["early", "middle", "late"]))
MODEL = sg.DynamicRiskModel(730, event_of_interest=2).fit(X, y)
RISKS = MODEL.risk_at_each_draw(X)


def restored(state):
    return clone(MODEL).set_state(state)


def reverse_dicts(data):
    if isinstance(data, dict):
        return {key: reverse_dicts(data[key]) for key in reversed(data)}
    return [reverse_dicts(item) for item in data] if isinstance(data, list) else data


def test_no_order_of_a_dict_in_the_file_or_in_the_code_moves_a_risk(monkeypatch):
    def backwards(*arguments):
        return dict(reversed(_history.marker_quantities(*arguments).items()))

    monkeypatch.setattr(_design, "marker_quantities", backwards)
    pd.testing.assert_frame_equal(restored(reverse_dicts(MODEL.get_state())).risk_at_each_draw(X), RISKS)


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (("design", "terms", 0, "factors", 0, "name"), "colour"),
        (("design", "terms", 0, "spread"), 0),
        (("design", "half_life"), None),
        (("design", "covariate_scores", "age", "values"), [3, 2, 1]),
        (("incidence", "own", "coefficients"), [1.0]),
        (("incidence", "competing", "spline", "correction"), [[0.0]]),
        (("incidence", "ceiling", "top_patients"), 0),
    ],
)
def test_a_state_that_does_not_fit_together_is_refused(path, value):
    part = state = copy.deepcopy(MODEL.get_state())
    for key in path[:-1]:
        part = part[key]
    part[path[-1]] = value
    with pytest.raises(ValueError, match=r"term|shape|order|patients"):
        restored(state)


def marker_by_hand(tables, marker, days, levels):
    """The formulas of the manual, for the last of one patient's draws."""
    constants, scale = tables["constants"]["value"], tables["scales"].loc[f"{marker}: log level"]
    log_level = np.log1p(levels / constants[f"{marker}: floor"]).clip(scale["value"].min(), scale["value"].max())
    z = np.interp(log_level, scale["value"], scale["normal_score"])
    faded = 2 ** ((days - days[-1]) / constants["half-life"])
    return {
        "log level": log_level[-1],
        "normal score": z[-1],
        "normal score × baseline": 0,
        "change since first draw": z[-1] - z[0],
        "change since previous draw": z[-1] - z[-2],
        "change from mean so far": z[-1] - np.trapezoid(z, days) / np.ptp(days),
        "change from recent mean": z[-1] - np.trapezoid(z, faded) / np.ptp(faded),
        "rise from lowest": z[-1] - z.min(),
        "fall from highest": z.max() - z[-1],
    }


@pytest.mark.parametrize("patient", [2, 11, 57])
def test_a_reader_can_recompute_a_risk_from_the_tables(patient):
    tables, own, draws = MODEL.write_out(), X.loc[patient], sg.to_long(X["labs"].loc[[patient]])
    constants, terms, days = tables["constants"]["value"], tables["terms"], draws["time"].to_numpy()
    clock = np.log1p(min(days[-1], constants["last time"]) / constants["horizon"]) - constants["clock mean"]
    age, stage = tables["scales"].loc["age"], tables["scales"].loc["stage"].set_index("category")
    values = {
        "intercept": 1,
        "baseline": 0,
        "clock": clock,
        "clock × clock": clock**2,
        "age: normal score": np.interp(own["age"], age["value"], age["normal_score"]),
        "stage: normal score": stage.loc[own["stage"], "normal_score"],
        **{f"sex: is {sex}": own["sex"] == sex for sex in "fm"},
        **{f"trt: is {arm}": own["trt"] == arm for arm in (0, 1)},
    }
    for marker in ("bili", "albumin"):
        by_hand = marker_by_hand(tables, marker, days, draws[marker].to_numpy())
        values |= {f"{marker}: {name}": value for name, value in by_hand.items()}
    standardised = (pd.Series(values, dtype=float)[terms.index] - terms["mean"]) / terms["spread"]

    hazards = []
    for cause, column in (("event", "coefficient"), ("competing", "competing_coefficient")):
        total, spline = standardised @ terms[column], tables["spline"].loc[cause]
        hazards.append([np.exp(total + np.interp(total, spline.index, spline[period])) for period in spline])
    risk, event_free = 0, 1
    for event, competing in np.transpose(hazards):
        leaving = event_free * (1 - np.exp(-(event + competing) / len(hazards[0])))
        risk, event_free = risk + leaving * event / (event + competing), event_free - leaving
    assert min(risk, constants["highest risk"]) == pytest.approx(RISKS.loc[patient, "risk"].iloc[-1])
    parts = (standardised * terms["coefficient"]).groupby(terms["part"]).sum().drop("intercept")
    np.testing.assert_allclose(MODEL.explain(X.loc[[patient]]).iloc[-1][parts.index], parts, atol=1e-9)


def hospital(seed, *, hazard=1.0, power=1.0, competing=0.0, n=1500):
    rng, days = np.random.default_rng(seed), np.arange(0, 900, 120)
    level = rng.lognormal(0, 1, n)
    ends = np.c_[rng.uniform(500, 900, n), rng.exponential(2000 / hazard / level**power), rng.exponential(1, n)]
    ends[:, 2] = ends[:, 2] / competing if competing else np.inf
    patient, draw = np.nonzero(days < ends.min(axis=1)[:, None])
    draws = pd.DataFrame({"id": patient, "day": days[draw], "count": level[patient]})
    return trajectories(draws), sg.to_outcome(ends.argmin(axis=1), ends.min(axis=1))


@pytest.mark.parametrize("change", [{"hazard": 2.5}, {"power": 0.5}, {"competing": 1 / 400}])
def test_recalibration_holds_in_other_patients_of_the_new_hospital(change, tmp_path):
    model, others = sg.DynamicRiskModel(360).fit(*hospital(0)), hospital(2, **change, n=6000)
    before = model.predict(others[0])
    sg.save(model.recalibrated(*hospital(1, **change)), tmp_path / "new.json")
    new = sg.load(tmp_path / "new.json")
    gaps = []
    for each in (model, new):
        draws = each.scored_draws(*others).eval("error = weight * (event - risk)")
        sums = draws.groupby(pd.qcut(draws["risk"], 4), observed=True).sum()
        gaps.append((sums["error"] / sums["weight"]).abs().max())
    assert gaps[1] < 0.04 < 0.07 < gaps[0]
    np.testing.assert_array_equal(model.predict(others[0]), before)
    pd.testing.assert_series_equal(*(each.write_out()["terms"]["coefficient"] for each in (model, new)))


def test_the_last_value_model_has_only_the_last_value():
    terms = ev.LastValueRiskModel(730, event_of_interest=2).fit(X["labs"], y).write_out()["terms"]
    assert terms.index[terms["part"].str.contains(":")].tolist() == ["bili: log level", "albumin: log level"]


def test_too_many_covariates_are_refused_before_they_are_read():
    unreadable = pd.DataFrame(pd.Timestamp("2020-01-01"), X.index, range(2000))
    with pytest.raises(ValueError, match="the limit is 1,500"):
        clone(MODEL).fit(unreadable.assign(labs=X["labs"]), y)
