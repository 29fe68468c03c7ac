"""Setting draws beside an outcome: the shared clock, landmarks, and the draws before an event."""

import numpy as np
import pandas as pd
import pytest
from cohorts import trajectories
from sksurv.util import Surv, check_y_survival

import sksig_ctdna as sg

pytestmark = pytest.mark.usefixtures("no_warnings")

DRAWS = pd.DataFrame({"id": np.repeat(list("ABCD"), 4), "day": [-7, 0, 100, 200] * 4, "count": range(16)})
X, y = trajectories(DRAWS), sg.to_outcome([1, 0, 2, 1], [200, 200, 300, 0])
PBC, PBC_OUTCOME = sg.datasets.load_pbcseq()


def times(series):
    return {patient: cell.to_frame().index.tolist() for patient, cell in series.items()}


def test_the_draws_before_an_event():
    told = r"Left out 2 of 4 patients: 1 with a competing event \('C'\); 1 with no draw in follow-up \('D'\)"
    with pytest.warns(UserWarning, match=told):
        series, labels = sg.before_event(X[::-1].to_frame().assign(age=1), y[::-1])
    assert list(times(series).items()) == [("B", [100]), ("A", [100])]
    assert list(labels.items()) == [("B", 0), ("A", 1)]
    left_out = {"competing event": 1, "no draw in follow-up": 1, "only unresolved draws": 0}
    assert labels.attrs == {"left_out": left_out, "horizon": 100}


def test_the_last_draws_of_a_censored_patient_are_unresolved():
    outcome = sg.to_outcome([1, 0, 0, 0], [250, 200, 140, 260])
    with pytest.warns(UserWarning, match=r"1 with only unresolved draws.*'C'"):
        series, _ = sg.before_event(X, outcome, horizon=pd.Timedelta(days=60))
    assert times(series) == {"A": [100, 200], "B": [100], "D": [100, 200]}
    assert times(sg.before_event(X, outcome, horizon=0)[0])["B"] == [100, 200]
    assert sg.before_event(X, sg.to_outcome([0] * 4, [200] * 4))[1].attrs["horizon"] == 0
    with pytest.raises(ValueError, match=r"none is known to be benign.*shorter horizon"):
        sg.before_event(X, outcome, horizon=500)


@pytest.mark.parametrize(
    ("unit", "days_in_unit", "decimals"),
    [("months", 30.4375, 0), ("months", 30.4375, 2), ("months", 30.44, 1), ("weeks", 7, 0), ("years", 365.25, 1)],
)
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_a_draw_on_the_day_of_a_rounded_event_is_dropped(unit, days_in_unit, decimals, dtype):
    days = np.random.default_rng(0).integers(100, 1500, 40)
    draws = pd.DataFrame({"id": np.repeat(range(40), 2), "day": np.c_[days - 40, days].ravel(), "count": 1})
    rounded = sg.to_outcome([1] * 40, (days / days_in_unit).round(decimals).astype(dtype), unit=unit)
    assert list(times(sg.before_event(trajectories(draws), rounded)[0]).values()) == (days[:, None] - 40).tolist()


def test_a_few_durations_in_whole_months_are_seen_to_be_rounded():
    draws = pd.DataFrame({"id": [1, 1, 2], "day": [90, 175, 90], "count": 1})
    series, _ = sg.before_event(trajectories(draws), sg.to_outcome([1, 1], [6, 9], unit="months"))
    assert times(series) == {1: [90], 2: [90]}


@pytest.mark.parametrize(
    "days", [[200, 400, 600], [365, 730], [1461], np.random.default_rng(0).integers(100, 1500, 40)], ids=len
)
def test_exact_durations_keep_the_draw_of_the_day_before(days):
    draws = pd.DataFrame({"id": range(len(days)), "day": np.subtract(days, 1), "count": 1})
    assert len(sg.before_event(trajectories(draws), sg.to_outcome([1] * len(days), days))[0]) == len(days)


def test_another_cause_and_another_start():
    series, labels = sg.before_event(X[1:3], y[1:3], event_of_interest=2, start=None, horizon=0)
    assert (times(series), labels.tolist()) == (dict.fromkeys("BC", [-7, 0, 100, 200]), [0, 1])  # noqa: RUF024
    with pytest.raises(ValueError, match="No patient is left"):
        sg.before_event(X, y, start=500)


def test_one_of_several_columns():
    table = pd.DataFrame({"a": X[:2], "b": X[:2]})
    assert sg.before_event(table, y[:2], column="b")[0].name == "b"
    with pytest.raises(ValueError, match=r"column must name.*'a', 'b'"):
        sg.before_event(table, y[:2])


def test_rounding_error_moves_no_draw_across_a_limit():
    drawn = trajectories(pd.DataFrame({"id": [1, 1, 2, 2], "day": [0, 0.7 - 0.4, 0, 0.1 + 0.2], "count": 1}))
    series, _ = sg.before_event(drawn, sg.to_outcome([1, 0], [0.3, 0.3]), start=None, horizon=0)
    assert [len(days) for days in times(series).values()] == [1, 2]
    cut, outcome = sg.landmark(drawn, sg.to_outcome([1, 0], [0.1 + 0.2, 1]), 0.3)
    assert (times(cut), outcome.tolist()) == ({2: [0, 0.1 + 0.2]}, [(0, 0.7)])


@pytest.mark.parametrize("cut", [lambda X, y: sg.landmark(X, y, 1), sg.before_event], ids=["landmark", "before_event"])
@pytest.mark.parametrize("days_in_unit", [30.4375, 365.25])
def test_durations_in_a_longer_unit_are_refused(cut, days_in_unit):
    with pytest.raises(ValueError, match=r"share a clock.*to_outcome\(unit="):
        cut(PBC, sg.to_outcome(PBC_OUTCOME["event"], PBC_OUTCOME["duration"] / days_in_unit))


def test_doubtful_clocks_are_questioned():
    with pytest.warns(UserWarning, match="share a clock"):
        sg.landmark(X, sg.to_outcome([1, 0, 0, 0], [60] * 4), 30)
    in_months = DRAWS.assign(day=DRAWS["day"] / 30.4375)
    with pytest.warns(UserWarning, match="share a clock"):
        sg.landmark(trajectories(in_months), sg.to_outcome([0] * 4, [400] * 4), 100)
    cut, _ = sg.landmark(trajectories(in_months, time_unit="months"), sg.to_outcome([0] * 4, [400] * 4), 100)
    assert times(cut)["A"] == pytest.approx([-7, 0, 100])


def test_draws_that_go_on_after_events_are_not_questioned():
    assert len(sg.landmark(X, sg.to_outcome([1, 1, 1, 0], [50, 60, 70, 200]), 30)[0]) == 4


@pytest.mark.parametrize(
    "again", [lambda X, y: sg.landmark(X, y, 150), sg.before_event], ids=["landmark", "before_event"]
)
def test_an_outcome_that_a_landmark_restarted_is_on_another_clock(again):
    with pytest.raises(ValueError, match="cut by landmark"):
        again(*sg.landmark(X, y, 100))


def test_a_landmark_for_new_patients():
    assert times(sg.landmark(X, time=pd.Timedelta(days=100), start=0)) == {patient: [0, 100] for patient in "ABCD"}
    with pytest.raises(TypeError, match="time=730"):
        sg.landmark(X, 100)


def test_scikit_survival_takes_back_its_own_outcome():
    _, outcome = sg.landmark(X, Surv.from_arrays([True, False, True, True], [150, 200, 300, 50], "dead", "days"), 100)
    assert outcome.dtype.names == ("dead", "days")
    np.testing.assert_array_equal(check_y_survival(outcome), [[True, False, True], [50, 100, 200]])
