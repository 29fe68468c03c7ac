import numpy as np
import pandas as pd
import pytest
from cohorts import risk_cohort
from groupers import grouper, published

import sksig_ctdna as sg

X, y = risk_cohort(1500)


@pytest.mark.parametrize(
    "model",
    [
        grouper(strata="site", holdout=0.3),
        published(max_preselected=18),
        grouper(alpha=1e-9, correction="holm", min_size=0.6),
    ],
)
def test_a_locked_grouper_gives_every_answer_again(model, tmp_path):
    sg.save(model.fit(X, y), tmp_path / "model.json")
    loaded = sg.load(tmp_path / "model.json")
    assert loaded.summary() == model.summary()
    for table in (
        lambda m: m.explain(X),
        lambda m: m.significant_,
        lambda m: m.tests_,
        lambda m: m.group_table([1, 7]),
    ):
        pd.testing.assert_frame_equal(table(loaded), table(model), check_exact=True)


@pytest.fixture(scope="module")
def fitted():
    return grouper().fit(X, y)


def test_the_order_of_the_stored_features_decides_nothing(fitted):
    state = fitted.get_state()
    restored = grouper().set_state(state | {"features": state["features"][::-1]})
    np.testing.assert_array_equal(restored.risk_score(X), fitted.risk_score(X))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda state: {"cuts": state["cuts"] * 2}, "must rise"),
        (lambda state: {"cuts": state["cuts"][1:]}, "another number"),
        (lambda state: {"items": [state["items"][0] | {"points": [0] * 9}]}, "points for each band"),
        (
            lambda state: {"curves": [curve | {"times": curve["times"][::-1]} for curve in state["curves"]]},
            "times that rise",
        ),
        (lambda state: {"through_competing_events": [9]}, "an item that the card lacks"),
    ],
)
def test_a_state_whose_parts_do_not_fit_is_refused(fitted, change, message):
    state = fitted.get_state()
    with pytest.raises(ValueError, match=message):
        grouper().set_state(state | change(state))
