"""The Aalen-Johansen curve."""

import datetime

import naive
import numpy as np
import pandas as pd
import pytest
from cohorts import outcome, tied_outcome
from scipy import stats
from sksurv.nonparametric import cumulative_incidence_competing_risks

import sksig_ctdna as sg

CURVE = sg.stats.cumulative_incidence(sg.to_outcome([1, 0, 1, 0], [10, 20, 30, 40]))


def test_incidence_worked_by_hand():
    # An event at time 0, then a tie of all three kinds among the five who are left.
    curve = sg.stats.cumulative_incidence(sg.to_outcome([2, 1, 1, 0, 1, 0], [2, 5, 0, 2, 2, 7]))
    np.testing.assert_allclose(curve.evaluate([-1, 0, 2, 5, 7, 99]), [0, 1 / 6, 1 / 3, 7 / 12, 7 / 12, np.nan])
    assert curve.variance(0) == pytest.approx(1 / 36)
    assert curve.at_risk([0, 1, 2, 7, 8]).tolist() == [6, 5, 5, 1, 0]
    spread = np.exp(stats.norm.ppf(0.975) / np.log(6))
    np.testing.assert_allclose(curve.confidence_interval(0), [(1 / 6) ** spread, (1 / 6) ** (1 / spread)])


@pytest.mark.parametrize("seed", range(10))
def test_incidence_against_the_slow_twin_and_scikit_survival(seed):
    y = tied_outcome(np.random.default_rng(seed), 50)
    curve = sg.stats.cumulative_incidence(y)
    times, estimates = cumulative_incidence_competing_risks(y["event"], y["duration"])
    np.testing.assert_allclose(curve.evaluate(times), estimates[1])
    np.testing.assert_allclose(curve.variance(times), [naive.incidence(y, time)[1] for time in times], atol=1e-14)


@pytest.mark.parametrize(
    ("event", "expected"),
    [([0, 0, 0, 0], np.nan), ([2, 2, 0, 2], 0), ([1, 1, 1, 1], 1), ([1, 2, 2, 1], 0.5), ([1], 1)],
    ids=["everybody censored", "cause absent", "a single cause", "nobody censored", "one patient"],
)
def test_incidence_at_the_extremes(event, expected):
    curve = sg.stats.cumulative_incidence(sg.to_outcome(event, range(len(event)), censored=0))
    assert curve.evaluate(9) == pytest.approx(expected, nan_ok=True)


def test_intervals_cover_the_true_incidence():
    truth = 0.1 / 0.15 * (1 - np.exp(-0.15 * 4))
    curves = (sg.stats.cumulative_incidence(outcome(np.full(150, 0.1), seed=seed)) for seed in range(600))
    assert 0.925 < np.mean([low <= truth <= high for low, high in (c.confidence_interval(4) for c in curves)]) < 0.975


def test_nothing_is_known_after_follow_up_ends():
    assert np.isnan([CURVE.evaluate(41), CURVE.variance(41), *CURVE.confidence_interval(41)]).all()
    assert CURVE.evaluate(41, carry_forward=True) == CURVE.evaluate(40) == 0.625


@pytest.mark.parametrize(
    "times",
    [
        pd.to_timedelta([5, 15], unit="D"),
        pd.Series(pd.to_timedelta([5, 15], unit="D")),
        np.array([120, 360], "timedelta64[h]"),
        [datetime.timedelta(5), pd.Timedelta(days=15)],
        ["5 days", "15 days"],
    ],
)
def test_timedeltas_are_read_in_days(times):
    assert CURVE.evaluate(times).tolist() == [0, 0.25]
    assert CURVE.at_risk(times).tolist() == [4, 3]
    assert CURVE.evaluate(times[1]) == 0.25


@pytest.mark.parametrize("times", [pd.Timestamp("2024-01-01"), np.datetime64("2024-01-01"), [1, None], np.nan])
def test_dates_and_gaps_are_refused(times):
    with pytest.raises(ValueError, match="times must"):
        CURVE.evaluate(times)


def test_a_step_is_not_missed_by_rounding():
    curve = sg.stats.cumulative_incidence(sg.to_outcome([1, 0], [0.1 + 0.2, 0.7 - 0.1]))
    assert curve.evaluate([0.3, 0.6 + 1e-15]).tolist() == [0.5, 0.5]
    assert curve.at_risk(0.6 + 1e-15) == 1
