"""What counts as evidence, and what the detector says of it."""

import numpy as np
import pandas as pd
import pytest
from cohorts import draw_table, labelled, one_patient, trajectories

import sksig_ctdna as sg


def test_a_basepoint_lets_the_level_count():
    X, y = labelled(300, cv=0.2)
    high = pd.concat([one_patient([10, 50, 99], [9000] * 3), one_patient([10], [9000])])
    assert sg.SkellamNullDetector().fit(X, y).test(high)["reason"].tolist() == ["high level of count"] * 2
    assert sg.SkellamNullDetector(basepoint=False).fit(X, y).predict(high).tolist() == [0, 0]
    assert sg.SkellamNullDetector().fit(X).predict(high).tolist() == [0, 0]


@pytest.mark.parametrize(("spread", "rise", "share"), [(2, 3, 0.05), (0.1, 1, 0.95)])
def test_the_level_gets_most_of_alpha_only_where_it_finds_more(spread, rise, share):
    rng, y = np.random.default_rng(0), np.arange(600) % 3 == 0
    signal = np.where(y[:, None], np.geomspace(1, rise, 5) * (1 if rise > 1 else 2), 1)
    X = signal * rng.lognormal(0, spread, (600, 1)) * rng.lognormal(0, 0.3, (600, 5))
    assert sg.SkellamNullDetector().fit(X, y).level_share_ == {"test": share, "monitor": share}


def test_one_molecule_in_a_shallow_draw_is_no_high_level():
    table = draw_table(300, level=(5, 10)).assign(depth=10_000)
    detector = sg.SkellamNullDetector().fit(trajectories(table, exposure="depth"), np.zeros(300))
    X = one_patient([30, 90, 180], [8, 7, 1], depth=[10_000, 10_000, 100])
    assert detector.predict(X).tolist() == [0]


@pytest.mark.parametrize("unit", [1, 0.37, 1e-6])
@pytest.mark.parametrize("first_draw", [0, 300])
def test_a_clean_assay_flags_any_return(first_draw, unit):
    benign = np.zeros((50, 4))
    benign[:, 0] = np.random.default_rng(1).poisson(first_draw, 50)
    detector = sg.SkellamNullDetector().fit(benign * unit, np.zeros(50))
    X = np.array([[0, 2, 30, 200], [first_draw, 0, 0, 9], [first_draw, 0, 0, 0]]) * unit
    assert detector.predict(X).tolist() == [1, 1, 0]
    assert detector.monitor(X)["alarm_draw"].fillna(0).tolist() == [2, 4, 0]


def test_reasons_name_the_kind_of_evidence_and_the_marker():
    rng = np.random.default_rng(0)
    levels = rng.poisson(1000 * rng.lognormal(0, 0.5, (300, 2, 1)), (300, 2, 5))
    detector, flat = sg.SkellamNullDetector().fit(levels, np.zeros(300)), [1000] * 5
    X = np.array([[flat, [*flat[1:], 2000]], [[1000, 400, 10, 100, 600], flat], [flat, [10**6] * 5], [flat, flat]])
    first, second = detector.markers_
    expected = [f"rise in {second}", f"rebound in {first}", f"high level of {second}", ""]
    assert detector.test(X)["reason"].tolist() == detector.monitor(X)["reason"].tolist() == expected


@pytest.mark.parametrize(("level", "cv", "unit"), [(4, 0.01, 1), (300, 0.01, 1), (300, 0.3, 1), (300, 0.3, 0.37)])
@pytest.mark.parametrize("labels", [None, np.zeros(3000)], ids=["rise", "level too"])
def test_a_rise_of_the_detectable_size_is_flagged_about_four_times_in_five(level, cv, unit, labels):
    rng = np.random.default_rng(0)

    def cohort(rise):
        return unit * rng.poisson(level * np.array([1, 1, 1, 1, 1, rise]) * rng.gamma(cv**-2, cv**2, (3000, 6)))

    detector = sg.SkellamNullDetector().fit(cohort(1), labels)
    rise = detector.test(cohort(1))["detectable_rise"].median()
    assert detector.predict(cohort(rise)).mean() == pytest.approx(0.8, abs=0.08)


def test_a_marker_that_says_nothing_gets_little_of_alpha():
    rng, y = np.random.default_rng(0), np.arange(900) % 3 == 0
    X = rng.lognormal(0, 0.3, (900, 3, 5)) * rng.lognormal(0, 1, (900, 3, 1))
    X[y, 1, -1] *= 2
    assert sg.SkellamNullDetector().fit(X, y).model_.shares.argmax(axis=1).tolist() == [1, 1]
