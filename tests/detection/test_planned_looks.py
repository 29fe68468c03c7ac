"""Every planned look has one threshold, alpha holds for any follow-up, and time zero is baseline."""

import numpy as np
import pandas as pd
import pytest

import sksig_ctdna as sg
from sksig_ctdna import evaluation as ev

Detector = sg.SkellamNullDetector
MONITORS = [Detector(), ev.ThresholdRule(), ev.EmpiricalBayesRule(), ev.AnyPositiveRule(detected_above=3)]


def quarterly(levels, first_day=30):
    return sg.as_trajectories(pd.DataFrame(levels, columns=first_day + 90 * np.arange(np.shape(levels)[1])))


def censored(levels, rng):
    """Follow most patients for a few draws, and some for all."""
    followed = np.minimum(1 + rng.geometric(0.2, (len(levels), 1)), levels.shape[1])
    return np.where(np.arange(levels.shape[1]) < followed, levels, np.nan)


def alarmed(method, X):
    return method.monitor(X)["alarm_time"].notna().to_numpy()


NOISES = {
    "blips": lambda rng, shape: (rng.random(shape) < 0.04) * rng.lognormal(size=shape),
    "own levels": lambda rng, shape: rng.lognormal(0, 0.4, shape) * rng.lognormal(size=(shape[0], 1)),
    "drift": lambda rng, shape: np.exp(rng.normal(0, 0.2, shape).cumsum(axis=1)),
}


@pytest.mark.parametrize(("n_looks", "planned"), [("auto", 12), (5, 5), (20, 20)])
def test_the_planned_looks_share_one_threshold(n_looks, planned):
    rng = np.random.default_rng(0)
    benign = quarterly(censored(NOISES["blips"](rng, (300, 12)), rng))
    rule = ev.ThresholdRule(n_looks=n_looks).fit(benign, np.zeros(300))
    one_high_draw = quarterly(np.where(np.tri(25), 9 * np.eye(25), np.nan))
    p = rule.monitor(one_high_draw)["p_adjusted"].to_numpy()
    assert np.ptp(p[:planned]) == 0
    assert p[planned] > 10 * p[0]

    detector = Detector(n_looks=n_looks).fit(benign, np.zeros(300))
    p = detector.monitor(one_high_draw)["p_adjusted"].to_numpy()
    assert p[planned] > 10 * p[planned - 1]
    assert (detector.n_looks_, detector.planned_share_) == (planned, 0.95)
    for table in (detector.monitor(one_high_draw), detector.test(one_high_draw), rule.monitor(one_high_draw)):
        assert table["beyond_plan"].tolist() == [False] * planned + [True] * (25 - planned)


@pytest.mark.filterwarnings("ignore:.*another unit")  # every patient of one batch has risen
@pytest.mark.parametrize("n_looks", ["auto", 24])
@pytest.mark.parametrize("noise", NOISES)
def test_alpha_holds_for_patients_who_are_followed_longer_than_the_references(noise, n_looks):
    rng, rates = np.random.default_rng(0), []
    for _ in range(20):
        detector = Detector(n_looks=n_looks).fit(quarterly(censored(NOISES[noise](rng, (300, 12)), rng)))
        steady = NOISES[noise](rng, (200, 30))
        risen = steady[:40, :10] + 30 * steady[:40, :10].max(axis=1, initial=1, keepdims=True) * (np.arange(10) == 9)
        rates.append((alarmed(detector, quarterly(steady)).mean(), alarmed(detector, quarterly(risen)).mean()))
    false_alarms, found = np.mean(rates, axis=0)
    assert false_alarms <= 0.065  # with a standard error of 0.5 points
    assert found >= 0.9


def test_without_references_a_plan_is_bonferroni():
    X = quarterly([[10, 30]])
    once = Detector(dispersion=0).fit(X).test(X)["p_adjusted"].item()
    planned, unplanned = (Detector(dispersion=0, n_looks=n_looks).fit(X) for n_looks in (8, "auto"))
    assert planned.monitor(X)["p_adjusted"].item() == pytest.approx(8 * once / 0.95)
    assert (unplanned.monitor(X)["p_adjusted"].item(), unplanned.n_looks_) == (pytest.approx(5 * once), None)


@pytest.mark.parametrize(("n_benign", "blips"), [(3, 0.1), (4, 0.05), (6, 0.1), (8, 0.02)])
def test_alpha_holds_with_a_handful_of_benign_patients(n_benign, blips):
    rng = np.random.default_rng(0)

    def benign(n):
        return (rng.random((n, 8)) < blips) * rng.lognormal(size=(n, 8))

    fits = (Detector().fit(benign(n_benign), np.zeros(n_benign)) for _ in range(60))
    assert np.mean([alarmed(detector, benign(60)) for detector in fits]) <= 0.05


@pytest.mark.filterwarnings("error")
def test_a_handful_of_zeros_sets_no_threshold():
    result = Detector().fit(np.zeros((6, 8)), np.zeros(6)).test([[0] * 7 + [1000]])
    assert result[["call", "reason"]].to_numpy().tolist() == [["untestable", "too few reference patients"]]


def test_a_handful_of_benign_patients_still_shows_a_hundredfold_rise():
    rng, rise = np.random.default_rng(0), [1, 1, 1, 1, 10, 100]
    fits = (Detector().fit(rng.lognormal(0, 0.25, (6, 6)), np.zeros(6)) for _ in range(20))
    assert np.mean([alarmed(detector, rise * rng.lognormal(0, 0.25, (20, 6))) for detector in fits]) >= 0.9


@pytest.mark.parametrize("method", MONITORS, ids=str)
@pytest.mark.parametrize("in_fit", [False, True], ids=["only in new patients", "in fit too"])
def test_a_draw_at_time_zero_is_no_look(method, in_fit):
    rng, surgery = np.random.default_rng(0), [500, 1, 1, 1, 1]
    benign = rng.lognormal(0, 0.2, (200, 5))
    method.fit(quarterly(benign * surgery, 0) if in_fit else quarterly(benign[:, 1:], 90), np.zeros(200))
    new = quarterly([[5000, 1, 1, 1, 1], [500, 1, 1, 1, 1000], [5000, *[np.nan] * 4]], 0)
    alarms = method.monitor(new)
    assert alarms["alarm_time"].fillna(-1).tolist() == [-1, 360, -1]
    assert alarms["testable"].tolist() == [True, True, False]


def test_a_detector_that_was_fitted_without_baselines_reads_none():
    rng = np.random.default_rng(0)
    detector = Detector().fit(quarterly(rng.poisson(50, (200, 4)), 90), np.zeros(200))
    levels = rng.poisson([5000, 50, 50, 50, 70], (30, 5))
    for method in (detector.test, detector.pvalues, detector.monitor):
        pd.testing.assert_frame_equal(method(quarterly(levels, 0)), method(quarterly(levels[:, 1:], 90)))
    only_baseline = quarterly([[5000]], 0)
    assert detector.test(only_baseline)[["n_draws", "call"]].to_numpy().tolist() == [[0, "untestable"]]
    assert not detector.monitor(only_baseline)["testable"].item()


def test_a_clock_that_counts_down_has_no_baseline():
    levels = np.random.default_rng(0).poisson(np.where(np.arange(300)[:, None] < 30, [50, 50, 200], 50))
    early, late = (Detector().fit(X).monitor(X)["alarm_draw"] for X in (quarterly(levels, -900), quarterly(levels)))
    assert early.count() >= 30
    pd.testing.assert_series_equal(early, late)


@pytest.mark.parametrize("method", [*MONITORS, Detector(dispersion=0.1), ev.ThresholdRule("maximum")], ids=str)
@pytest.mark.parametrize("seed", range(3))
def test_cutting_the_draws_at_any_day_changes_no_earlier_alarm(method, seed):
    rng = np.random.default_rng(seed)

    def cohort(n, n_draws):
        days = rng.integers(10, 120, (n, n_draws)).cumsum(axis=1) - 60
        counts = rng.poisson(rng.lognormal(0, 0.3, days.shape) * np.exp((np.arange(n) % 3 == 0)[:, None] * days / 150))
        draws = pd.DataFrame({"id": np.repeat(range(n), n_draws), "day": days.ravel(), "count": counts.ravel()})
        return draws[(rng.random(len(draws)) < 0.8) | ~draws["id"].duplicated()]

    def read(draws):
        return sg.to_trajectories(draws, patient="id", time="day", values="count")

    method.fit(read(cohort(120, 8)), np.arange(120) % 3 == 0)
    draws = cohort(60, 20)
    whole = method.monitor(read(draws))["alarm_time"]
    assert whole.nunique() > 10
    for day in rng.integers(0, 900, 4):
        early = method.monitor(read(draws[draws["day"] <= day]))["alarm_time"]
        pd.testing.assert_series_equal(early, whole.where(whole <= day).loc[early.index], check_index_type=False)
