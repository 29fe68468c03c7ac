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


def test_categories_give_what_their_dummies_give():
    X, y = risk_cohort(200)
    fit = sg.stats.fine_gray(y, X[["age", "sex"]])
    dummies = sg.stats.fine_gray(y, pd.get_dummies(X[["age", "sex"]], drop_first=True))
    assert fit["note"].tolist() == ["", "reference", ""]
    np.testing.assert_allclose(fit.iloc[[0, 2], :6], dummies.iloc[:, :6])
