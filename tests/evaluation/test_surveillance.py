import joblib
import numpy as np
import pandas as pd
import pytest
from cohorts import trajectories
from scipy import stats
from sklearn.compose import make_column_transformer
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV, KFold, RepeatedKFold, ShuffleSplit
from sklearn.pipeline import make_pipeline

import sksig_ctdna as sg
from sksig_ctdna import evaluation as ev

pytestmark = pytest.mark.filterwarnings("ignore:Left out")
Detector = sg.SkellamNullDetector


@pytest.fixture(scope="module")
def cohort():
    return sg.datasets.make_ctdna(200, spacing=240, cv=0.2, outcome=True, random_state=0)


def trial(seed, signal, denser=False, n=200):
    """Quarterly draws until relapse or a staggered last contact. They may become monthly before a relapse."""
    rng = np.random.default_rng(seed)
    relapse, last, rows = 100 + rng.exponential(1500, n), rng.uniform(500, 1500, n), []
    for patient, end in enumerate(np.minimum(relapse, last)):
        days = np.arange(90, end, 90)
        if denser and relapse[patient] < last[patient]:
            days = np.union1d(days, np.arange(max(end - 360, 30), end, 30).round())
        levels = (1 + signal * np.exp((days - relapse[patient]) / 90)) * rng.lognormal(0, 0.3, len(days))
        rows += zip([patient] * len(days), days, levels, strict=True)
    return pd.DataFrame(rows, columns=["id", "day", "count"]), sg.to_outcome(relapse < last, np.minimum(relapse, last))


def test_a_table_worked_by_hand():
    # Three relapses, the last positive only afterwards. Five censored: one with a blip, two who are positive too near
    # their last contact, of whom one has no earlier draw. A competing death. Everyone is positive at baseline.
    levels = [[0, 5, 9], [0, 0, 4], [0, 0, 7], [0, 0, 0], [1, 0, 0], [0, 0, 3], [2, np.nan, np.nan], [9, 9, 9]]
    X = pd.DataFrame(levels, index=list("hgfedcba"), columns=[100, 200, 300])
    X.insert(0, 0, 50)
    y = sg.to_outcome([1, 1, 1, 0, 0, 0, 0, 2], [400, 340, 250, 500, 500, 350, 150, 400])
    table = ev.surveillance_table(Detector(), X, y, cv=3, horizon=100)
    row = table.loc["any positive draw"]
    assert row[["events", "found", "event_free", "false_alarms", "unresolved_alarms"]].tolist() == [3, 2, 3, 1, 2]
    assert row[["sensitivity", "specificity", "ppv", "npv"]].tolist() == pytest.approx([2 / 3] * 4)
    assert row[["sensitivity_lower", "sensitivity_upper"]].tolist() == pytest.approx([0.2077, 0.9385], abs=1e-4)
    assert row[["lead_time_q1", "lead_time", "lead_time_q3"]].tolist() == [80, 120, 160]
    assert (table.attrs["left_out"]["competing event"], table.attrs["unresolved_patients"]) == (1, 1)


def test_a_gain_worked_by_hand():
    # Both methods rank the cases around three controls. The rule is set more strictly, and misses the second case
    # only because of that. The third case is beyond it at any threshold.
    p = {"detector": [0.01, 0.04, 0.02, 0.9, 0.03, 0.07, 0.5], "rule": [0.02, 0.08, 0.9, 0.9, 0.06, 0.14, 0.5]}
    alarms = pd.DataFrame({"event": [1] * 4 + [0] * 3, "duration": 9.0})
    for name, values in p.items():
        alarms[name] = np.where(np.array(values) <= 0.05, 1, np.nan)
        alarms[f"margin({name})"] = np.log(0.05 / np.array(values))
    row = ev.summarise_alarms(alarms).loc["rule"]
    assert row[["sensitivity", "matched_sensitivity", "gain"]].tolist() == [0.25, 0.5, 0.25]
    assert row["gain_lower"] < 0 < row["gain"] < row["gain_upper"]


def test_each_alarm_comes_from_a_fit_to_the_resolved_draws_of_other_patients():
    draws, y = trial(0, 10)
    X = trajectories(draws)
    series, labels = sg.before_event(X, y)
    alarms = ev.cross_validated_alarms(Detector(), X, y, cv=KFold(2), baselines={})
    for train, test in KFold(2).split(series):
        expected = Detector().fit(series.iloc[train], labels.iloc[train]).monitor(X.loc[series.index[test]])
        np.testing.assert_array_equal(alarms.loc[expected.index, "detector"], expected["alarm_time"])
    assert alarms["detector"].count() > 10


def test_pipelines_searches_and_text_labels_give_the_same_table(cohort):
    X, y = cohort
    frame, detector = pd.DataFrame({"age": 60, "ctdna": X}), Detector()
    expected = ev.surveillance_table(detector, X, y, cv=2)
    for estimator in (
        Detector(pos_label="cancer"),
        GridSearchCV(detector, {}, cv=2),
        make_pipeline(make_column_transformer(("passthrough", ["ctdna"])), detector),
    ):
        pd.testing.assert_frame_equal(ev.surveillance_table(estimator, frame, y, cv=2), expected)


@pytest.mark.parametrize("cv", [ShuffleSplit(3), ShuffleSplit(2, test_size=0.5, random_state=0)], ids=["few", "twice"])
def test_folds_that_miss_patients_are_refused(cohort, cv):
    with pytest.raises(ValueError, match="exactly once"):
        ev.surveillance_table(Detector(), *cohort, cv=cv)


def test_repeats_are_averaged(cohort):
    options = {"baselines": {"rule": ev.ThresholdRule()}, "cv": np.int64(2), "n_repeats": np.int64(3)}
    alarms = ev.cross_validated_alarms(Detector(), *cohort, **options)
    each = pd.concat(ev.summarise_alarms(part) for _, part in alarms.groupby("repeat"))
    columns = ["found", "false_alarms", "sensitivity", "gain"]
    assert len(each) == 6
    np.testing.assert_allclose(ev.summarise_alarms(alarms)[columns], each.groupby("method")[columns].mean())
    assert ev.cross_validated_alarms(Detector(), *cohort, cv=RepeatedKFold(n_splits=2))["repeat"].max() == 9


def test_a_group_stays_in_one_fold(cohort):
    X, y = cohort
    site = np.arange(len(X)) % 2
    series, labels = sg.before_event(X, y)
    alarms = ev.cross_validated_alarms(Detector(), X, y, cv=2, groups=site, baselines={})
    other = site[series.index] == 1
    expected = Detector().fit(series[other], labels[other]).monitor(X[series.index[~other]])["alarm_time"]
    np.testing.assert_array_equal(alarms.loc[expected.index, "detector"], expected)


@pytest.mark.parametrize("start", [0, None])
def test_a_locked_detector_is_used_as_it_is(cohort, start):
    X, y = sg.datasets.make_ctdna(300, spacing=240, cv=0.2, outcome=True, random_state=1)
    locked = Detector().fit(*sg.before_event(X, y, start=start))
    alarms = ev.cross_validated_alarms(locked, *cohort, cv="prefit")
    np.testing.assert_array_equal(alarms["detector"], locked.monitor(cohort[0][alarms.index])["alarm_time"])
    frozen = ev.cross_validated_alarms(FrozenEstimator(locked), *cohort, cv=2, baselines={})
    pd.testing.assert_series_equal(frozen["detector"], alarms["detector"])
    table = ev.summarise_alarms(alarms)
    assert table.loc["no marker", "gain_lower"] > 0
    found, events = table.loc["detector", ["found", "events"]].astype(int)
    wilson = stats.binomtest(found, events).proportion_ci(method="wilson")
    np.testing.assert_allclose(table.loc["detector", ["sensitivity_lower", "sensitivity_upper"]], wilson)


def test_any_positive_draw_needs_a_negative_or_a_limit():
    draws, y = trial(0, 10, n=60)

    def rows(table, **options):
        X = trajectories(table, detected="call" if "call" in table else None)
        return ev.surveillance_table(Detector(), X, y, cv=2, **options).filter(like="any positive", axis=0)

    assert rows(draws).empty
    by_limit = rows(draws, detected_above={"count": 8})
    assert 0 < by_limit["found"].item() < by_limit["events"].item()
    pd.testing.assert_frame_equal(rows(draws.assign(call=draws["count"] > 8)), by_limit)


def test_a_baseline_on_day_zero_changes_nothing():
    draws, y = trial(0, 10)
    baseline = pd.DataFrame({"id": range(200), "day": 0, "count": 1000})
    tables = (
        ev.surveillance_table(Detector(), trajectories(t), y, cv=2) for t in (draws, pd.concat([draws, baseline]))
    )
    pd.testing.assert_frame_equal(*tables)


def test_a_marker_that_says_nothing_gains_nothing_from_a_busier_schedule():
    def table(seed, signal):
        draws, y = trial(seed, signal, denser=True)
        return ev.surveillance_table(Detector(alpha=0.2), trajectories(draws), y, cv=2)

    noise = pd.concat(table(seed, 0) for seed in range(8))
    own, no_marker = noise.loc["detector"], noise.loc["no marker"]
    assert own["sensitivity"].mean() > 1.3 * (1 - own["specificity"].mean())  # the schedule alone does this
    assert abs(no_marker["gain"].mean()) < 0.06
    assert (no_marker["gain_lower"] > 0).sum() <= 1
    assert table(0, 10).loc["no marker", "gain_lower"] > 0.3


def test_the_interval_of_sensitivity_allows_for_the_threshold():
    # With 400 cases and 60 controls most of the error is the threshold's. The truth is that of a fresh study.
    rng, covered, event = np.random.default_rng(0), [], np.arange(460) < 400
    for _ in range(30):
        score = rng.normal(1.5 * event)
        controls = np.sort(score[~event])
        p = (1 + np.sum(controls > score[:, None], axis=1)) / (60 + event)
        columns = {"detector": np.where(p <= 0.1, 1, np.nan), "margin(detector)": np.log(0.1 / p)}
        alarms = pd.DataFrame({"event": event * 1, "duration": 9} | columns)
        for is_fixed in (False, True):
            alarms.attrs["prefit"] = is_fixed
            lower, upper = ev.summarise_alarms(alarms).loc["detector", ["sensitivity_lower", "sensitivity_upper"]]
            covered.append(lower <= stats.norm.sf(stats.norm.isf(0.1) - 1.5) <= upper)
    assert np.mean(covered[1::2]) < 0.7 < 0.89 < np.mean(covered[::2])


def test_dask_gives_the_serial_result(cohort, dask_cluster):
    expected = ev.surveillance_table(Detector(null="pooled"), *cohort, cv=2)
    with joblib.parallel_config(backend="dask"):
        pd.testing.assert_frame_equal(ev.surveillance_table(Detector(null="pooled"), *cohort, cv=2, n_jobs=2), expected)
    assert "_held_out" in dask_cluster()
