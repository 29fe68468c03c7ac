import numpy as np
import pandas as pd
import pytest
from cohorts import trajectories

import sksig_ctdna as sg

DRAWS = {
    "never": {14: 0, 63: 0, 200: 0},
    "clears": {14: 3, 63: 0, 200: 0},
    "converts": {13: 9, 30: 0, 64: 9, 150: 0.5},
    "always": {63: 0.5, 210: 4},
    "late": {200: 4},
    "lost": {30: 4},
}
TABLE = pd.DataFrame([(who, *draw) for who in DRAWS for draw in DRAWS[who].items()], columns=["id", "day", "count"])
X = trajectories(TABLE).loc[list(DRAWS)]


def test_status_on_paper():
    status = sg.marker_status(X, (14, 63))
    assert status.index.equals(X.index)
    assert status.tolist() == ["negative", "positive", "negative", "positive", "not evaluable", "positive"]
    assert status.cat.categories[0] == "negative", "the reference level of a hazard ratio"
    assert sg.marker_status(X, (14, 63), above=0.5)[["clears", "always"]].tolist() == ["positive", "negative"]
    assert sg.marker_status(X, (-np.inf, 13))[["never", "converts"]].tolist() == ["not evaluable", "positive"]
    assert sg.marker_status(X.to_frame().assign(age=60), pd.to_timedelta([2, 9], unit="W")).equals(status)


def test_change_on_paper():
    expected = ["stays negative", "clears", "converts", "stays positive", "not evaluable", "not evaluable"]
    assert sg.status_change(X, (14, 63), (150, 210)).tolist() == expected
    assert sg.status_change(X, (0, 63), (63, 100))["always"] == "not evaluable", "one draw is no change"
    with pytest.raises(ValueError, match="before the first ends"):
        sg.status_change(X, (14, 63), (60, 100))


def test_each_marker_has_its_own_draws():
    both = trajectories(TABLE.assign(cea=np.where(TABLE["day"] == 14, 7, np.nan)), ["count", "cea"]).loc[list(DRAWS)]
    assert sg.marker_status(both, (14, 63), marker="cea").tolist() == ["positive"] * 2 + ["not evaluable"] * 4
    with pytest.raises(ValueError, match="marker must be one of"):
        sg.marker_status(both, (14, 63))


def test_dates_need_an_origin():
    dated = trajectories(TABLE.assign(day=pd.Timestamp("2024") + pd.to_timedelta(TABLE["day"], unit="D")))
    with pytest.raises(ValueError, match="origin"):
        sg.marker_status(dated, (14, 63))
