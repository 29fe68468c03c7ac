import naive
import numpy as np
import pandas as pd
import pytest
from cohorts import draw_table, labelled, outcome, risk_cohort, tied_outcome, trajectories
from scipy import stats
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import roc_curve
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sksurv import metrics
from sksurv.util import Surv

import sksig_ctdna as sg
from sksig_ctdna import evaluation as ev


@pytest.mark.parametrize("specificity", [0.5, 0.9, 0.95, 0.999])
def test_sensitivity_against_the_roc_curve(specificity):
    rng, y = np.random.default_rng(0), np.arange(200) % 2
    score = (rng.normal(size=200) + y).round(1)
    false_alarms, sensitivity, _ = roc_curve(y, score, drop_intermediate=False)
    expected = sensitivity[false_alarms <= 1 - specificity + 1e-12].max()
    assert ev.sensitivity_at_specificity(y, score, specificity=specificity) == pytest.approx(expected)


def test_brier_and_concordance_against_scikit_survival():
    rng, times = np.random.default_rng(0), np.array([2.0, 3.5, 6])
    risk = rng.lognormal(-2, 1, 300)
    y, incidence = outcome(risk, competing=1e-9), 1 - np.exp(-np.outer(risk, times))
    theirs = Surv.from_arrays(y["event"] == 1, y["duration"])
    np.testing.assert_allclose(
        ev.brier_score(y, incidence, times), metrics.brier_score(theirs, theirs, 1 - incidence, times)[1]
    )
    assert ev.integrated_brier_score(y, incidence, times) == pytest.approx(
        metrics.integrated_brier_score(theirs, theirs, 1 - incidence, times)
    )
    assert ev.concordance(y, risk, horizon=6, weighted=True) == pytest.approx(
        metrics.concordance_index_ipcw(theirs, theirs, risk, 6)[0]
    )
    assert ev.concordance(y, risk) == pytest.approx(
        metrics.concordance_index_censored(y["event"] == 1, y["duration"], risk)[0]
    )


def test_the_brier_score_of_the_marginal_curve_with_competing_risks():
    """The weights undo censoring exactly, ties included, so the Aalen-Johansen estimate F scores F (1 - F)."""
    y = tied_outcome(np.random.default_rng(0), 60)
    F = naive.incidence(y, 9)[0]
    assert ev.brier_score(y, np.full((60, 1), F), [9])[0] == pytest.approx(F * (1 - F))


def test_scorers_see_through_searches_and_pipelines():
    X, y = risk_cohort(400)
    y["event"] = np.array([0, 2, 1])[y["event"]]
    grouper = sg.PatternRiskGrouper(event_of_interest=2, n_permutations=99, random_state=0)
    search = GridSearchCV(make_pipeline("passthrough", grouper), {"patternriskgrouper__n_groups": [3]}, cv=2).fit(X, y)
    groups, incidence = grouper.fit(X, y).predict(X), grouper.predict_cumulative_incidence(X, [2, 5])
    assert ev.concordance_scorer(horizon=5)(search, X, y) == ev.concordance(
        y, groups, event_of_interest=2, horizon=5, weighted=True
    )
    assert ev.brier_scorer([2, 5])(search, X, y) == -ev.integrated_brier_score(
        y, incidence, [2, 5], event_of_interest=2
    )
    assert ev.brier_scorer(5)(search, X, y) == -ev.brier_score(y, incidence[:, 1:], 5, event_of_interest=2)[0]
    with pytest.raises(ValueError, match="event_of_interest=1, but the estimator"):
        ev.concordance_scorer(event_of_interest=1)(search, X, y)


def test_the_lead_time_scorer_finds_outcomes_by_id():
    table = pd.DataFrame({"id": list("aaabbbccc"), "day": [0, 50, 100] * 3, "count": [5, 90, 99, 5, 5, 5, 5, 5, 90]})
    X, outcomes = trajectories(table), pd.DataFrame({"event": [1, 1, 1], "duration": [80, 500, 350]}, index=list("cba"))
    detector = sg.SkellamNullDetector(dispersion=0).fit(X)
    assert ev.lead_time_scorer(outcomes)(detector, X, [1, 1, 1]) == 100  # 300 days, a miss, and an alarm too late


def test_folds_share_out_each_event():
    y = sg.to_outcome([0] * 50 + [1] * 25 + [2] * 3, range(78))
    folds = list(ev.EventStratifiedKFold(5, n_repeats=2, random_state=0).split(y, y))
    assert all(np.bincount(y["event"][test])[:2].tolist() == [10, 5] for _, test in folds)
    assert all(sorted([*train, *test]) == list(range(78)) for train, test in folds)
    assert sorted(np.concatenate([test for _, test in folds[:5]])) == list(range(78))
    assert folds[0][1].tolist() != folds[5][1].tolist()


def test_compare_applies_nadeau_and_bengios_correction():
    X, y = labelled(200, rise=1.4)
    estimators, cv = (
        {"slope": ev.ThresholdRule("slope"), "detector": sg.SkellamNullDetector()},
        KFold(5, shuffle=True, random_state=0),
    )
    row = ev.compare(estimators, X, y, scoring="roc_auc", cv=cv, n_jobs=2).summary.iloc[1]
    slope, detector = (cross_val_score(estimator, X, y, scoring="roc_auc", cv=cv) for estimator in estimators.values())
    difference = detector - slope
    error = np.sqrt((1 / 5 + 1 / 4) * difference.var(ddof=1))
    assert row["score"] == pytest.approx(detector.mean())
    assert row["difference_upper"] == pytest.approx(difference.mean() + stats.t.ppf(0.975, 4) * error)
    assert row["pvalue"] == pytest.approx(2 * stats.t.sf(abs(difference.mean()) / error, 4))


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


def test_empirical_bayes_scores_are_standard_normal_under_their_model():
    rng = np.random.default_rng(0)
    X = np.expm1(10 + rng.normal(0, 0.4, (6000, 1)) + rng.normal(0, 0.3, (6000, 5)))
    X[::2, 2:], X[:1000] = np.nan, 1  # the first thousand put the floor at 1
    rule = ev.EmpiricalBayesRule().fit(X, np.arange(6000) < 1000)
    assert (rule.within_variance_, rule.between_variance_) == pytest.approx((0.09, 0.16), rel=0.06)
    assert stats.kstest(rule.decision_function(X[1000:]) + rule.threshold_, "norm").pvalue > 0.01


def test_summaries_against_pandas():
    table = draw_table(30)
    features = ev.SummaryTransformer(log=False).set_output(transform="pandas").fit_transform(trajectories(table))
    np.testing.assert_allclose(features.iloc[:, :4], table.groupby("id")["count"].agg(["first", "last", "max", "mean"]))
    slopes = [np.polyfit(part["day"], part["count"], 1)[0] for _, part in table.groupby("id")]
    np.testing.assert_allclose(features["count slope"], slopes, atol=1e-12)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.DataConversionWarning")
def test_compare_reads_wrapped_estimators_and_other_forms_of_input():
    X, y = labelled(200)
    folds, sites = list(GroupKFold(4).split(X, y, np.arange(200) // 20)), np.arange(200) // 20
    expected = ev.compare({"d": CalibratedClassifierCV(sg.SkellamNullDetector())}, X, y, cv=folds).summary["score"]
    by_site = X.set_axis(pd.MultiIndex.from_arrays([sites, X.index]))
    reversed_labels = pd.DataFrame(1 - y, by_site.index)
    wrapped = {"d": CalibratedClassifierCV(sg.SkellamNullDetector(pos_label=0))}
    scores = ev.compare(wrapped, by_site, reversed_labels, cv=GroupKFold(4), groups=sites).summary["score"]
    np.testing.assert_allclose(scores, expected)
