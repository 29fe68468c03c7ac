"""Cohorts with ties, competing events and missing values give what R's survival gives, in any order of rows."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sksig_ctdna as sg

CASES = json.loads((Path(__file__).parent / "data" / "survival.json").read_text())
pytestmark = [pytest.mark.parametrize("case", CASES), pytest.mark.filterwarnings("ignore:.*left out for missing")]


def cohort(case):
    X = pd.DataFrame(case["patients"]).set_index("id").sample(frac=1, random_state=0)
    X["ctdna"] = sg.to_trajectories(pd.DataFrame(case["draws"]), patient="id", time="day", values="level")
    return X, sg.to_outcome(X["event"], X["time"], censored=0)


def assert_close(found, expected):
    np.testing.assert_allclose(found, np.array(expected, float), rtol=1e-5, atol=1e-8)


def assert_same_fit(table, expected):
    table = table[table["note"] != "reference"]
    assert_close(table["coefficient"], expected["coefficient"])
    assert_close(table["standard_error"], expected["standard_error"])
    assert_close(table.drop_duplicates("variable")["proportional_pvalue"], expected["proportional_pvalue"])


def test_kaplan_meier(case):
    y, expected = cohort(case)[1], case["curve"]
    curve = sg.stats.kaplan_meier(y)
    assert_close(curve.evaluate(expected["times"]), expected["survival"])
    assert_close(curve.confidence_interval(expected["times"]), [expected["lower"], expected["upper"]])
    assert_close(curve.at_risk(expected["times"]), expected["at_risk"])
    assert_close([curve.median, *curve.median_interval()], case["median"])
    assert_close(sg.stats.median_follow_up(y), case["follow_up"])


def test_logrank(case):
    X, y = cohort(case)
    assert_close(sg.stats.logrank_test(y, X["stage"]).statistic, case["logrank"])
    assert_close(sg.stats.logrank_test(y, X["stage"], strata=X["site"]).statistic, case["stratified_logrank"])


def test_cox(case):
    X, y = cohort(case)
    assert_same_fit(sg.stats.cox(y, X[["age", "arm", "stage"]]), case["cox"])
    assert_same_fit(sg.stats.cox(y, X[["age", "arm", "stage"]], strata=X["site"]), case["stratified_cox"])


@pytest.mark.parametrize("term", ["detected", "ever detected", "log level"])
def test_time_varying_cox(case, term):
    X, y = cohort(case)
    assert_same_fit(sg.stats.time_varying_cox(y, X[["arm", "ctdna"]], term=term), case[term])


def test_treatment_effects(case):
    X, y = cohort(case)
    effects = sg.stats.treatment_effects(y, X["arm"], X["stage"])
    assert_close(effects["coefficient"], case["treatment"])
    assert_close(effects["interaction_pvalue"], [case["interaction"]] * 3)


def test_baseline_table(case):
    X = cohort(case)[0]
    assert_close(sg.stats.baseline_table(X[["age", "arm"]], X["site"])["pvalue"].dropna(), case["baseline"])
