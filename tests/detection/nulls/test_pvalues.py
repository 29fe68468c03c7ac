"""Each null's p-values, against a direct calculation."""

import itertools

import naive
import numpy as np
import pytest
from cohorts import labelled, one_patient
from scipy import stats
from scipy.special import logsumexp

import sksig_ctdna as sg
from sksig_ctdna.detection.nulls._skellam import log_skellam_tail

WORDS = ["2", "12", "21", "levy", "112", "1211"]


def pvalues(X, **options):
    return sg.SkellamNullDetector(**options).fit(X).pvalues(X).iloc[0]


def test_the_published_nulls_worked_by_hand():
    # The mean is 20 and the step 1/3. The coefficients are 22, 37/3, 29/3 and 4/3.
    rates, ceilings = 20 * np.array([1, 1, 5 / 6, 2 / 3]), np.array([22, 13, 10, 2])
    np.testing.assert_allclose(
        pvalues([[10, 16, 22, 32]], null="skellam"), stats.skellam.sf(ceilings - 1, rates, rates)
    )


@pytest.mark.parametrize(("least", "rate"), [(0, 0.4), (70, 3), (600, 50), (1500, 2e5), (40_000, 2e5), (-900, 2e5)])
def test_the_skellam_tail_far_out(least, rate):
    other = np.arange(int(2 * rate) + 500)
    counts = np.arange(len(other) + abs(least) + 5000)
    log_tails = np.logaddexp.accumulate(stats.poisson.logpmf(counts, rate)[::-1])[::-1]
    expected = logsumexp(stats.poisson.logpmf(other, rate) + log_tails[np.maximum(other + least, 0)])
    assert log_skellam_tail(np.array([float(least)]), np.array([float(rate)]))[0] == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("dispersion", [0, 0.4])
@pytest.mark.parametrize("seed", range(12))
def test_the_conditional_null_is_exact_for_small_totals(seed, dispersion):
    rng, n = np.random.default_rng(seed), 3 + seed % 4
    days, exposure = (
        (np.cumsum(rng.integers(1, 9, n)), rng.uniform(0.5, 2, n)) if seed % 3 else (np.arange(n), np.ones(n))
    )
    counts = np.r_[0, rng.poisson(1.5, n - 2), 1 + rng.poisson(2)]
    expected = [naive.conditional_pvalue(word, days, counts, exposure, dispersion) for word in WORDS]
    X = one_patient(days, counts, depth=exposure)
    np.testing.assert_allclose(pvalues(X, dispersion=dispersion, coefficients=WORDS), expected, rtol=1e-9)


@pytest.mark.parametrize(
    ("dispersion", "counts"),
    [
        (0, [90, 100, 95, 104, 125]),
        (0, [40, 38, 45, 41, 43]),
        (0.1, [100, 80, 130, 160, 290]),
        (1, [10, 3, 40, 60, 400]),
    ],
)
def test_the_conditional_null_against_simulation(dispersion, counts):
    rng, days = np.random.default_rng(0), [0, 2, 5, 6, 10]
    shares = rng.dirichlet(np.full(5, 1 / dispersion), 400_000) if dispersion else np.full((400_000, 5), 0.2)
    weights = np.array([naive.weights(word, days) for word in WORDS])
    expected = (rng.multinomial(sum(counts), shares) @ weights.T >= weights @ counts - 1e-9).mean(axis=0)
    np.testing.assert_allclose(
        pvalues(one_patient(days, counts), dispersion=dispersion, coefficients=WORDS), expected, rtol=0.1
    )


@pytest.mark.parametrize("counts", [(30, 70), (10, 400), (0, 500), (10**12, 10**12 + 10**7), (10**11, 10**12)])
def test_two_poisson_draws_give_the_binomial_test(counts):
    X = [list(counts)]
    evidence = sg.EvidenceTransformer(sg.SkellamNullDetector(dispersion=0)).fit_transform(X)[0, 0]
    tail = stats.binom.logpmf(counts[1] + np.arange(min(counts[0] + 1, 5_000_000)), sum(counts), 0.5)
    assert evidence == pytest.approx(-logsumexp(tail) / np.log(10), rel=1e-3)


@pytest.mark.parametrize("levels", [[1.5, 0.2, 3.1, 2.2, 4.0], [0, 0, 1.5, 0, 1.5]])
def test_permutation_tries_every_order(levels):
    days = [0, 1, 4, 6, 7]
    orders, weights = (
        np.array(list(itertools.permutations(levels))),
        np.array([naive.weights(word, days) for word in WORDS]),
    )
    expected = (orders @ weights.T >= weights @ levels - 1e-12).mean(axis=0)
    np.testing.assert_allclose(pvalues(one_patient(days, levels), null="permutation", coefficients=WORDS), expected)


def test_conformal_p_values_are_ranks_among_the_benign():
    rng = np.random.default_rng(0)
    X = np.c_[np.ones(139), 1 + rng.random(139)]
    detector = sg.SkellamNullDetector(null="conformal", coefficients=["2"]).fit(X, np.arange(139) >= 99)
    ranks = (1 + (X[:99, 1] >= X[:, 1:]).sum(axis=1)) / 100
    np.testing.assert_allclose(detector.pvalues(X)["2"], ranks)


def test_the_pooled_null_is_a_normal_test_of_log_levels():
    X = np.random.default_rng(0).lognormal(0, 0.2, (4000, 4))
    X[:400] *= 1e-6  # these set a floor far below the other patients, and halve their own noise
    p = sg.SkellamNullDetector(null="pooled").fit(X, np.zeros(4000)).pvalues([[1, 1, 1, np.exp(0.4)]])
    assert stats.norm.isf(p["2"][0]) == pytest.approx(0.4 / (0.2 * np.sqrt(2 * (0.9 + 0.1 / 4))), rel=0.04)


@pytest.mark.parametrize("counts", [[15, 15, 14, 1], [20, 12, 10, 2], [9, 14, 25, 0], [0, 30, 14, 1]])
@pytest.mark.parametrize("depth", [[1, 1, 1, 0.01], [0.02, 1, 0.7, 0.05], [1, 0.4, 1.5, 0.003]], ids=str)
def test_shallow_draws_are_enumerated_past_the_limit_on_totals(counts, depth):
    days, words = [0, 2, 3, 7], WORDS[:3]
    expected = [naive.conditional_pvalue(word, days, np.array(counts), np.array(depth), 0) for word in words]
    p = pvalues(one_patient(days, counts, depth=depth), dispersion=0, coefficients=words)
    np.testing.assert_allclose(p, expected, rtol=0.25)


def test_a_squared_word_by_simulation_matches_its_exact_null():
    X = one_patient([0, 1, 2], [10, 14, 22])
    p = pvalues(X, dispersion=0, coefficients=["2", "22"])
    assert p["22"] == pytest.approx(2 * p["2"], rel=0.15)  # S(22) = S(2)² / 2, so it counts both tails


@pytest.mark.parametrize("null", ["conditional", "conformal", "pooled", "permutation"])
def test_non_linear_words_hold_their_level_and_find_rises(null):
    X, y = labelled(500, draws=(6, 7), cv=0.2, rise=6)
    detector = sg.SkellamNullDetector(null=null, coefficients=["122", "221"], n_simulations=399).fit(X, y)
    flagged = detector.predict(X)
    assert flagged[y == 0].mean() <= 0.06
    assert flagged[y == 1].mean() >= (0.15 if null == "permutation" else 0.8)
