import re

import numpy as np
import pandas as pd
import pytest
from cohorts import outcome, patient_table, risk_cohort
from groupers import grouper, published
from sklearn.base import clone
from sklearn.exceptions import UndefinedMetricWarning

import sksig_ctdna as sg


def test_cut_points_replace_quantiles():
    fitted = grouper(cut_points={"age": [65]}).fit(*risk_cohort(800))
    rules = " ".join([*fitted.significant_["rule"], *fitted.descriptions_["rule"]])
    assert set(re.findall(r"age \S+ (\S+)", rules)) == {"65"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"alpha": 0.001, "n_permutations": 99}, "n_permutations=99 can never reach"),
        ({"cut_points": {"sex": [1]}}, "'sex', which is not a numeric column"),
        ({"correction": "preselected_bonferroni"}, "correction must be one of"),
        ({"method": sg.patterns.PublishedProcedure(), "n_bins": 3}, r"PublishedProcedure\(n_bins="),
    ],
)
def test_settings_that_cannot_work(options, message):
    with pytest.raises(ValueError, match=message):
        grouper(**options).fit(*risk_cohort(50))


def test_results_do_not_depend_on_n_jobs():
    X, y = sg.datasets.make_competing_risks(500, random_state=0)
    serial, parallel = (grouper(n_permutations=200, n_jobs=n_jobs).fit(X, y) for n_jobs in (1, 2))
    pd.testing.assert_frame_equal(serial.significant_, parallel.significant_, check_exact=True)
    assert serial.summary() == parallel.summary()


def test_long_fits_show_progress(monkeypatch, capsys):
    monkeypatch.setattr("sksig_ctdna.patterns._workers._SECONDS_BEFORE_PROGRESS", 0)
    for progress in (True, False):
        grouper(progress=progress).fit(*risk_cohort(100))
        assert ("Permutations" in capsys.readouterr().err) == progress


def test_stability_tells_a_real_rule_from_a_chance_one():
    X = patient_table(500)
    real, chance = outcome(np.where(X["smoker"], 0.2, 0.03)), outcome(np.full(500, 0.05))
    fits = (
        (grouper().fit(X, real), real),
        (published(alpha=0.9, max_rules=1, max_preselected=18).fit(X, chance), chance),
    )
    stable, unstable = (sg.patterns.rule_stability(fit, X, y, n_resamples=20, random_state=0) for fit, y in fits)
    assert stable["stability"].max() >= 0.8
    assert stable["selected"].max() == 1
    assert unstable["stability"].max() <= 0.5


@pytest.mark.parametrize(
    ("n", "event", "duration", "incidence"),
    [(1, 1, 0, 1), (50, 0, 3, 0), (50, 2, 3, 0), (50, 1, 3, 1), (50, 1, 0, 1)],
    ids=["one patient", "everybody censored", "cause absent", "all tied", "all at time 0"],
)
@pytest.mark.parametrize("model", [grouper(), published(min_size=5, min_size_outside=5)], ids=["default", "published"])
def test_outcomes_with_nothing_to_find_give_one_group(n, event, duration, incidence, model):
    X = patient_table(n)
    fitted = clone(model).fit(X, sg.to_outcome([event] * n, [duration] * n))
    assert (fitted.n_groups_, fitted.predict(X).any(), fitted.explain(X).shape) == (1, False, (n, 4))
    np.testing.assert_allclose(fitted.predict_cumulative_incidence(X, [duration]), incidence)
    assert fitted.scorecard().empty
    assert "one group" in fitted.summary()


def test_a_single_cause_with_nobody_censored():
    X = patient_table(300)
    y = sg.to_outcome(np.ones(300), np.random.default_rng(0).exponential(np.where(X["smoker"], 1, 6)).round())
    np.testing.assert_array_equal(grouper(n_groups=2).fit(X, y).predict(X), X["smoker"])


def test_constant_and_empty_features_change_nothing():
    X, y = risk_cohort(400)
    idle = pd.DataFrame({"constant": 1.5, "same": "x", "empty": np.nan, "none": None}, X.index)
    assert grouper().fit(X.join(idle), y).summary() == grouper().fit(X, y).summary()
    assert grouper().fit(idle, y).n_groups_ == 1


def test_a_fold_without_the_cause_has_no_score():
    X, y = risk_cohort(300)
    with pytest.warns(UndefinedMetricWarning):
        assert np.isnan(grouper().fit(X, y).score(X[y["event"] != 1], y[y["event"] != 1]))


def test_a_horizon_may_be_a_timedelta_and_by_default_is_the_median_time_of_the_events():
    X, y = risk_cohort(300)
    assert grouper().fit(X, y).horizon_ == np.median(y["duration"][y["event"] == 1])
    fitted = grouper(horizon=pd.Timedelta(hours=48)).fit(X, y)
    np.testing.assert_array_equal(fitted.groups_["incidence"], fitted.group_table(2)["incidence_2"])
    assert "Incidence at 2 " in fitted.summary()
