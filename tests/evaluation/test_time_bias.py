"""No score comes from the length of a series, the clock or the schedule of draws."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from cohorts import trajectories
from sklearn.compose import make_column_transformer
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline

import sksig_ctdna as sg
from sksig_ctdna import evaluation as ev

MODEL = sg.DynamicRiskModel(180)


def follow_up(seed, *, signal=0, denser=False, n=300):
    """Irregular draws that stop at the event, and may come more often before it. They say nothing without `signal`."""
    rng = np.random.default_rng(seed)
    event, last = 100 + rng.exponential(1200, n), rng.uniform(900, 1800, n)
    end, rows = np.minimum(event, last), []
    for patient, usual in enumerate(rng.lognormal(2, 0.5, n)):
        days = np.cumsum(rng.integers(30, rng.integers(60, 200), 60)) - 29
        if denser and event[patient] < last[patient]:
            days = np.union1d(days, (end[patient] - np.arange(10, 180, 25)).clip(1).round())
        days = days[days < max(end[patient], days[0] + 1)]
        rise = 1 + signal * np.exp((days - event[patient]) / 90)
        rows += zip([patient] * len(days), days, usual * rise * rng.lognormal(0, 0.3, len(days)), strict=True)
    return pd.DataFrame(rows, columns=["id", "day", "count"]), sg.to_outcome((event < last) * 1, end)


def cohort(seed, **options):
    draws, y = follow_up(seed, **options)
    return trajectories(draws), y


def learner():
    return {"summaries": make_pipeline(ev.SummaryTransformer(), LogisticRegression(C=100, max_iter=1000))}


@pytest.mark.parametrize("denser", [False, True])
def test_matched_series_say_nothing_of_the_label_by_their_span_or_number_of_draws(denser):
    X, y = cohort(0, denser=denser, n=1000)
    aucs = []
    for series in (X, ev.match_follow_up(X, y["event"])):
        days = sg.to_long(series).groupby("id")["time"]
        aucs.append([roc_auc_score(y["event"], length) for length in (days.size(), days.max() - days.min())])
    assert max(aucs[0]) < 0.45
    assert aucs[1] == pytest.approx([0.5, 0.5], abs=0.03)


def test_matching_only_drops_draws_and_leaves_like_schedules_alone():
    X, y = cohort(0)
    whole, cut = (sg.to_long(series).set_index(["id", "time"]) for series in (X, ev.match_follow_up(X, y["event"])))
    pd.testing.assert_frame_equal(cut, whole.loc[cut.index])
    wide = pd.DataFrame(np.random.default_rng(0).random((20, 5)))
    assert ev.match_follow_up(wide, np.arange(20) % 2) is wide


@pytest.mark.parametrize("shape", [(20, 5), (20, 2, 5)])
def test_an_array_of_series_stays_an_array(shape):
    grid, labels = np.random.default_rng(0).random(shape), np.arange(20) % 2
    grid[labels == 1, ..., 3:] = np.nan
    np.testing.assert_array_equal(ev.match_follow_up(grid, labels), np.where(np.arange(5) < 3, grid, np.nan))
    shuffled = ev.LevelShuffler().fit_transform(grid)
    np.testing.assert_array_equal(np.isnan(shuffled), np.isnan(grid))
    assert np.isin(shuffled[~np.isnan(grid)], grid).all()
    assert np.mean(shuffled == grid) < 0.1


def test_compare_gives_noise_no_credit_and_still_finds_a_rise():
    def mean_auc(signal, **options):
        cohorts = (cohort(seed, signal=signal) for seed in range(3))
        results = (ev.compare(learner(), X, y["event"], scoring="roc_auc", n_repeats=1, **options) for X, y in cohorts)
        return np.mean([result.summary["score"] for result in results])

    assert mean_auc(0, match_follow_up=False) > 0.6
    assert mean_auc(0) == pytest.approx(0.5, abs=0.05)
    assert mean_auc(10) > 0.9


def test_a_table_of_features_with_gaps_is_not_taken_for_series():
    X, y = np.random.default_rng(0).normal(size=(100, 3)), np.arange(100) % 2
    X[y == 1, 2] = np.nan
    model = make_pipeline(SimpleImputer(add_indicator=True), LogisticRegression())
    assert ev.compare({"model": model}, X, y, scoring="roc_auc", n_repeats=1).summary["score"].item() == 1


def gain_over_no_marker(X, y, model=MODEL, **options):
    models = {"no marker": ev.without_marker(model), "marker": model}
    validations = {name: ev.validate(each, X, y, **options) for name, each in models.items()}
    summary = ev.compare_validations(validations).summary
    assert summary["score"].tolist() == [each.summary.loc["AUC", "estimate"] for each in validations.values()]
    return summary.iloc[1]


def test_a_marker_of_noise_wins_nothing_from_a_busier_schedule():
    gains = pd.DataFrame([gain_over_no_marker(*cohort(seed, denser=True), cv=3) for seed in range(3)])
    assert abs(gains["difference"].mean()) < 0.02
    assert (gains["difference_lower"] < 0).all()
    assert gain_over_no_marker(*cohort(0, signal=10), cv=3)["difference_lower"] > 0.2


def test_a_loaded_model_is_set_beside_itself_without_the_marker(tmp_path):
    sg.save(sg.DynamicRiskModel(180).fit(*cohort(0, signal=10)), tmp_path / "model.json")
    model = sg.load(tmp_path / "model.json")
    gain = gain_over_no_marker(*cohort(1, signal=10), model, cv="prefit")
    assert gain["difference_lower"] > 0.2
    assert gain_over_no_marker(*cohort(1, signal=10), FrozenEstimator(model))["difference"] == gain["difference"]


@pytest.mark.parametrize("day", [200, 700])
def test_without_the_marker_no_answer_depends_on_a_level_or_a_later_draw(day):
    draws, y = follow_up(0, signal=10)
    ages = pd.DataFrame({"age": np.random.default_rng(0).normal(60, 9, 300)})
    model = ev.without_marker(MODEL).fit(ages.assign(series=trajectories(draws)), y)
    whole = model.risk_at_each_draw(ages.assign(series=trajectories(draws)))
    early = model.risk_at_each_draw(ages.assign(series=trajectories(draws[draws["day"] < day].assign(count=1.0)))[::-1])
    pd.testing.assert_frame_equal(early, whole.loc[early.index])


def test_without_the_marker_the_covariates_still_count():
    X, y = sg.landmark(*sg.datasets.load_pbcseq(), 730)
    features = make_column_transformer((ev.SummaryTransformer(), "labs"), ("passthrough", ["age"]))
    model = make_pipeline(features, ev.CauseSpecificModel(event_of_interest=2))
    blind, full = ev.compare({"blind": ev.without_marker(model), "full": model}, X, y).summary["score"][:2]
    assert 0.53 < blind < full - 0.1


def test_a_detector_without_the_marker_finds_only_its_false_alarms():
    X, y = sg.datasets.make_ctdna(600, random_state=0)
    assert sg.SkellamNullDetector().fit(X, y).predict(X)[y == 1].mean() > 0.5
    assert (
        ev.without_marker(sg.SkellamNullDetector()).fit(X, y).monitor(X)["alarm_time"][y == 1].count() < 0.15 * y.sum()
    )


@pytest.mark.parametrize("censored_by", ["time since entry", "the clock"])
def test_the_observed_risk_under_delayed_entry(censored_by):
    rng, n = np.random.default_rng(0), 12_000
    entry = rng.uniform(0, 1500, n)
    event, last = entry + rng.exponential(1500, n), entry + rng.uniform(60, 900, n)
    if censored_by == "the clock":
        last = np.minimum(entry + rng.exponential(600, n), 1800)
    days = entry[:, None] + np.arange(0, 1800, 90)
    kept = days < np.minimum(event, last)[:, None]
    rows = sg.dynamic.Landmarks.of(np.nonzero(kept)[0], days[kept], (event < last) * 1, np.minimum(event, last), 365)
    assert np.average(rows.is_case, weights=rows.weights()) == pytest.approx(-np.expm1(-365 / 1500), abs=0.01)


def two_year_trial(n_followed_on=0, until=735):
    rng = np.random.default_rng(0)
    level = rng.lognormal(size=300)
    event = np.ceil(rng.exponential(900 / level))
    end = np.minimum(event, 730)
    end[np.flatnonzero(event > until)[:n_followed_on]] = until
    return level / (1 + level), event <= 730, sg.to_outcome((event <= 730) * 1, end)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("n_followed_on", [0, 2])
def test_follow_up_that_ends_at_the_horizon_needs_no_weights(n_followed_on):
    risk, is_case, y = two_year_trial(n_followed_on)
    assert ev.brier_score(y, risk[:, None], [timedelta(days=730)]) == pytest.approx(np.mean((risk - is_case) ** 2))
    X = trajectories(pd.DataFrame({"id": range(300), "day": 0, "count": risk}))
    model = sg.DynamicRiskModel(730).fit(X, y)
    auc = ev.validate(model, X, y, cv="prefit").summary.loc["AUC", "estimate"]
    assert auc == pytest.approx(roc_auc_score(is_case, model.predict(X)))


def test_it_warns_when_two_patients_stand_for_all_controls():
    risk, _, y = two_year_trial(2)
    with pytest.warns(UserWarning, match="2 of them carry 100%"):
        ev.brier_score(y, risk[:, None], [733])


@pytest.mark.parametrize("decimals", [0, 1])
def test_a_draw_on_the_day_of_relapse_is_not_scored_when_months_are_rounded(decimals):
    draws, y = follow_up(0)
    days = np.ceil(y["duration"])
    relapses = pd.DataFrame({"id": range(300), "day": days, "count": 500.0})[y["event"] == 1]
    rounded = sg.to_outcome(y["event"], (days / 30.4375).round(decimals), unit="months")
    with_them, without = trajectories(pd.concat([draws, relapses])), trajectories(draws)
    scores = [sg.DynamicRiskModel(180).fit(X, rounded).score(X, rounded) for X in (with_them, without)]
    assert scores[0] == pytest.approx(scores[1])


def test_boosting_on_signatures_cannot_read_the_gaps_between_draws():
    rng, is_irregular = np.random.default_rng(0), np.arange(2000) % 2
    days = 90.0 * np.arange(6) + rng.integers(0, 60, (2000, 6)) * is_irregular[:, None]
    draws = pd.DataFrame({"id": np.repeat(range(2000), 6), "day": days.ravel(), "count": rng.random(days.size)})
    model = {"boosting": ev.detection_baselines()["boosting on signatures"]}
    result = ev.compare(model, trajectories(draws), is_irregular, scoring="roc_auc", cv=2, n_repeats=1)
    assert result.summary["score"].item() < 0.6
