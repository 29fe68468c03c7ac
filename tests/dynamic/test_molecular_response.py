import numpy as np
import pandas as pd
import pytest
from cohorts import outcome, trajectories
from scipy.stats import binomtest

import sksig_ctdna as sg


def pairs(before, after, depths=None):
    table = pd.DataFrame({"id": np.tile(np.arange(len(before)), 2), "day": np.repeat([0, 60], len(before))})
    table = table.assign(count=np.r_[before, after], depth=np.repeat(depths or (1, 1), len(before)))
    return trajectories(table, exposure="depth" if depths else None)


def test_each_category_and_reason_on_paper():
    draws = {
        "cleared": {-30: 1, -2: 40, 50: 9, 70: 0, 71: 99},
        "halved": {0: 40, 42: 20},
        "nearly": {0: 40, 60: 21},
        "late start": {5: 40, 60: 0},
        "never shed": {0: 0, 60: 0},
        "missed": {0: 40, 41: 0, 71: 0},
    }
    table = pd.DataFrame(
        [(who, *draw) for who, own in draws.items() for draw in own.items()], columns=["id", "day", "count"]
    )
    with pytest.warns(UserWarning, match="3 of 6 patients are not evaluable"):
        result = sg.molecular_response(trajectories(table), (42, 70), counts=True).loc[list(draws)]
    assert result["response"].tolist() == ["cleared", "decreased", "not decreased", *["not evaluable"] * 3]
    np.testing.assert_allclose(result["change"], [-1, -0.5, -0.475, np.nan, np.nan, np.nan])
    reasons = ["no baseline draw", "not detected at baseline", "no draw in the window"]
    assert result["reason"].tolist()[3:] == reasons
    assert result.attrs["not_evaluable"] == dict.fromkeys(reasons, 1)
    assert result["conclusive"].tolist() == [True, *[False] * 5]


@pytest.mark.parametrize(("before", "after"), [(50, 10), (3, 0), (1, 30)])
def test_the_interval_is_the_exact_one_for_two_rates(before, after):
    row = sg.molecular_response(pairs([before], [after], (4000, 1000)), (42, 70)).iloc[0]
    share = np.array(binomtest(after, before + after).proportion_ci())
    assert row["change"] == pytest.approx(4 * after / before - 1)
    assert [row["lower"], row["upper"]] == pytest.approx(4 * share / (1 - share) - 1)


@pytest.mark.parametrize("counted", [True, False])
def test_intervals_cover_under_assay_noise(counted):
    rng = np.random.default_rng(0)
    means = np.array([[200], [60]]) * rng.lognormal(0, np.sqrt(np.log1p(0.3**2)), (2, 4000))
    result = sg.molecular_response(pairs(*(rng.poisson(means) if counted else means)), (42, 70), cv=0.3, counts=counted)
    assert np.mean((result["lower"] <= -0.7) & (result["upper"] >= -0.7)) == pytest.approx(0.95, abs=0.015)


def test_concentrations_get_no_interval_from_counting():
    row = sg.molecular_response(pairs([0.7], [0.21]), (42, 70), threshold=0.7).iloc[0]
    assert (row["response"], row["conclusive"]) == ("decreased", False)
    assert row[["lower", "upper"]].isna().all()


def test_whole_numbers_are_not_taken_for_molecules():
    row = sg.molecular_response(pairs([900], [200]), (42, 70)).iloc[0]
    assert (row["response"], row["conclusive"]) == ("decreased", False)
    assert row[["lower", "upper"]].isna().all()


def test_a_limit_decides_what_is_detected():
    with pytest.warns(UserWarning, match="not detected at baseline: 1"):
        result = sg.molecular_response(pairs([9, 9, 1], [1, 2, 0]), (42, 70), above=1)
    assert result["response"].tolist() == ["cleared", "decreased", "not evaluable"]


def test_the_laboratorys_calls_decide_what_is_detected():
    table = pd.DataFrame({"id": np.repeat(range(4), 2), "day": [0, 60] * 4, "count": [9, 1, 9, 0, 0, 0, None, 5]})
    with pytest.warns(UserWarning, match="called positive"):
        X = trajectories(table.assign(call=[1, 0, 1, 1, 1, 0, 1, 1]), detected="call")
    result = sg.molecular_response(X, (42, 70))
    assert result["response"].tolist() == ["cleared", "decreased", "cleared", "not decreased"]
    np.testing.assert_array_equal(result["change"], [-1, np.nan, np.nan, np.nan])


def test_it_feeds_landmark_grays_test_and_the_grouper():
    responds = np.arange(300) % 2 == 0
    X, y = pairs(np.full(300, 80), np.where(responds, 10, 90)), outcome(np.where(responds, 0.05, 0.3))
    y["duration"] *= 300
    X, y = sg.landmark(X.to_frame().join(sg.molecular_response(X, (42, 70))["response"]), y, 70)
    assert sg.stats.gray_test(y, X["response"]).pvalue < 1e-6
    groups = sg.PatternRiskGrouper(random_state=0).fit(X[["response"]], y).predict(X[["response"]])
    np.testing.assert_array_equal(groups > 0, X["response"] == "not decreased")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"window": 60}, "a start and an end"),
        ({"window": (70, 42)}, "end of window"),
        ({"baseline": 50}, "start of window"),
        ({"threshold": 50}, "threshold"),
        ({"marker": None}, "marker must be one of 'bili', 'albumin'"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        sg.molecular_response(sg.datasets.load_pbcseq()[0], **({"window": (42, 70), "marker": "bili"} | options))
