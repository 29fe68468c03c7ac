import numpy as np
import pytest
from cohorts import draw_table, labelled, trajectories

import sksig_ctdna as sg


@pytest.mark.parametrize("with_labels", [True, False])
def test_the_dispersion_is_learned(with_labels):
    X, y = labelled(4000, malignant=0.6, cv=0.3, rise=30, depth_sd=0.5, exposure="depth")
    assert sg.SkellamNullDetector().fit(X, y if with_labels else None).dispersion_[0] == pytest.approx(0.09, rel=0.2)


@pytest.mark.parametrize("with_labels", [True, False])
def test_each_marker_gets_the_null_that_suits_it(with_labels):
    table = draw_table(300, cv=0.3)
    table = table.assign(blips=50 * (table.index % 17 == 0), once=table["count"].where(~table["id"].duplicated()))
    X = trajectories(table, ["count", "concentration", "blips", "once"])
    detector = sg.SkellamNullDetector(n_simulations=99).fit(X, np.zeros(300) if with_labels else None)
    assert list(detector.nulls_.values()) == ["conditional", "pooled", "pooled", "permutation"]
    assert (detector.null_, np.isnan(detector.dispersion_).tolist()) == ("mixed", [False, True, True, True])


def test_a_marker_that_was_whole_in_fit_may_have_decimals_later():
    detector = sg.SkellamNullDetector().fit(np.random.default_rng(0).poisson(20, (200, 4)))
    np.testing.assert_array_equal(detector.pvalues([[18.4, 0.2, 21, 60.7]]), detector.pvalues([[18, 1, 21, 61]]))


def test_a_count_null_refuses_fractions_later_too():
    with pytest.raises(ValueError, match=r"has 2.5 for patient 0"):
        sg.SkellamNullDetector(dispersion=0).fit([[1, 2]]).predict([[1, 2.5]])


@pytest.mark.parametrize("X", [[[3, 9, 27]], [[5]], np.zeros((50, 4))], ids=["one patient", "one draw", "all zero"])
def test_next_to_nothing_can_be_fitted(X):
    detector = sg.SkellamNullDetector().fit(X)
    assert not detector.predict(X).any()


@pytest.mark.parametrize(("values", "null"), [("count", "conditional"), ("concentration", "pooled")])
def test_a_marker_that_is_never_detected_does_not_weaken_the_others(values, null):
    y = np.arange(300) % 2
    table = draw_table(300, rise=1 + 9 * y, cv=0.2).assign(silent=lambda t: 2 * (t.index == 7))
    X = trajectories(table, ["silent", values])
    detector = sg.SkellamNullDetector().fit(X)
    assert detector.nulls_[values] == null
    assert detector.predict(X)[y == 1].mean() > 0.9
    assert detector.monitor(X)["alarm_time"][y == 1].notna().mean() > 0.8
    assert detector.pvalues(X).notna().all(axis=None)


@pytest.mark.filterwarnings("ignore:.*another unit")
def test_without_zeros_the_pooled_null_holds_at_any_level():
    rng = np.random.default_rng(0)
    detector = sg.SkellamNullDetector().fit(rng.lognormal(0, 0.25, (2000, 6)) * rng.lognormal(0, 0.3, (2000, 1)))
    assert detector.predict(10 * rng.lognormal(0, 0.25, (3000, 6))).mean() <= 0.075
