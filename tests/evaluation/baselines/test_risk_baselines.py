import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from cohorts import labelled, outcome, risk_cohort
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.util import Surv

from sksig_ctdna import evaluation as ev
from sksig_ctdna.evaluation.baselines._cause_models import RidgeCox


def test_risk_baselines_are_no_straw_men():
    X, y = risk_cohort(500)
    X = X.mask(np.random.default_rng(0).random(X.shape) < 0.03).assign(labs=labelled(500)[0], empty=np.nan)
    scores = ev.compare(ev.risk_baselines(), X, y, cv=2, n_repeats=1).summary.groupby("metric")["score"].min()
    assert scores["concordance"] > 0.62
    assert scores["negative Brier score"] > -0.18


@pytest.mark.parametrize("model", ["cox", "forest"])
def test_cause_specific_models_recover_the_true_incidence(model):
    X = pd.DataFrame({"exposed": np.arange(3000) % 2 == 1})
    y = outcome(np.where(X["exposed"], 0.2, 0.05), competing=np.where(X["exposed"], 0.05, 0.2))
    expected = np.array([[0.2], [0.8]]) * (1 - np.exp(-0.25 * 5))
    np.testing.assert_allclose(
        ev.CauseSpecificModel(model).fit(X, y).predict_cumulative_incidence(X[:2], [5]), expected, atol=0.03
    )


def test_a_baseline_answers_when_the_cause_is_absent():
    X, y = risk_cohort(100)
    assert (
        not ev.CauseSpecificModel(event_of_interest=3, n_groups=3).fit(X, y).predict_cumulative_incidence(X, [5]).any()
    )


def test_the_ridge_cox_model_against_scikit_survival():
    rng = np.random.default_rng(0)
    design = rng.normal(1, 1, (200, 3))
    times, happened = np.ceil(rng.exponential(20 * np.exp(-design[:, 0]))), rng.random(200) < 0.7
    theirs = CoxPHSurvivalAnalysis(alpha=5).fit(design, Surv.from_arrays(happened, times))
    cumulative = RidgeCox.of(design, happened, times).hazards(design).cumsum(axis=1)
    np.testing.assert_allclose(cumulative, theirs.predict_cumulative_hazard_function(design, return_array=True), 1e-5)


def test_the_cox_baseline_loads_no_heavy_library():
    script = """
import sys, sksig_ctdna as sg
sg.evaluation.CauseSpecificModel().fit(*sg.datasets.make_competing_risks(100, random_state=0))
assert not {"sksurv", "sktime", "matplotlib", "sklearn.ensemble", "sklearn.impute"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
