import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from cohorts import risk_cohort

import sksig_ctdna as sg

CRR = json.loads((Path(__file__).parent / "data" / "crr.json").read_text())


@pytest.mark.parametrize("case", CRR, ids=lambda case: case["name"])
def test_against_crr(case):
    if "time" in case:
        X, y = pd.DataFrame(case["covariates"]), sg.to_outcome(case["event"], case["time"], censored=0)
    else:
        visits, patients = sg.datasets.load_pbcseq(as_tables=True)
        first = patients.merge(visits[visits["day"] == 0], on="id")
        X, y = first[["age", "bili", "albumin", "edema"]], sg.to_outcome(first["status"], first["futime"])
    fit = sg.stats.fine_gray(y, X, event_of_interest=case["cause"])
    for column in ("coefficient", "standard_error"):
        np.testing.assert_allclose(fit[column], case[column], rtol=1e-5)
    np.testing.assert_allclose(np.log(fit["upper"] / fit["hazard_ratio"]), 1.959964 * fit["standard_error"])


def test_a_second_stratum_on_another_clock_halves_the_variance():
    X, y = risk_cohort(200)
    X, later = X[["age", "smoker"]], sg.to_outcome(y["event"], 3 * y["duration"] + 1)
    one = sg.stats.fine_gray(y, X)
    two = sg.stats.fine_gray(np.r_[y, later], pd.concat([X, X], ignore_index=True), strata=np.repeat(["a", "b"], 200))
    np.testing.assert_allclose(two["coefficient"], one["coefficient"])
    np.testing.assert_allclose(two["standard_error"] * 2**0.5, one["standard_error"], rtol=1e-5)


@pytest.mark.parametrize("odd", [lambda X, y: 0.1, lambda X, y: y["event"] == 0, lambda X, y: 2 * X["age"]])
def test_a_ratio_that_does_not_exist_is_refused_by_name(odd):
    X, y = risk_cohort(200)
    with pytest.raises(sg.stats.UndefinedTestError, match=r"for ('age', )?'odd'\."):
        sg.stats.fine_gray(y, X[["age", "smoker"]].assign(odd=odd(X, y)))


def test_text_and_missing_values_are_refused():
    X, y = risk_cohort(50)
    with pytest.raises(TypeError, match=r"'sex'.*get_dummies"):
        sg.stats.fine_gray(y, X)
    with pytest.raises(ValueError, match="'age' has nan for patient 3"):
        sg.stats.fine_gray(y, X["age"].mask(X.index == 3))
