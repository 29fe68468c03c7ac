import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from cohorts import outcome, risk_cohort
from scipy import stats
from sklearn.base import BaseEstimator, clone
from sklearn.compose import make_column_transformer
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline

import sksig_ctdna as sg
from sksig_ctdna import evaluation as ev

X, y = sg.datasets.load_pbcseq("bili")
MODEL = sg.DynamicRiskModel(730, event_of_interest=2)


def test_each_draw_is_scored_by_a_model_that_never_saw_its_patient():
    folds = list(ev.EventStratifiedKFold(3, random_state=0).split(X, y))
    result = ev.validate(MODEL, X, y, cv=folds)
    train, test = folds[1]
    expected = clone(MODEL).fit(X.iloc[train], y[train]).risk_at_each_draw(X.iloc[test])["risk"]
    given = result.predictions.query("fold == 1").set_index("time", append=True)["risk"]
    np.testing.assert_allclose(given, expected.loc[given.index])
    draws = sg.to_long(X["labs"])
    too_late = np.count_nonzero(X["labs"].array.draws.times + 730 >= y["duration"].max())
    assert (result.n_left_out, len(result.predictions)) == (too_late, len(draws) - too_late)
    assert f"{too_late} predictions" in repr(result)


def test_an_external_cohort_is_scored_without_refitting():
    model = clone(MODEL).fit(X[:150], y[:150])
    result = ev.validate(model, X[150:], y[150:], cv="prefit")
    assert result.summary.loc["AUC", "estimate"] == pytest.approx(model.score(X[150:], y[150:]))
    assert result.summary.loc["Brier score", "estimate"] == pytest.approx(-ev.brier_scorer()(model, X[150:], y[150:]))
    pd.testing.assert_frame_equal(ev.validate(FrozenEstimator(model), X[150:], y[150:]).summary, result.summary)


def test_pipelines_and_searches_give_the_figures_of_their_last_step():
    select = make_column_transformer(("passthrough", ["age", "labs"]))
    search = GridSearchCV(make_pipeline(select, MODEL), {"dynamicriskmodel__shrinkage": [1.0]}, cv=2)
    wrapped, bare = ev.validate(search, X, y, cv=2), ev.validate(MODEL, X[["age", "labs"]], y, cv=2)
    pd.testing.assert_frame_equal(wrapped.summary, bare.summary)


def test_a_groupers_table_is_of_held_out_patients():
    X, y = risk_cohort(400)
    grouper = sg.PatternRiskGrouper(random_state=0)
    folds = list(ev.EventStratifiedKFold(2, random_state=0).split(X, y))
    result = ev.validate(grouper, X, y, horizon=5, cv=folds)
    keys = np.empty((len(y), 2), int)
    for train, test in folds:
        fitted = clone(grouper).fit(X.iloc[train], y[train])
        keys[test, 0], keys[test, 1] = fitted.n_groups_, fitted.predict(X.iloc[test])
    for n_groups in np.unique(keys[:, 0]):
        assert result.group_table(n_groups)["patients"].sum() == np.sum(keys[:, 0] == n_groups)
    for group, row in result.groups.iterrows():
        own = y[(keys == (result.groups.attrs["n_groups"], group)).all(axis=1)]
        events = np.sum((own["event"] == 1) & (own["duration"] <= 5))
        assert row.tolist()[:3] == pytest.approx([len(own), events, sg.stats.cumulative_incidence(own).evaluate(5)])


def test_a_model_that_fits_noise_gets_no_credit():
    X, y = pl.DataFrame(np.random.default_rng(0).normal(size=(150, 40))), outcome(np.full(150, 0.15))
    model = ev.CauseSpecificModel(horizon=4)
    apparent, held_out = ev.validate(model.fit(X, y), X, y, cv="prefit").summary, ev.validate(model, X, y).summary
    assert held_out.loc["AUC", "lower"] < 0.5 < apparent.loc["AUC", "lower"]
    assert held_out.loc["calibration slope", "upper"] < 1


def test_folds_run_on_a_dask_cluster(dask_cluster):
    with joblib.parallel_config(backend="dask"):
        result = ev.validate(MODEL, X, y, cv=3, n_jobs=2)
    assert "_held_out" in dask_cluster()
    pd.testing.assert_frame_equal(result.summary, ev.validate(MODEL, X, y, cv=3).summary)


@pytest.mark.parametrize(
    ("estimator", "options", "message"),
    [
        (sg.SkellamNullDetector(), {}, "surveillance_table"),
        (MODEL, {"horizon": 1000}, "model's horizon, 730"),
        (MODEL, {"thresholds": [10, 20]}, "thresholds"),
        (MODEL, {"cv": "external"}, "cv must be"),
        (sg.DynamicRiskModel(730, event_of_interest=3), {}, "Nobody in y has event 3"),
        (ev.CauseSpecificModel(), {}, "run on through follow-up.*landmark"),
    ],
)
def test_what_cannot_be_validated_is_refused(estimator, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ev.validate(estimator, X, y, **options)


@pytest.mark.parametrize(("horizon", "message"), [(9000, "nobody is followed"), (5, "Too few events")])
def test_a_horizon_with_nothing_to_score_is_refused(horizon, message):
    with pytest.raises(ValueError, match=message):
        ev.validate(ev.CauseSpecificModel(), X[["age", "sex"]], y, horizon=horizon, cv=2)


def test_a_fitted_model_is_not_said_to_be_on_an_external_cohort():
    assert "external" not in repr(ev.validate(clone(MODEL).fit(X, y), X, y, cv="prefit"))


def test_only_validations_on_the_same_folds_are_paired():
    validations = {seed: ev.validate(MODEL, X, y, cv=2, random_state=seed) for seed in (0, 1)}
    with pytest.raises(ValueError, match="not validated on the same predictions"):
        ev.compare_validations(validations)


class GivenGroups(BaseEstimator):
    """The group is X, capped by a number of groups that depends on whether the first patient was seen in `fit`."""

    def fit(self, X, y):
        self.n_groups_ = 3 if 0 in X.index else 2
        return self

    def predict(self, X):
        return np.minimum(X.to_numpy(), self.n_groups_ - 1)

    def predict_cumulative_incidence(self, X, times):
        return np.outer(self.predict(X) / 3, np.ones(len(times)))


def test_the_table_of_groups_does_not_mix_cards_and_has_limits_at_zero():
    group = pd.Series(np.arange(120) % 3)
    y = sg.to_outcome((group > 0) & (group.index % 2 == 0), np.where(group.index % 2 + (group == 0), 9, 2))
    result = ev.validate(GivenGroups(), group, y, horizon=5, cv=KFold(4))
    assert result.groups.attrs == {"n_groups": 3, "n_folds": 3, "n_patients": 90}
    assert (result.group_table(2)["patients"].tolist(), result.group_table(4)) == ([10, 20], None)
    wilson = stats.binomtest(0, 30).proportion_ci(method="wilson")
    assert result.groups.loc[0].tolist() == pytest.approx([30, 0, 0, *wilson])
