import numpy as np
import pytest
from cohorts import labelled, mean_rates
from scipy import stats

import sksig_ctdna as sg

NULLS = ["skellam", "conditional", "conformal", "pooled", "permutation"]

ASSAYS = {
    "Poisson": {"rise": 2},
    "few molecules": {"level": (0.5, 6), "rise": 12},
    "biological noise": {"cv": 0.3, "rise": 5},
    "uneven depth and heavy noise": {"cv": 1, "depth_sd": 1, "exposure": "depth", "rise": 100},
    "huge counts": {"level": (1e10, 1e11), "cv": 0.05, "rise": 1.5},
    "concentrations": {"values": "concentration", "cv": 0.35, "rise": 10},
    "two draws": {"draws": (2, 2), "cv": 0.15, "rise": 4},
}


@pytest.mark.parametrize(("malignant", "with_labels"), [(0.2, True), (0.2, False), (0.8, False)])
@pytest.mark.parametrize("assay", ASSAYS)
def test_the_default_holds_alpha_and_finds_rises(assay, malignant, with_labels):
    def rates(old, new):
        X, y = labelled(int(600 / (1 - malignant)), malignant=malignant, seed=old, **ASSAYS[assay])
        detector = sg.SkellamNullDetector().fit(X, y if with_labels else None)
        X, y = labelled(1500, malignant=0.1, seed=new, **ASSAYS[assay])
        flagged = detector.predict(X)
        return flagged[y == 0].mean(), flagged[y == 1].mean()

    false_alarms, found = mean_rates(rates, 40)
    assert false_alarms <= 0.055
    assert found >= 0.7


@pytest.mark.parametrize("with_labels", [True, False])
def test_discoveries_hold_their_rate_under_drift(with_labels):
    def cohort(seed):
        rng, y = np.random.default_rng(seed), np.arange(1000) < 150
        return 99 * np.exp(rng.normal(0, 0.2, (1000, 6)).cumsum(axis=1) + np.outer(y, [0, 0, 0, 0.3, 1, 2])), y

    def rates(old, new):
        (X, y), (others, truth) = cohort(old), cohort(new)
        found = sg.SkellamNullDetector().fit(X, y if with_labels else None).discoveries(others, fdr=0.1)["discovery"]
        return np.mean(~truth[found]), found[truth].mean()

    false_share, found = mean_rates(rates, 20)
    assert false_share <= 0.1
    assert found > 0.7


def test_the_published_nulls_fail_where_the_default_holds():
    X, _ = labelled(2000, malignant=0, cv=0.3)
    assert sg.SkellamNullDetector(null="skellam").fit(X).predict(X).mean() > 0.25


@pytest.mark.parametrize("null", NULLS[1:])
@pytest.mark.parametrize("shape", [np.exp(-np.arange(7.0)), [1, 0, 0, 0, 0, 0, 0], np.linspace(1, 0, 7)], ids=str)
def test_falling_levels_are_not_flagged(null, shape):
    rng = np.random.default_rng(0)
    detector = sg.SkellamNullDetector(null=null).fit(rng.poisson(200, (500, 7)), np.zeros(500))
    heights = np.exp(rng.uniform(np.log(10), np.log(2000), (1000, 1)))
    assert detector.predict(rng.poisson(200 + heights * shape)).mean() <= 0.05


def test_alpha_holds_on_counts_that_defy_their_null():
    def spiking(seed):
        rng = np.random.default_rng(seed)
        return rng.poisson(100, (1500, 5)) + np.outer(rng.random(1500) < 0.12, [0, 0, 0, 0, 90])

    def rates(old, new):
        detector = sg.SkellamNullDetector().fit(spiking(old), np.zeros(1500))
        return detector.predict(spiking(new)).mean(), (detector.pvalues(spiking(new))["12"] <= 0.05).mean()

    calibrated, raw = mean_rates(rates, 10)
    assert calibrated <= 0.055 < 0.1 < raw


def test_discoveries_control_the_cohort():
    X, y = labelled(60_000, malignant=0.1, rise=1.5)  # enough discoveries for their share to be near its mean
    result = sg.SkellamNullDetector().fit(X).discoveries(X, fdr=0.1)
    np.testing.assert_allclose(result["q_value"], stats.false_discovery_control(result["p_adjusted"]))
    assert result["discovery"].sum() > 100
    assert np.mean(y[result["discovery"]] == 0) <= 0.1


def test_a_word_of_two_markers_allows_for_their_shared_noise():
    rng = np.random.default_rng(0)
    X = rng.poisson(200 * rng.gamma(4, 1 / 4, (400, 1, 7)), (400, 2, 7))
    detector = sg.SkellamNullDetector(coefficients=["23"], n_simulations=199).fit(X[:20])
    assert (detector.pvalues(X)["23"] <= 0.05).mean() <= 0.05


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

    def rates(*_):
        detector, steady = sg.SkellamNullDetector().fit(unruly(kind, rng, 1000)), unruly(kind, rng, 1000)
        return detector.predict(steady).mean(), detector.monitor(steady)["alarm_time"].notna().mean()

    assert max(mean_rates(rates, 10)) <= 0.057


def test_responders_do_not_swamp_the_learned_noise():
    rng, responds = np.random.default_rng(0), np.arange(2000)[:, None] % 2
    X = rng.poisson(100 * (1 + responds * 50 * 0.2 ** np.arange(6)) * rng.gamma(25, 1 / 25, (2000, 6)))
    assert 0.035 < sg.SkellamNullDetector().fit(X).dispersion_[0] < 0.08


@pytest.mark.parametrize(
    "shape", [[30, 5, 1, 1, 1, 1], 0.5 ** np.arange(6), 0.9 ** np.arange(6), [1, 1, 1, 1, 0.5, 0.1]], ids=str
)
def test_benign_responders_do_not_make_steady_patients_look_malignant(shape):
    rng = np.random.default_rng(0)
    detector = sg.SkellamNullDetector(basepoint=False).fit(rng.lognormal(0, 0.25, (1000, 6)) * shape, np.zeros(1000))
    assert detector.predict(rng.lognormal(0, 0.25, (3000, 6))).mean() <= 0.07


def test_choosing_among_many_markers_does_not_raise_the_false_alarms():
    def cohort(seed, malignant):
        rng, n = np.random.default_rng(seed), len(malignant)
        X = rng.lognormal(0, 0.3, (n, 8, 5)) * rng.lognormal(0, 0.4, (n, 8, 1))
        X[malignant, :, -1] *= 1.6
        return X

    def rates(old, new):
        y = np.arange(130) < 50
        return sg.SkellamNullDetector().fit(cohort(old, y), y).predict(cohort(new, np.zeros(300, bool))).mean()

    assert mean_rates(rates, 30) <= 0.05


def test_drift_in_series_longer_than_any_reference_is_no_rise():
    def walks(seed, n_draws):
        return sg.as_trajectories(np.exp(np.random.default_rng(seed).normal(0, 0.15, (1000, n_draws)).cumsum(axis=1)))

    def rates(old, new):
        return sg.SkellamNullDetector().fit(walks(old, 6)).predict(walks(new, 24)).mean()

    assert mean_rates(rates, 20) <= 0.055
