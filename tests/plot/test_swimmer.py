import numpy as np
import pandas as pd
import pytest

import sksig_ctdna as sg

DRAWS = pd.DataFrame({"id": list("aabbcd"), "day": [10, 50, 10, 60, 20, 30], "level": [0, 0, 0, 90, 2, 0]})
X = sg.to_trajectories(DRAWS, patient="id", time="day", values="level", time_unit="days")
Y = sg.to_outcome([0, 1, 2, 1], [100, 90, 40, 120])


def marks(display):
    """Return the (patient, time) of each kind of mark."""
    found = {}
    for line in (line for panel in display.panels_ for line in panel.lines):
        points = [(display.lanes.index[int(lane)], time) for time, lane in line.get_xydata()]
        found.setdefault(line.get_label(), []).extend(points)
    return found


def test_each_mark_is_in_its_patients_lane():
    display = sg.plot.SwimmerDisplay.from_estimator(
        sg.SkellamNullDetector(dispersion=0).fit(X), X, Y, event_name="relapse"
    )
    assert [label.get_text() for label in display.panels_[0].get_yticklabels()] == list("bdca")
    assert display.panels_[0].get_xlabel() == "Time (days)"
    assert marks(display) == {
        "level not detected": [("b", 10), ("d", 30), ("a", 10), ("a", 50)],
        "level detected": [("b", 60), ("c", 20)],
        "first alarm": [("b", 60)],
        "relapse": [("b", 90), ("d", 120)],
        "competing event": [("c", 40)],
        "censored": [("a", 100)],
    }


def test_alarms_are_matched_by_id():
    display = sg.plot.SwimmerDisplay.from_alarms(X, Y, pd.Series({"a": 50, "d": np.nan}), detected_above=5)
    assert (display.lanes.index.tolist(), marks(display)["first alarm"]) == (["d", "a"], [("a", 50)])
    with pytest.raises(ValueError, match="disagree"):
        sg.plot.SwimmerDisplay.from_alarms(X, Y, pd.Series(1.0, list("dcba")))


@pytest.mark.parametrize(("n_patients", "n_lanes", "n_panels"), [(20, 20, 1), (126, 126, 2), (2000, 500, 4)])
def test_marks_stay_large_enough_to_read_and_apart(n_patients, n_lanes, n_panels):
    display = sg.plot.SwimmerDisplay.from_alarms(*sg.datasets.make_ctdna(n_patients, outcome=True, random_state=0))
    display.figure_.draw_without_rendering()
    assert (len(display.lanes), len(display.panels_)) == (n_lanes, n_panels)
    assert sum(len(points) for name, points in marks(display).items() if "detected" not in name) == n_lanes
    panel = display.panels_[0]
    lane_points = 72 * panel.bbox.height / display.figure_.dpi / np.ptp(panel.get_ylim())
    assert all(2 < line.get_markersize() < lane_points for line in panel.lines)
