import naive
import numpy as np
import pytest
from cohorts import outcome, patient_table, risk_cohort
from groupers import family_of, grouper, random_table
from scipy import stats

import sksig_ctdna as sg
from sksig_ctdna.patterns.search import unpack
from sksig_ctdna.patterns.significance._permutation import LargestStatistic
from sksig_ctdna.patterns.significance._set_sums import permutation_maxima, score_statistic, set_sums
from sksig_ctdna.stats._gray_residuals import gray_residuals


def test_incremental_sums_against_a_matrix_product():
    rng, (family, nodes, _) = np.random.default_rng(0), family_of(random_table(3), 3)
    extents, table = family.extents(nodes), rng.integers(-8191, 8192, (141, 64)).astype(np.int16)
    members, table[-1], costs = unpack(extents, 140).astype(float), 0, rng.random(len(nodes), np.float32)
    columns = rng.normal(size=(140, 3)) * [1e-6, 1, 1e6]
    assert (
        np.abs(set_sums([extents[:99], extents[99:]], columns) - members @ columns) < 3e-3 * np.abs(columns).max(axis=0)
    ).all()
    sums = np.hsplit((members @ table[:-1]).astype(np.float32), 2)
    expected = score_statistic(*sums, np.float32(1 / 9e5), np.float32(50))
    observed, maxima = permutation_maxima(extents, costs, table, 9e5, 50.0)
    np.testing.assert_array_equal(observed, expected[:, 0])
    np.testing.assert_array_equal(maxima, (expected - costs[:, None]).max(axis=0))


@pytest.mark.parametrize("correction", ["bonferroni", "holm", "bh", "by"])
def test_family_wide_corrections_take_the_smaller_of_two_statistics(correction):
    X, y = risk_cohort(300)
    X = X[["age", "smoker"]].assign(age=X["age"] // 10)
    sets = [np.isin(range(300), list(s)) for s in naive.shortest_conjunctions(X, 2) if 15 <= len(s) <= 285]
    residuals, variances = gray_residuals(y["event"], y["duration"], np.zeros(300))
    score, share = np.dot(sets, residuals), np.dot(sets, variances) / variances.sum()
    damped = score**2 / (variances.sum() * share * (1 - share) + np.maximum(score * (1 - 2 * share) / 3, 0) + 1)
    p = np.sort(stats.chi2.sf(np.minimum(damped, [sg.stats.gray_test(y, members).statistic for members in sets]), 1))
    by_hand = {"bonferroni": p * len(p), "holm": np.maximum.accumulate(p * np.arange(len(p), 0, -1))}
    adjusted = by_hand[correction] if correction in by_hand else stats.false_discovery_control(p, method=correction)
    grouper = sg.PatternRiskGrouper(max_conditions=2, correction=correction).fit(X, y)
    assert (grouper.n_descriptions_, grouper.n_significant_) == (len(p), np.sum(adjusted <= 0.05))
    assert grouper.significant_["p_adjusted"].min() == pytest.approx(adjusted[0], rel=1e-2, abs=0)


def test_permutations_stop_only_once_the_decision_is_clear():
    X = patient_table(300)[["age", "smoker"]]
    fits = [grouper().fit(X, outcome(np.where(X["smoker"], 0.15, 0.1), seed=seed)) for seed in range(25)]
    full = [grouper(n_permutations=999).fit(X, outcome(np.where(X["smoker"], 0.15, 0.1), seed=s)) for s in range(25)]
    assert {127, 999} <= {fit.n_permutations_ for fit in fits}
    assert {fit.n_permutations_ for fit in full} == {999}
    assert [fit.n_groups_ for fit in fits] == [fit.n_groups_ for fit in full]


def test_many_weak_effects_open_the_gate_together():
    X = np.random.default_rng(0).normal(size=(400, 12))
    fits = [grouper(max_conditions=1).fit(X, outcome(0.1 * np.exp(0.09 * X.sum(axis=1)), seed=s)) for s in range(20)]
    unexplained = [fit for fit in fits if fit.n_groups_ > 1 and not fit.n_significant_]
    assert len(unexplained) >= 4
    assert "all the features together" in unexplained[0].summary()


def test_a_description_that_grays_own_test_does_not_confirm_is_not_significant(monkeypatch):
    X, y = risk_cohort(300)
    assert grouper(max_conditions=1).fit(X, y).n_significant_
    monkeypatch.setattr(
        "sksig_ctdna.patterns.significance._findings.gray_statistics", lambda _, sets: np.zeros(len(sets))
    )
    assert not grouper(max_conditions=1).fit(X, y).n_significant_


def test_a_single_condition_has_a_smaller_p_value_than_a_long_description_of_equal_strength():
    family = family_of(random_table(3), 3)[0]
    null = LargestStatistic(family.costs, np.linspace(0, 10, 99), -np.inf)
    assert (np.diff(null.pvalues(np.full(3, 12.0), np.array([1, 2, 3]))) > 0).all()
