import numpy as np
import pandas as pd
import pytest
from cohorts import outcome, patient_table, risk_cohort
from groupers import follow_rule, grouper
from scipy import stats

import sksig_ctdna as sg


def test_figures_are_labelled_by_the_patients_they_come_from():
    X, y = risk_cohort(1000)
    same, held_out = grouper().fit(X, y), grouper(holdout=0.3).fit(X, y)
    assert "pvalue" not in same.tests_
    assert "optimistic" in same.summary()
    assert (same.groups_["optimistic"].all(), held_out.groups_["optimistic"].any()) == (True, False)
    np.testing.assert_allclose(
        held_out.predict_cumulative_incidence(X, held_out.horizon_)[:, 0],
        held_out.groups_["incidence"][held_out.predict(X)],
    )
    pd.testing.assert_frame_equal(same.group_table(new_cohort=(X[::-1], y[::-1])), same.group_table())
    assert held_out.groups_["patients"].sum() == 300
    assert f"300 held-out patients. Gray's test gives p = {held_out.tests_['pvalue'].iloc[0]:.2g}" in held_out.summary()


@pytest.mark.parametrize("is_new", [False, True])
def test_the_table_agrees_with_the_public_statistics(is_new):
    fitted = grouper(strata="site", min_size=0.02).fit(*risk_cohort(800))
    X, y = risk_cohort(800, seed=int(is_new))
    table, groups = fitted.group_table([2, 4.5], new_cohort=(X, y) if is_new else None), fitted.predict(X)
    assert (table["optimistic"] != is_new).all()
    np.testing.assert_array_equal(table[["events", "competing"]], pd.crosstab(groups, y["event"])[[1, 2]])
    curves = [sg.stats.cumulative_incidence(y[groups == group]) for group in range(3)]
    np.testing.assert_allclose(table[["incidence_2", "incidence_4.5"]], [curve.evaluate([2, 4.5]) for curve in curves])
    np.testing.assert_allclose(table[["lower_2", "upper_2"]], [curve.confidence_interval(2) for curve in curves])
    ratios = sg.stats.fine_gray(y, pd.get_dummies(groups, drop_first=True), strata=X["site"])
    np.testing.assert_allclose(table.filter(like="hazard_ratio")[1:], ratios[["hazard_ratio", "lower", "upper"]])


def test_the_tests_agree_with_the_public_statistics():
    X, y = risk_cohort(800)
    fitted = grouper(strata="site", min_size=0.02).fit(X, y)
    groups = fitted.predict(X)
    for rule in pd.concat([fitted.descriptions_, fitted.significant_[:3]]).itertuples():
        met = follow_rule(rule.rule, X).to_numpy(bool)
        assert (rule.patients, rule.events) == (met.sum(), np.sum(y["event"][met] == 1))
        assert rule.gray_statistic == pytest.approx(sg.stats.gray_test(y, met, strata=X["site"]).statistic)
    for name, kept in {"all groups": groups >= 0, "0 vs 2": groups != 1}.items():
        test = sg.stats.gray_test(y[kept], groups[kept], strata=X["site"][kept])
        assert fitted.tests_.loc[name].tolist() == pytest.approx([test.statistic, test.df, test.pvalue])
    assert fitted.score(X, y) == sg.stats.concordance(y, groups)


def test_groups_without_events_or_patients_get_no_hazard_ratio():
    (X, y), (new, new_y) = risk_cohort(800), risk_cohort(300, seed=1)
    fitted = grouper(min_size=0.02).fit(X, y)  # the patients with both risk factors are few
    groups = fitted.predict(new)
    for kept, estimable in ((groups != 1, [0, 2]), ((groups != 2) | (new_y["event"] != 1), [0, 1]), (groups > 0, [0])):
        table = fitted.group_table(new_cohort=(new[kept], new_y[kept]))
        assert table["hazard_ratio"].dropna().index.tolist() == estimable


def test_a_group_with_short_follow_up_is_continued():
    X = patient_table(6000)[["smoker"]]
    y = outcome(np.where(X["smoker"], 0.15, 0.05), competing=1e-9, follow_up=np.where(X["smoker"], 3, 10))
    fitted, smoker = grouper().fit(X, y), pd.DataFrame({"smoker": [True]})
    predicted = fitted.predict_cumulative_incidence(smoker, [2, 8, 11])[0]
    np.testing.assert_allclose(predicted, [1 - np.exp(-0.3), 1 - np.exp(-1.2), np.nan], atol=0.05)
    assert fitted.group_table(8)["incidence_8"].isna().tolist() == [False, True]


def test_a_fitted_grouper_does_not_grow_with_the_cohort(monkeypatch):
    monkeypatch.setattr("sksig_ctdna.patterns._outcomes._MOST_STEPS", 100)
    X, y = risk_cohort(3000)
    fitted = grouper(max_conditions=1).fit(X, y)
    assert max(len(curve.times) for curve in fitted.result_.outcomes.curves) <= 101
    exact = sg.stats.cumulative_incidence(y[fitted.predict(X) == 2])
    assert fitted.groups_["incidence"][2] == exact.evaluate(fitted.horizon_)
    assert fitted.group_table(3)["incidence_3"][2] == pytest.approx(exact.evaluate(3), abs=0.011)


def test_a_new_cohort_is_read_even_if_its_outcome_is_that_of_the_fit():
    X, y = risk_cohort(1000)
    table = grouper().fit(X, y).group_table(new_cohort=(X[::-1], y))
    assert table["hazard_ratio"].max() < 2
    assert not table["optimistic"].any()


def test_an_incidence_of_zero_has_wilsons_interval():
    X, y = risk_cohort(500)
    fitted = grouper().fit(X, y)
    lowest = fitted.group_table(1e-6).iloc[0].filter(regex="^(patients|incidence|lower|upper)").tolist()
    assert lowest[1:] == pytest.approx([0, *stats.binomtest(0, lowest[0]).proportion_ci(method="wilson")])


def test_recalibration_keeps_the_card_and_takes_the_new_cohorts_incidence():
    fitted, (X, y) = grouper().fit(*risk_cohort(800)), risk_cohort(800, seed=1)
    y, before = sg.to_outcome(y["event"], 2 * y["duration"]), fitted.groups_
    updated, groups = fitted.recalibrated(X, y), fitted.predict(X)
    np.testing.assert_array_equal(updated.predict(X), groups)
    observed = sg.stats.cumulative_incidence(y[groups == 0]).evaluate(4)
    np.testing.assert_allclose(updated.predict_cumulative_incidence(X[groups == 0], 4), observed)
    pd.testing.assert_frame_equal(fitted.groups_, before)
    with pytest.raises(ValueError, match="No new patient is in group 0"):
        fitted.recalibrated(X[groups > 0], y[groups > 0])
