from itertools import islice

import naive
import numpy as np
import pandas as pd
import pytest
from cohorts import outcome
from groupers import family_of, grouper, random_table

import sksig_ctdna as sg
from sksig_ctdna.cohort import learn_covariates
from sksig_ctdna.patterns.search import meets, pack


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
    assert dict(zip(sets, family.tree.lengths[nodes], strict=True)) == expected
    values = learn_covariates(table)[1]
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


def test_the_search_sizes_itself_without_the_outcome(monkeypatch):
    monkeypatch.setattr("sksig_ctdna.patterns.search._family.BUDGET", (5000, 10**9))
    X = np.random.default_rng(0).normal(size=(300, 8))
    fits = [grouper().fit(X, outcome(np.exp(effect * X[:, 0]) / 10)) for effect in (0, 1)]
    assert len({(fit.n_bins_, fit.max_conditions_, fit.n_descriptions_) for fit in fits}) == 1
    assert fits[0].n_descriptions_ <= 5000
    assert f"up to 2 conditions, up to {fits[0].n_bins_} bins" in fits[0].summary()
    assert grouper(max_conditions=4).fit(X, outcome(np.full(300, 0.1))).max_conditions_ == 4


@pytest.mark.parametrize("bins", [10, 8, 6, 5, 4])
def test_the_search_takes_the_finest_bins_that_fit(bins, monkeypatch):
    X, y = np.random.default_rng(0).normal(size=(200, 3)), outcome(np.full(200, 0.1))
    size = grouper(n_bins=bins, min_size=1).fit(X, y).n_descriptions_
    monkeypatch.setattr("sksig_ctdna.patterns.search._family.BUDGET", (size, 10**9))
    assert grouper(min_size=1).fit(X, y).n_bins_ == bins
