"""A loaded model obeys its notes in Python, as it does in `apply`."""

import numpy as np
import pandas as pd
import pytest
from locked import cohort, grouper, on_labs
from sklearn.frozen import FrozenEstimator

import sksig_ctdna as sg
from sksig_ctdna import evaluation as ev


@pytest.fixture(scope="module")
def fitted():
    return on_labs(sg.LogSignatureTransformer(basepoint=True), grouper()).fit(*cohort("landmark"))


@pytest.fixture
def loaded(fitted, tmp_path):
    sg.save(fitted, tmp_path / "model.json", notes={"landmark": 730, "site": "Mayo"})
    return sg.load(tmp_path / "model.json")


def test_draws_after_the_landmark_are_ignored(fitted, loaded):
    X = cohort("whole")[0]
    expected = fitted.predict(sg.landmark(X, time=730))
    assert (fitted.predict(X) != expected).any()
    np.testing.assert_array_equal(loaded.predict(X), expected)
    np.testing.assert_array_equal(loaded.predict(X.rename(columns={"labs": "any name"})), expected)


@pytest.mark.parametrize("given", ["whole", "landmark"])
def test_validation_starts_at_the_landmark_once(fitted, loaded, given):
    expected = ev.validate(fitted, *cohort("landmark"), cv="prefit").summary
    pd.testing.assert_frame_equal(ev.validate(FrozenEstimator(loaded), *cohort(given)).summary, expected)
    scorer = ev.concordance_scorer()
    assert scorer(loaded, *cohort(given)) == scorer(fitted, *cohort("landmark"))
    assert loaded.score(*cohort(given)) == fitted.score(*cohort("landmark"))


def test_a_patient_with_no_draw_by_the_landmark_is_named(loaded):
    X = cohort("whole")[0].iloc[:3]
    draws = sg.to_long(X["labs"]).query("id != 2 or time > 730")
    late = sg.to_trajectories(draws, patient="id", time="time", values=["bili", "albumin"])
    with pytest.raises(ValueError, match="up to time 730, and patient 2 has none"):
        loaded.predict(X.assign(labs=late))


def test_saving_again_keeps_the_notes_and_fitting_again_forgets_them(loaded, tmp_path):
    sg.save(loaded, path := tmp_path / "again.json")
    assert sg.io.read_notes(path) == {"landmark": 730, "site": "Mayo"}
    X = cohort("whole")[0]["labs"]
    sg.save(sg.LevyAreaTransformer().fit(X), path, notes={"landmark": 0})
    assert not sg.load(path).transform(X).any()
    assert sg.load(path).fit(X).transform(X).any()
