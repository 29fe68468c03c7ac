"""What a detector stores, and the refusal of parts that do not fit together."""

import copy

import numpy as np
import pandas as pd
import pytest
from cohorts import labelled

import sksig_ctdna as sg
from sksig_ctdna.detection import _calibration, _level, _ranking


@pytest.fixture(scope="module")
def detector():
    return sg.SkellamNullDetector().fit(*labelled(100, depth_sd=0.5, exposure="depth"))


def test_no_constant_of_the_code_changes_a_stored_answer(detector, monkeypatch):
    X = labelled(100, draws=(2, 30), depth_sd=0.5, exposure="depth", seed=1)[0]
    expected, state = (detector.test(X), detector.monitor(X)), detector.get_state()
    for module in (_calibration, _level, _ranking):
        for name, value in vars(module).items():
            if name.startswith("_") and name.isupper():
                monkeypatch.setattr(module, name, 0.7 * value)
    restored = sg.SkellamNullDetector().set_state(state)
    pd.testing.assert_frame_equal(restored.test(X), expected[0])
    pd.testing.assert_frame_equal(restored.monitor(X), expected[1])


@pytest.mark.parametrize("labels", [["no", "yes"], [False, True], [1.0, 2.0], np.array(["no", "yes"], object)], ids=str)
def test_labels_keep_their_type(labels, tmp_path):
    X, y = labelled(40)
    fitted = sg.SkellamNullDetector(pos_label=labels[1]).fit(X, np.asarray(labels)[y])
    sg.save(fitted, tmp_path / "model.json")
    np.testing.assert_array_equal(sg.load(tmp_path / "model.json").predict(X), fitted.predict(X), strict=True)


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (("classes", "labels"), [0, 1, 2]),
        (("coefficients",), ["2"]),
        (("tests", 0, "markers"), ["another"]),
        (("tests", 0, "markers"), ["count", "count"]),
        (("tests", 0, "share_in_test"), 3),
        (("tests", 0, "rise", "coefficients", 0, "word"), "13"),
        (("tests", 0, "rise", "windows"), [0]),
        (("tests", 0, "rise", "null", "name"), "other"),
        (("tests", 0, "rise", "null", "dispersion"), -1),
        (("tests", 0, "calibration", "peaks", "scores"), [2, 1]),
        (("tests", 1, "calibration", "lookback"), 0),
        (("tests", 1, "level", "later_draws", "variance"), 0),
    ],
    ids=str,
)
def test_parts_that_do_not_fit_are_refused(detector, path, value):
    state = part = copy.deepcopy(detector.get_state())
    for key in path[:-1]:
        part = part[key]
    part[path[-1]] = value
    with pytest.raises(ValueError, match=r"\w"):
        sg.SkellamNullDetector().set_state(state)
