import numpy as np
import pandas as pd
import pytest
from cohorts import draw_table, labelled, trajectories
from scipy import stats

import sksig_ctdna as sg

NULLS = ["skellam", "conditional", "conformal", "pooled", "permutation"]


@pytest.mark.parametrize(
    ("options", "X", "advice"),
    [
        ({"null": "conditional"}, [[1.5, 1]], "needs counts.*'auto'"),
        ({"null": "skellam"}, [[1.5, 1]], "needs counts"),
        ({"null": "conformal"}, [[1, 2]], "No patient has two steady draws.*null='auto'"),
        ({"null": "conditional"}, [[1, 2]], "Give dispersion"),
        ({"null": "pooled", "dispersion": 0}, [[1, 2]], "dispersion belongs to null='conditional'"),
        ({"basepoint": True}, [[1, 2]], "needs y.*basepoint='auto'"),
        ({"pos_label": "cancer"}, [[1, 2]], "pos_label='cancer' needs y"),
        ({"null": "skellam", "coefficients": ["112"]}, [[1, 2]], "'112'.*null='auto'"),
        ({"coefficients": ["13"]}, [[1, 2]], "coefficients has '13'"),
        ({"coefficients": ["11"]}, [[1, 2]], "coefficients has '11'"),
    ],
)
def test_settings_that_cannot_work_say_what_to_use(options, X, advice):
    with pytest.raises(ValueError, match=advice):
        sg.SkellamNullDetector(**options).fit(X)


@pytest.mark.parametrize(
    ("benign", "malignant", "pos_label"),
    [
        ("healthy", "cancer", "cancer"),
        ("benign", "malignant", "malignant"),
        (-1, 1, None),
        (False, True, None),
        (2, 1, 1),
    ],
)
@pytest.mark.parametrize("dtype", [None, "category"])
def test_labels_never_invert_the_calls(benign, malignant, pos_label, dtype):
    X, y = labelled(200)
    detector = sg.SkellamNullDetector(pos_label=pos_label).fit(
        X, pd.Series(np.where(y, malignant, benign), dtype=dtype)
    )
    labels = detector.predict(X)
    np.testing.assert_array_equal(labels == malignant, sg.SkellamNullDetector().fit(X, y).predict(X))
    np.testing.assert_array_equal(detector.decision_function(X) > 0, labels == detector.classes_[1])


def test_text_labels_need_pos_label():
    X, y = labelled(20)
    with pytest.raises(ValueError, match=r"'cancer', 'healthy'.*pos_label"):
        sg.SkellamNullDetector().fit(X, np.where(y, "cancer", "healthy"))


@pytest.mark.parametrize("correction", ["bh", "by", "holm", "bonferroni"])
def test_calls_follow_from_the_raw_p_values(correction):
    X, _ = labelled(300, rise=1.3)
    detector = sg.SkellamNullDetector(correction=correction, dispersion=0, windows=()).fit(X)
    p, result = detector.pvalues(X), detector.test(X)
    adjusted = stats.false_discovery_control(p, axis=1, method=correction) if correction in ("bh", "by") else 4 * p
    np.testing.assert_allclose(result["p_adjusted"], np.minimum(np.min(adjusted, axis=1), 1))
    np.testing.assert_array_equal(detector.predict(X), result["p_adjusted"] <= 0.05)
    np.testing.assert_array_equal(detector.predict(X), result["call"] == "malignant")


def test_too_few_draws_are_untestable_not_benign():
    table = pd.DataFrame([(n, day**2, 10**day) for n in (1, 4, 10) for day in range(n)], columns=["id", "day", "count"])
    X = trajectories(table)
    assert sg.SkellamNullDetector(null="permutation", windows=()).fit(X).test(X)["call"].tolist() == [
        "untestable"
    ] * 2 + ["malignant"]
    assert sg.SkellamNullDetector(dispersion=0).fit(X).test(X)["call"].tolist() == ["untestable"] + ["malignant"] * 2


@pytest.mark.parametrize("null", NULLS)
def test_extreme_patients(null):
    detector = sg.SkellamNullDetector(null=null, basepoint=False, n_simulations=999)
    detector.fit(np.random.default_rng(0).poisson(50, (200, 11)), np.zeros(200))
    X = np.array([[0] * 11, [1e12] * 11, [7, *[np.nan] * 10], np.logspace(2, 12, 11).round()])
    assert detector.test(X)["call"].tolist() == ["not flagged", "not flagged", "untestable", "malignant"]
    assert (detector.pvalues(X)[:3] > 0.4).all(axis=None)
    assert np.isfinite(detector.decision_function(X)).all()


@pytest.mark.parametrize("dispersion", [0, 1e-9, 0.2, 30])
def test_p_values_are_probabilities_for_wild_counts(dispersion):
    rng, table = np.random.default_rng(0), draw_table(3000, draws=(1, 9), depth_sd=1.5)
    wild = np.floor(10 ** rng.uniform(-1, rng.uniform(0, 12, 3000)[table["id"]])) * (rng.random(len(table)) < 0.7)
    X = trajectories(table.assign(count=wild), exposure="depth")
    detector = sg.SkellamNullDetector(dispersion=dispersion).fit(X)
    result = detector.test(X)
    assert result.filter(regex="^p").stack().between(0, 1).all()
    assert result.filter(regex="^p").notna().all(axis=None)
    assert (result["p(2)"][result["S(2)"] < 0] > 0.05).all()


@pytest.mark.parametrize("null", NULLS)
def test_results_depend_on_neither_the_batch_nor_the_clock(null):
    table, y = draw_table(150, draws=(1, 9), level=(1, 100), rise=2), np.zeros(150)
    words = ["2", "12", "21", "levy"] + ["122"] * (null != "skellam")
    detector = sg.SkellamNullDetector(null=null, coefficients=words, n_simulations=99)
    X, shifted = trajectories(table), trajectories(table.assign(day=table["day"] / 365.25 - 17))
    expected = detector.fit(X, y).test(X)
    pd.testing.assert_frame_equal(pd.concat(detector.test(X.iloc[[i]]) for i in range(25)), expected[:25])
    pd.testing.assert_frame_equal(detector.fit(shifted, y).test(shifted), expected, rtol=1e-6, atol=1e-8)


@pytest.mark.parametrize("with_labels", [True, False])
def test_concentrations_have_no_unit(with_labels):
    table, y = draw_table(200, cv=0.4), np.zeros(200) if with_labels else None
    series = (trajectories(table.assign(count=table["concentration"] * unit)) for unit in (1, 1e-7))
    np.testing.assert_allclose(*(sg.SkellamNullDetector().fit(X, y).pvalues(X) for X in series), rtol=1e-6)


def test_every_marker_is_tested_unless_words_name_them():
    y = np.arange(300) % 2
    table = draw_table(300, rise=1 + 4 * y).assign(steady=lambda t: np.random.default_rng(1).poisson(50, len(t)))
    X = trajectories(table, ["steady", "count"])
    detector = sg.SkellamNullDetector().fit(X, y)
    assert detector.coefficients_[3:5] == ["steady: levy", "count: 2"]
    assert detector.predict(X)[y == 1].mean() > 0.95
    literal = sg.SkellamNullDetector(coefficients=["12", "13"]).fit(X, y).pvalues(X)
    np.testing.assert_array_equal(literal, detector.pvalues(X)[["steady: 12", "count: 12"]])


def test_pos_label_holds_without_y():
    X, y = labelled(100, rise=20)
    assert (sg.SkellamNullDetector(pos_label=0).fit(X).predict(X)[y == 1] == 0).all()


@pytest.mark.parametrize("depth_sd", [0, 1.5])
def test_calibrated_scores_of_a_few_molecules_are_finite(depth_sd):
    X, y = labelled(2000, draws=(1, 9), level=(0.05, 3), depth_sd=depth_sd, exposure="depth")
    detector = sg.SkellamNullDetector().fit(X, y)
    assert detector.null_ == "conditional"
    assert np.isfinite(detector.decision_function(X)).all()
    assert detector.monitor(X)["p_adjusted"].between(0, 1, inclusive="right").all()
