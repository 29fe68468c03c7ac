import numpy as np
import pandas as pd
import pytest
from cohorts import draw_table, labelled, mean_rates, trajectories
from scipy import stats
from sklearn.model_selection import GridSearchCV

import sksig_ctdna as sg
from sksig_ctdna import evaluation as ev


def test_detection_baselines_are_no_straw_men_under_text_labels():
    X, y = labelled(240, rise=8, level=(50, 100), cv=0.2)
    search = GridSearchCV(
        sg.SkellamNullDetector(pos_label="cancer"),
        {"coefficients": [["2"], ["12"]]},
        scoring=ev.sensitivity_scorer(),
        cv=2,
    )
    estimators = ev.detection_baselines(pos_label="cancer") | {"tuned detector": search}
    comparison = ev.compare(estimators, X, np.where(y, "cancer", "healthy"), cv=2, n_repeats=1)
    assert len(comparison.summary) == 40
    assert comparison.summary["score"].min() > 0.85
    assert "tuned detector" in repr(comparison)


def test_empirical_bayes_scores_are_standard_normal_under_their_model():
    rng = np.random.default_rng(0)
    X = np.expm1(10 + rng.normal(0, 0.4, (6000, 1)) + rng.normal(0, 0.3, (6000, 5)))
    X[::2, 2:], X[:1000] = np.nan, 1  # the first thousand put the floor at 1
    rule = ev.EmpiricalBayesRule().fit(X, np.arange(6000) < 1000)
    assert (rule.within_variance_, rule.between_variance_) == pytest.approx((0.09, 0.16), rel=0.06)
    assert stats.kstest(rule.calibration_.final.scores, "expon").pvalue > 0.01


def test_summaries_against_pandas():
    table = draw_table(30)
    features = ev.SummaryTransformer(log=False).set_output(transform="pandas").fit_transform(trajectories(table))
    np.testing.assert_allclose(features.iloc[:, :4], table.groupby("id")["count"].agg(["first", "last", "max", "mean"]))
    slopes = [np.polyfit(part["day"], part["count"], 1)[0] for _, part in table.groupby("id")]
    np.testing.assert_allclose(features["count slope"], slopes, atol=1e-12)


@pytest.mark.parametrize("rule", [ev.ThresholdRule(alpha=0.01), ev.EmpiricalBayesRule(alpha=0.01)], ids=str)
def test_rules_hold_alpha_under_heavy_tails(rule):
    def cohort(seed):
        rng = np.random.default_rng(seed)
        return np.exp(rng.normal(0, 0.5, (2000, 1)) + 0.3 * rng.standard_t(3, (2000, 6)).clip(-30, 30))

    def rates(old, new):
        rule.fit(cohort(old), np.zeros(2000))
        return rule.predict(cohort(new)).mean(), rule.monitor(cohort(new))["alarm_time"].notna().mean()

    np.testing.assert_allclose(mean_rates(rates, 20), [0.01, 0.009], atol=0.002)


def test_any_positive_draw_alarms_at_the_first():
    X = pd.DataFrame([[0, 0, 0], [0, 2, 0], [1, 0, 5]], columns=[30, 60, 90])
    assert ev.AnyPositiveRule().fit(X, [0, 1, 1]).monitor(X)["alarm_draw"].fillna(0).tolist() == [0, 2, 1]
