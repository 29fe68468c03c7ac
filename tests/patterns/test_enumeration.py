"""The search and its fast statistics, against brute force."""

from itertools import islice

import naive
import numpy as np
import pandas as pd
import pytest
from cohorts import risk_cohort
from scipy import stats

import sksig_ctdna as sg
from sksig_ctdna.patterns._bits import pack, unpack
from sksig_ctdna.patterns._family import search
from sksig_ctdna.patterns._features import read_features
from sksig_ctdna.patterns._preselection import knee
from sksig_ctdna.patterns._rules import meets, shortest_between
from sksig_ctdna.patterns._scaling import scale
from sksig_ctdna.patterns._set_sums import permutation_maxima, set_sums, statistics_of
from sksig_ctdna.stats._gray_residuals import gray_residuals


def random_table(seed):
    rng, n = np.random.default_rng(seed), [9, 14, 70, 140][seed % 4]
    columns = {"a": rng.integers(5, size=n), "b": rng.integers(3, size=n) / 7, "c": rng.choice(list("uvw"), n)}
    table = pd.DataFrame(columns | {"d": rng.random(n) < 0.5})
    return (
        table.assign(b=table["b"].mask(rng.random(n) < 0.2), c=table["c"].mask(rng.random(n) < 0.2))
        if seed % 3
        else table
    )


def family_of(table, max_conditions, min_size=1, generators=None):
    features, values = read_features(table)
    family = search(
        lambda bins: scale(features, values, bins, {}), len(table), None, max_conditions, min_size, generators
    )
    nodes = family.balanced(min_size, 0)
    return family, nodes, [frozenset(np.flatnonzero(row)) for row in unpack(family.extents(nodes), len(table))]


@pytest.mark.parametrize("seed", range(12))
def test_close_by_one_finds_each_closed_description_once(seed):
    table = random_table(seed)
    expected = set(naive.shortest_conjunctions(table))
    found = [frozenset(closed.patients) for closed in sg.patterns.iter_closed_descriptions(table)]
    assert set(found) == expected
    assert len(found) == len(expected) == sg.patterns.count_closed_descriptions(table)
    assert sorted(family_of(table, None, min_size=4)[2], key=sorted) == sorted(
        (s for s in expected if len(s) >= 4), key=sorted
    )


@pytest.mark.parametrize("max_conditions", [1, 2, 3, 20])
@pytest.mark.parametrize("seed", range(8))
def test_a_finite_search_finds_each_set_once_by_its_shortest_conjunction(seed, max_conditions):
    table = random_table(seed)
    expected = {s: n for s, n in naive.shortest_conjunctions(table, max_conditions).items() if len(s) >= 2}
    family, nodes, sets = family_of(table, max_conditions, min_size=2)
    assert len(sets) == len(expected)
    assert dict(zip(sets, family.lengths[nodes], strict=True)) == expected
    values = read_features(table)[1]
    assert [frozenset(np.flatnonzero(meets(family.conjunction(node), values))) for node in nodes] == sets


@pytest.mark.parametrize("seed", range(8))
def test_descriptions_closed_on_the_patients_with_the_event(seed):
    table = random_table(seed)
    events, everything = frozenset(range(0, len(table), 3)), naive.shortest_conjunctions(table)
    expected = {
        frozenset.intersection(*(t for t in everything if t >= seeds))
        for seeds in {s & events for s in everything}
        if seeds
    }
    sets = family_of(table, None, generators=pack(np.arange(len(table)) % 3 == 0))[2]
    assert (set(sets), len(sets)) == (expected, len(expected))


def test_a_search_resumes_across_batches():
    assert sg.patterns.count_closed_descriptions(np.arange(500.0)[:, None]) == 500 * 501 // 2


def test_ordered_categories_act_as_intervals():
    stage = pd.Series(["low", "mid", "high"], name="stage")
    assert sg.patterns.count_closed_descriptions(stage) == 7
    assert sg.patterns.count_closed_descriptions(stage.astype(pd.CategoricalDtype(stage, ordered=True))) == 6


def test_the_iterator_is_lazy_and_its_descriptions_are_tight():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 12)))
    for closed in islice(sg.patterns.iter_closed_descriptions(table), 30):
        low, high = np.transpose(list(closed.description.values()))
        assert table.index[((table >= low) & (table <= high)).all(axis=1)].equals(closed.patients)
        np.testing.assert_array_equal(table.loc[closed.patients].min(), low)


def test_incremental_sums_against_a_matrix_product():
    rng, (family, nodes, _) = np.random.default_rng(0), family_of(random_table(3), 3)
    extents = family.extents(nodes)
    members, tables = unpack(extents, 140).astype(float), rng.integers(-50, 99, (2, 141, 10)).astype(np.int16)
    tables[:, -1], penalties = 0, rng.random(len(nodes), np.float32)
    np.testing.assert_array_equal(set_sums(extents, tables[0, :-1].astype(float)), members @ tables[0, :-1])
    expected = [
        [(statistics_of(members @ table[:-1, [lane, 5 + lane]], 9000.0, 50.0) - penalties).max() for lane in range(5)]
        for table in tables
    ]
    np.testing.assert_array_equal(permutation_maxima(extents, penalties, tables, 9000.0, 50.0), expected)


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
    assert grouper.significant_["p_adjusted"].min() == pytest.approx(adjusted[0], rel=1e-4, abs=0)


def test_the_preselection_measures():
    X, y = risk_cohort(300)
    smoker, share = X["smoker"].to_numpy(), X["smoker"].mean()
    (inside, inside_variance), (outside, outside_variance) = (
        naive.incidence(y[side], np.inf) for side in (smoker, ~smoker)
    )
    factors = {
        "difference": 1,
        "entropy": stats.entropy([share, 1 - share], base=2),
        "standardised": (inside_variance + outside_variance) ** -0.5,
    }
    curves = sg.PatternRiskGrouper(preselection=list(factors)).fit(X[["smoker"]], y).preselection_
    for measure, factor in factors.items():
        np.testing.assert_allclose(curves[measure].values, abs(inside - outside) * factor)


def test_the_knee():
    assert knee(np.array([10, 7, 2, 1.8, 1.6, 1.4, 1.2, 1])) == 2


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (3, 4, 3),
        (0.000117, 0.000124, 0.00012),
        (-0.3, 0.2, 0),
        (97.2, 131, 100),
        (-2.51, -2.5, -2.51),
        (0.1, 0.11, 0.1),
        (1, 1 + 2e-16, 1),
    ],
)
def test_shortest_bounds(low, high, expected):
    assert shortest_between(low, high) == expected
