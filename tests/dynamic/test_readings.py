import numpy as np
import pandas as pd

import sksig_ctdna as sg

DRAWS = pd.DataFrame(
    {"id": list("aaaabbcdd"), "day": [-7, 0, 30, 60, 0, 60, 30, 0, 9], "v": [9, 8, 1, 2, 0, 5, 0, 4, 0]}
)


def readings(draws, **options):
    return sg.ReadingsTransformer(**options).fit_transform(
        sg.to_trajectories(draws, patient="id", time="day", values="v")
    )


def test_readings_worked_out_by_hand():
    table = readings(DRAWS)
    assert table["v detected"].tolist() == ["yes", "yes", "no", "no"]
    np.testing.assert_array_equal(table.iloc[:, 1:], [[2, 8, 0.25], [5, 0, np.nan], [0, np.nan, np.nan], [0, 4, 0]])
    assert readings(DRAWS, detected_above={"v": 2})["v detected"].tolist() == ["no", "yes", "no", "no"]


def test_readings_that_say_nothing_are_left_out():
    assert list(readings(DRAWS.query("day > 0"))) == ["v detected", "last v"]
    assert list(readings(DRAWS.query("day == 0 and v > 0"))) == ["last v"]
