import naive
import numpy as np
import pandas as pd
import pytest
from cohorts import labelled, outcome, risk_cohort, tied_outcome, trajectories
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sksurv import metrics
from sksurv.util import Surv

import sksig_ctdna as sg
from sksig_ctdna import evaluation as ev


@pytest.mark.parametrize("specificity", [0.5, 0.9, 0.95, 0.999])
def test_sensitivity_against_every_threshold(specificity):
    rng, y = np.random.default_rng(0), np.arange(200) % 2
    score = (rng.normal(size=200) + y).round(1)
    expected = max(np.mean(score[y == 1] > cut) for cut in score if np.mean(score[y == 0] <= cut) >= specificity)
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
    grouper = sg.PatternRiskGrouper(event_of_interest=2, random_state=0)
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


def test_scorers_see_the_settings_of_a_frozen_estimator():
    X, y = risk_cohort(200)
    model = ev.CauseSpecificModel(event_of_interest=2, horizon=4).fit(X, y)
    for scorer in (ev.concordance_scorer(), ev.brier_scorer(), ev.time_dependent_auc_scorer()):
        assert scorer(FrozenEstimator(make_pipeline(FrozenEstimator(model))), X, y) == scorer(model, X, y)
    X, y = labelled(100)
    calibrated = CalibratedClassifierCV(FrozenEstimator(ev.ThresholdRule(pos_label=0).fit(X, 1 - y)))
    assert ev.own_setting(calibrated, "pos_label", None) == 0


def test_an_alarm_that_may_be_on_the_day_of_a_rounded_event_gives_no_lead():
    y = sg.to_outcome(np.ones(20), np.arange(5, 25), unit="months")
    assert (ev.lead_time(y, y["duration"] - 14), ev.lead_time(y, y["duration"] - 16)) == (0, pytest.approx(16))
