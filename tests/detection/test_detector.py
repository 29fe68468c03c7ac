import numpy as np
import pandas as pd
import pytest
from cohorts import draw_table, labelled, one_patient, trajectories
from scipy import stats

import sksig_ctdna as sg

LAWS = ["skellam", "conditional", "conformal", "pooled", "permutation"]
ASSAYS = {
    "Poisson": {"rise": 2},
    "few molecules": {"level": (0.5, 6), "rise": 12},
    "biological noise": {"cv": 0.3, "rise": 5},
    "uneven depth and heavy noise": {"cv": 1, "depth_sd": 1, "exposure": "depth", "rise": 100},
    "huge counts": {"level": (1e10, 1e11), "cv": 0.05, "rise": 1.5},
    "concentrations": {"values": "concentration", "cv": 0.35, "rise": 10},
    "two draws": {"draws": (2, 2), "cv": 0.15, "rise": 4},
}


@pytest.mark.parametrize(("malignant", "with_labels"), [(0.2, True), (0.2, False), (0.9, False)])
@pytest.mark.parametrize("assay", ASSAYS)
def test_the_default_holds_alpha_and_finds_rises(assay, malignant, with_labels):
    X, y = labelled(1500, malignant=malignant, **ASSAYS[assay])
    detector = sg.SkellamNullDetector().fit(X, y if with_labels else None)
    X, y = labelled(5000, seed=1, **ASSAYS[assay])
    flagged = detector.predict(X)
    assert flagged[y == 0].mean() <= 0.055
    assert flagged[y == 1].mean() >= 0.7


def test_the_printed_laws_fail_where_the_default_holds():
    X, _ = labelled(2000, malignant=0, cv=0.3)
    assert sg.SkellamNullDetector(null="skellam").fit(X).predict(X).mean() > 0.25


@pytest.mark.parametrize("with_labels", [True, False])
def test_the_dispersion_is_learned(with_labels):
    X, y = labelled(4000, malignant=0.6, cv=0.3, rise=30, depth_sd=0.5, exposure="depth")
    assert sg.SkellamNullDetector().fit(X, y if with_labels else None).dispersion_[0] == pytest.approx(0.09, rel=0.2)


@pytest.mark.parametrize("null", LAWS[1:])
@pytest.mark.parametrize("shape", [np.exp(-np.arange(7.0)), [1, 0, 0, 0, 0, 0, 0], np.linspace(1, 0, 7)], ids=str)
def test_falling_levels_are_not_flagged(null, shape):
    rng = np.random.default_rng(0)
    detector = sg.SkellamNullDetector(null=null).fit(rng.poisson(200, (500, 7)), np.zeros(500))
    heights = np.exp(rng.uniform(np.log(10), np.log(2000), (1000, 1)))
    assert detector.predict(rng.poisson(200 + heights * shape)).mean() <= 0.05


@pytest.mark.parametrize(
    ("n", "values", "with_labels", "law"),
    [
        (300, "count", True, "conditional"),
        (300, "count", False, "conditional"),
        (300, "concentration", True, "conformal"),
        (300, "concentration", False, "pooled"),
        (50, "concentration", True, "pooled"),
        (2, "count", False, "permutation"),
        (2, "concentration", False, "permutation"),
    ],
)
def test_the_automatic_choice(n, values, with_labels, law):
    X, y = labelled(n, values=values, cv=0.3)
    assert sg.SkellamNullDetector().fit(X, y if with_labels else None).null_ == law


def test_counts_that_defy_the_count_law_are_ranked_instead():
    rng = np.random.default_rng(0)
    X = rng.poisson(100, (1500, 5)) + np.outer(rng.random(1500) < 0.12, [0, 0, 0, 0, 90])
    detector = sg.SkellamNullDetector().fit(X, np.zeros(1500))
    assert (detector.null_, detector.predict(X).mean() <= 0.05) == ("conformal", True)


@pytest.mark.parametrize(
    ("options", "n", "values", "advice"),
    [
        ({"null": "conditional"}, 100, "concentration", "needs counts.*null='conformal'"),
        ({"null": "skellam"}, 100, "concentration", "needs counts"),
        ({"null": "conformal"}, 20, "count", "14 benign patients.*null='pooled'"),
        ({"null": "conditional"}, 4, "count", "Give dispersion"),
        ({"basepoint": True}, 20, "count", "basepoint=False"),
        ({"basepoint": True, "null": "pooled"}, 100, "count", "only null='conformal'"),
        ({"null": "skellam", "coefficients": ["112"]}, 100, "count", "'112'.*null='auto'"),
        ({"coefficients": ["13"]}, 100, "count", "coefficients has '13'"),
        ({"coefficients": ["11"]}, 100, "count", "coefficients has '11'"),
    ],
)
def test_a_law_that_cannot_work_says_what_to_use(options, n, values, advice):
    with pytest.raises(ValueError, match=advice):
        sg.SkellamNullDetector(**options).fit(*labelled(n, values=values, draws=(3, 4)))


def test_a_count_law_refuses_fractions_later_too():
    with pytest.raises(ValueError, match=r"has 2.5 for patient 0"):
        sg.SkellamNullDetector(dispersion=0).fit([[1, 2]]).predict([[1, 2.5]])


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
    X, y = labelled(300, rise=1.3)
    detector = sg.SkellamNullDetector(correction=correction).fit(X, y)
    p, result = detector.pvalues(X), detector.test(X)
    adjusted = stats.false_discovery_control(p, axis=1, method=correction) if correction in ("bh", "by") else 4 * p
    np.testing.assert_allclose(result["p_adjusted"], np.minimum(np.min(adjusted, axis=1), 1))
    np.testing.assert_array_equal(detector.predict(X), result["p_adjusted"] <= 0.05)
    np.testing.assert_array_equal(detector.predict(X), result["call"] == "malignant")


def test_discoveries_control_the_cohort():
    X, y = labelled(60_000, malignant=0.1, rise=1.5)  # enough discoveries for their share to be near its mean
    result = sg.SkellamNullDetector().fit(X).discoveries(X, fdr=0.1)
    np.testing.assert_allclose(result["q_value"], stats.false_discovery_control(result["p_adjusted"]))
    assert result["discovery"].sum() > 100
    assert np.mean(y[result["discovery"]] == 0) <= 0.1


def test_too_few_draws_are_untestable_not_benign():
    table = pd.DataFrame([(n, day**2, 10**day) for n in (1, 4, 10) for day in range(n)], columns=["id", "day", "count"])
    X = trajectories(table)
    assert sg.SkellamNullDetector(null="permutation").fit(X).test(X)["call"].tolist() == ["untestable"] * 2 + [
        "malignant"
    ]
    assert sg.SkellamNullDetector(dispersion=0).fit(X).test(X)["call"].tolist() == ["untestable"] + ["malignant"] * 2


@pytest.mark.parametrize("null", LAWS)
def test_extreme_patients(null):
    detector = sg.SkellamNullDetector(null=null).fit(np.random.default_rng(0).poisson(50, (200, 11)), np.zeros(200))
    X = np.array([[0] * 11, [1e12] * 11, [7, *[np.nan] * 10], np.logspace(2, 12, 11).round()])
    assert detector.test(X)["call"].tolist() == ["benign", "benign", "untestable", "malignant"]
    assert (detector.pvalues(X)[:3] > 0.4).all(axis=None)
    assert np.isfinite(detector.decision_function(X)).all()


@pytest.mark.parametrize("X", [[[3, 9, 27]], [[5]], np.zeros((50, 4))], ids=["one patient", "one draw", "all zero"])
def test_next_to_nothing_can_be_fitted(X):
    detector = sg.SkellamNullDetector().fit(X)
    assert (detector.null_, detector.predict(X).any()) == ("permutation", False)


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


@pytest.mark.parametrize("null", LAWS)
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


def test_a_basepoint_lets_the_level_count():
    X, y = labelled(300, cv=0.2)
    high = pd.concat([one_patient([0, 50, 99], [9000] * 3), one_patient([0], [9000])])
    assert sg.SkellamNullDetector(basepoint=True).fit(X, y).predict(high).tolist() == [1, 1]
    assert sg.SkellamNullDetector().fit(X, y).predict(high).tolist() == [0, 0]


def test_every_marker_is_tested_unless_words_name_them():
    y = np.arange(300) % 2
    table = draw_table(300, rise=1 + 4 * y).assign(steady=lambda t: np.random.default_rng(1).poisson(50, len(t)))
    X = trajectories(table, ["steady", "count"])
    detector = sg.SkellamNullDetector().fit(X, y)
    assert detector.coefficients_[3:5] == ["steady: levy", "count: 2"]
    assert detector.predict(X)[y == 1].mean() > 0.95
    literal = sg.SkellamNullDetector(coefficients=["12", "13"]).fit(X, y).pvalues(X)
    np.testing.assert_array_equal(literal, detector.pvalues(X)[["steady: 12", "count: 12"]])


def test_a_word_of_two_markers_allows_for_their_shared_noise():
    rng = np.random.default_rng(0)
    X = rng.poisson(200 * rng.gamma(4, 1 / 4, (400, 1, 7)), (400, 2, 7))
    assert sg.SkellamNullDetector(coefficients=["23"], n_simulations=199).fit(X).predict(X).mean() <= 0.05


@pytest.mark.parametrize("null", LAWS[1:])
def test_monitoring_holds_alpha_over_a_long_follow_up(null):
    detector = sg.SkellamNullDetector(null=null, n_simulations=999).fit(*labelled(1000, cv=0.2))
    X, y = labelled(1000, draws=(16, 16), cv=0.2, rise=30, seed=1)
    alarmed = detector.monitor(X)["alarm_time"].notna()
    assert alarmed[y == 0].mean() <= 0.05
    if null != "permutation":  # whose p-values are too coarse for a share of alpha
        assert alarmed[y == 1].mean() >= 0.9


@pytest.mark.parametrize("values", ["count", "concentration"])
def test_later_draws_never_change_an_alarm(values):
    detector = sg.SkellamNullDetector().fit(*labelled(500, values=values, cv=0.2))
    table = draw_table(300, draws=(9, 9), cv=0.2, rise=40, seed=1)
    whole, early = (detector.monitor(trajectories(t, values)) for t in (table, table.groupby("id").head(7)))
    assert 20 < early["alarm_time"].count() < whole["alarm_time"].count()
    pd.testing.assert_series_equal(early["alarm_time"], whole["alarm_time"].where(whole["alarm_draw"].fillna(9) <= 7))


def test_the_alarm_time_is_a_date_if_the_draws_have_dates():
    X = one_patient(pd.to_datetime(["2024-01-01", "2024-03-01", "2024-05-05", "2024-09-01"]), [10, 9, 90, 5])
    alarm = sg.SkellamNullDetector(dispersion=0).fit(X).monitor(X).iloc[0]
    assert (alarm["alarm_time"], alarm["alarm_draw"]) == (pd.Timestamp("2024-05-05"), 3)


def test_evidence_ignores_y():
    X, y = labelled(300, values="concentration", cv=0.3)
    evidence = sg.EvidenceTransformer().fit(X, y).transform(X)
    np.testing.assert_allclose(10 ** -evidence[:, :4], sg.SkellamNullDetector().fit(X).pvalues(X))


def test_power_matches_the_normal_approximation():
    detector = sg.SkellamNullDetector(coefficients=["2"], dispersion=0)
    table = sg.detection_power(2, spacing=100, level=[400, 1600], growth_rate=0.01, detector=detector)
    first, last = table["level"] * 1.05, table["level"] * (1 + 0.05 * np.e)
    np.testing.assert_allclose(
        table["sensitivity"], stats.norm.sf(1.645 - (last - first) / np.sqrt(first + last)), atol=0.03
    )


def test_the_fewest_draws_for_a_target():
    needed = sg.draws_needed(0.8, cv=0.2)
    short, enough = sg.detection_power([needed - 1, needed], cv=0.2)["sensitivity"]
    assert short < 0.8 <= enough
    with pytest.raises(ValueError, match="max_draws=3 gives"):
        sg.draws_needed(0.8, max_draws=3)


def unruly(kind, rng, n):
    level, noise = rng.lognormal(4, 0.7, (n, 1)), rng.lognormal(0, 0.2, (n, 7))
    return {
        "concentrations that drop out": level * noise * (rng.random((n, 7)) > 0.1),
        "counts that drop out": rng.poisson(level * noise) * (rng.random((n, 7)) > 0.3),
        "counts that spike": rng.poisson(level * np.where(rng.random((n, 7)) < 0.05, 4, 1)),
        "rescaled counts": 100 * rng.poisson(level / 40, (n, 7)),
        "coarse rounding": (level**0.4 * noise**0.2 / 10).round(1),
    }[kind]


@pytest.mark.parametrize(
    "kind",
    ["concentrations that drop out", "counts that drop out", "counts that spike", "rescaled counts", "coarse rounding"],
)
def test_alpha_holds_without_labels_on_unruly_assays(kind):
    rng = np.random.default_rng(0)
    detector, steady = sg.SkellamNullDetector().fit(unruly(kind, rng, 1000)), unruly(kind, rng, 5000)
    assert detector.predict(steady).mean() <= 0.057
    assert detector.monitor(steady)["alarm_time"].notna().mean() <= 0.057


def test_responders_do_not_swamp_the_learned_noise():
    X, _ = labelled(2000, malignant=0.5, rise=0.02, cv=0.2, draws=(6, 6))
    assert 0.035 < sg.SkellamNullDetector().fit(X).dispersion_[0] < 0.08


def test_pos_label_holds_without_y():
    X, y = labelled(100, rise=20)
    assert (sg.SkellamNullDetector(pos_label=0).fit(X).predict(X)[y == 1] == 0).all()


@pytest.mark.parametrize(("values", "law"), [("count", "conditional"), ("concentration", "pooled")])
def test_a_marker_that_is_never_detected_does_not_weaken_the_others(values, law):
    y = np.arange(300) % 2
    table = draw_table(300, rise=1 + 9 * y, cv=0.2).assign(silent=lambda t: 2 * (t.index == 7))
    X = trajectories(table, ["silent", values])
    detector = sg.SkellamNullDetector().fit(X)
    assert detector.null_ == law
    assert detector.predict(X)[y == 1].mean() > 0.9
    assert detector.monitor(X)["alarm_time"][y == 1].notna().mean() > 0.8
    assert detector.pvalues(X).notna().all(axis=None)
    with pytest.raises(ValueError, match="too few draws of 'silent'"):
        sg.SkellamNullDetector(null=law).fit(X)
