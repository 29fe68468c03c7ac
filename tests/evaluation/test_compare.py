from datetime import timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
from cohorts import labelled, risk_cohort
from scipy import stats
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import GroupKFold, KFold, cross_val_score
from sklearn.pipeline import make_pipeline

import sksig_ctdna as sg
from sksig_ctdna import evaluation as ev


def test_compare_applies_nadeau_and_bengios_correction():
    X, y = labelled(200, rise=1.4)
    matched = ev.match_follow_up(X, y)
    estimators, cv = (
        {"slope": ev.ThresholdRule("slope"), "detector": sg.SkellamNullDetector()},
        KFold(5, shuffle=True, random_state=0),
    )
    row = ev.compare(estimators, X, y, scoring="roc_auc", cv=cv, n_jobs=2).summary.iloc[1]
    slope, detector = (
        cross_val_score(estimator, matched, y, scoring="roc_auc", cv=cv) for estimator in estimators.values()
    )
    difference = detector - slope
    error = np.sqrt((1 / 5 + 1 / 4) * difference.var(ddof=1))
    assert row["score"] == pytest.approx(detector.mean())
    assert row["difference_upper"] == pytest.approx(difference.mean() + stats.t.ppf(0.975, 4) * error)
    assert row["pvalue"] == pytest.approx(2 * stats.t.sf(abs(difference.mean()) / error, 4))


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


@pytest.mark.parametrize(("benign", "malignant"), [(1, 2), (1, 0), ("well", "relapsed")])
def test_named_scorers_score_the_malignant_class(benign, malignant):
    X, y = labelled(120)
    matched = ev.match_follow_up(X, y)
    scoring = ["recall", "precision", "f1", "average_precision", "roc_auc", ev.recall_scorer()]
    folds = list(KFold(3).split(X))
    expected = [
        cross_val_score(ev.ThresholdRule("slope"), matched, y, scoring=name, cv=folds).mean() for name in scoring[:-1]
    ]
    rule = ev.ThresholdRule("slope", pos_label=None if malignant == 2 else malignant)
    summary = ev.compare({"rule": rule}, X, np.where(y, malignant, benign), scoring=scoring, cv=folds).summary
    np.testing.assert_allclose(summary["score"], [*expected, expected[0]])


def test_polars_frames_are_read_by_name():
    X, y = risk_cohort(150)
    frame, outcome = pl.from_pandas(X), pl.DataFrame({"duration": y["duration"], "event": y["event"]})
    scores = (
        ev.compare({"Cox": ev.CauseSpecificModel()}, *data, cv=2, n_repeats=1).scores["score"]
        for data in ((X, y), (frame, outcome))
    )
    np.testing.assert_allclose(*scores)
    model = ev.CauseSpecificModel().fit(frame, y)
    np.testing.assert_allclose(model.predict(frame.select(frame.columns[::-1])), model.predict(X))


def test_models_that_answer_different_questions_are_not_compared():
    X, y = sg.datasets.load_pbcseq()
    model = sg.DynamicRiskModel(730)
    with pytest.raises(ValueError, match="disagree on horizon"):
        ev.compare({"a": model, "b": ev.LastValueRiskModel(365)}, X, y)
    with pytest.raises(ValueError, match="cannot be compared"):
        ev.compare({"a": model, "b": ev.CauseSpecificModel()}, X, y)
    with pytest.raises(TypeError, match="time_dependent_auc_scorer"):
        ev.compare({"a": model}, X, y, scoring=ev.concordance_scorer())


def test_fitted_models_are_compared_on_one_cohort_with_delongs_standard_error():
    models = {name: ev.ThresholdRule(name).fit(*labelled(100)) for name in ("last", "slope")}
    X, y = labelled(600, rise=1.4, seed=1)
    row = ev.compare(models, X, y, scoring="roc_auc", cv="prefit", match_follow_up=False).summary.iloc[1]
    margins = [model.decision_function(X) for model in models.values()]
    last, slope = ((np.sign(margin[y == 1, None] - margin[y == 0]) + 1) / 2 for margin in margins)
    error = np.sqrt(sum((slope - last).mean(axis=side).var(ddof=1) / last.shape[1 - side] for side in (0, 1)))
    assert [row["score"], row["difference"]] == pytest.approx([slope.mean(), (slope - last).mean()])
    # A jackknife over 20 blocks is itself within about 16%.
    assert (row["difference_upper"] - row["difference"]) / stats.t.ppf(0.975, 19) == pytest.approx(error, rel=0.35)


@pytest.mark.parametrize("cv", [np.int64(4), "prefit"])
@pytest.mark.parametrize("rise", [2, 100])
def test_a_share_has_an_interval_within_zero_and_one(rise, cv):
    X, y = labelled(60, rise=rise)
    summary = ev.compare({"slope": ev.ThresholdRule("slope").fit(X, y)}, X, y, cv=cv, n_repeats=np.int32(1)).summary
    assert summary.eval("0 <= lower <= score <= upper <= 1 and lower < upper").all()


def test_a_model_that_predicts_time_is_not_scored_backwards():
    from sksurv.linear_model import CoxPHSurvivalAnalysis, IPCRidge
    from sksurv.util import Surv

    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 2))
    event, last = np.exp(3 - X[:, 0] + rng.normal(0, 0.5, 200)), rng.exponential(120, 200)
    y = Surv.from_arrays(event < last, np.minimum(event, last))
    models = {"Cox": CoxPHSurvivalAnalysis(), "ridge": IPCRidge(), "piped": make_pipeline("passthrough", IPCRidge())}
    assert ev.compare(models, X, y, cv=2, n_repeats=1).summary["score"].min() > 0.8


def test_a_horizon_may_be_a_timedelta():
    X, y = sg.datasets.load_pbcseq("bili")
    two_years = timedelta(days=730)
    models = {"a": ev.LastValueRiskModel(730, event_of_interest=2)}
    models["b"] = ev.LastValueRiskModel(two_years, event_of_interest=2)
    assert not ev.compare(models, X, y, cv=2, n_repeats=1).summary["difference"].any()
    X, model = X[["age"]], ev.CauseSpecificModel(event_of_interest=2, horizon=two_years).fit(X[["age"]], y)
    for scorer in (ev.time_dependent_auc_scorer, ev.brier_scorer, lambda h: ev.concordance_scorer(horizon=h)):
        assert scorer(two_years)(model, X, y) == scorer(730)(model, X, y)
    assert ev.validate(model, X, y, horizon=np.timedelta64(365, "D"), cv="prefit").horizon == 365
