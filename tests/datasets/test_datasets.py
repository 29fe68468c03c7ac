import naive
import numpy as np
import pytest
from scipy import stats

import sksig_ctdna as sg

TUMOURS = {"proportions": (0, 0, 1), "n_draws": 2, "level": 1e-9, "equal_start": False, "return_truth": True}


def counts(X):
    return sg.to_long(X)["ctdna"].to_numpy().reshape(len(X), -1)


def test_benign_counts_are_poisson_and_forget_at_the_half_life():
    X, y = sg.datasets.make_ctdna(40_000, proportions=(1, 0, 0), level=6, spacing=30 / 1440, random_state=0)
    last = counts(X)[:, -1].astype(int)
    assert not y.any()
    np.testing.assert_allclose(np.bincount(last)[:15] / len(X), stats.poisson.pmf(range(15), 6), atol=0.005)
    assert np.corrcoef(counts(X)[:, -2:].T)[0, 1] == pytest.approx(0.5, abs=0.02)


def test_one_cell_dies_out_or_reaches_the_geometric_limit():
    birth, death, days, clearance = 0.14, 0.1, 350, np.log(2) * 48
    X, y, _ = sg.datasets.make_ctdna(60_000, lesion_size=1, death_rate=death, spacing=days, random_state=0, **TUMOURS)
    assert 1 - y.mean() == pytest.approx(death / birth, abs=0.006)
    rate, fragments = birth - death, counts(X)[y == 1, 1].astype(int)
    success = rate * (clearance + rate) / (birth * death * 1.4e-4 * np.exp(rate * days) + rate * (clearance + rate))
    np.testing.assert_allclose(
        np.bincount(fragments)[:8] / len(fragments), stats.geom.pmf(range(1, 9), success), atol=0.01
    )


@pytest.mark.parametrize(("birth", "half_life"), [(0.5, 2.0), (0.4, 0.3)])
def test_against_an_event_by_event_simulation(birth, half_life):
    rng, options = np.random.default_rng(0), {"birth_rate": birth, "death_rate": 0.4, "shedding_probability": 0.8}
    slow = np.array(
        [naive.birth_death_shedding(rng, 8, birth, 0.4, 0.8, np.log(2) / half_life, 12) for _ in range(2000)]
    )
    X, _, truth = sg.datasets.make_ctdna(
        20_000, lesion_size=8, half_life=half_life, spacing=12, random_state=0, **options, **TUMOURS
    )
    fast = np.c_[truth["cells"], counts(X)[:, 1]]
    assert stats.ks_2samp(slow, fast).pvalue.min() > 0.01
    assert np.corrcoef(fast.T)[0, 1] == pytest.approx(np.corrcoef(slow.T)[0, 1], abs=0.04)


def test_the_first_draw_does_not_give_the_label_away():
    X, _, truth = sg.datasets.make_ctdna(
        30_000, proportions=(0.4, 0.3, 0.3), level=20, return_truth=True, random_state=0
    )
    means = [counts(X)[truth["kind"] == kind].mean(axis=0) for kind in ("benign", "benign then malignant", "malignant")]
    np.testing.assert_allclose([mean[0] for mean in means], 20, atol=0.15)
    assert means[0][-1] < 21 < means[1][-1] < means[2][-1]


def test_depth_and_biological_noise():
    X, _ = sg.datasets.make_ctdna(8000, proportions=(1, 0, 0), level=50, depth_sd=0.5, cv=0.3, random_state=0)
    table = sg.to_long(X)
    mean = 50 * table["ctdna exposure"]
    assert np.log(table["ctdna exposure"]).std() == pytest.approx(0.5, abs=0.01)
    assert ((table["ctdna"] - mean) ** 2 / (mean + 0.09 * mean**2)).mean() == pytest.approx(1, abs=0.03)


def test_schedules_covariates_and_outcome():
    options = {"n_draws": (3, 6), "spacing": (100, 400), "covariates": True, "outcome": True, "return_truth": True}
    X, y, truth = sg.datasets.make_ctdna(2000, birth_rate=[0.14, 0.151], random_state=0, **options)
    days = sg.to_long(X["ctdna"]).groupby("patient")["time"]
    assert days.diff().dropna().between(100, 400).all()
    assert days.size().max() == 6
    assert (days.max() <= y["duration"]).all()
    assert set(truth["kind"][y["event"] == 1]) == {"benign then malignant"}
    assert X["age"][y["event"] == 2].mean() > X["age"].mean() + 2


def test_fast_growth_stops_at_the_cap():
    _, _, truth = sg.datasets.make_ctdna(50, birth_rate=1, spacing=5000, random_state=0, **TUMOURS)
    assert (truth["cells"] == 1e13).all()


def test_planted_groups_have_their_hazards():
    _, y, groups = sg.datasets.make_competing_risks(60_000, return_groups=True, random_state=0)
    hazards = np.bincount(groups, y["event"] == 1) / np.bincount(groups, y["duration"])
    np.testing.assert_allclose(hazards, 0.015 * np.array([1, 2.5, 7]), rtol=0.06)


def test_pbcseq_is_whole():
    X, y = sg.datasets.load_pbcseq()
    assert (len(X), len(sg.to_long(X["labs"])), np.bincount(y["event"]).tolist()) == (312, 1945, [143, 29, 140])
    assert [len(table) for table in sg.datasets.load_pbcseq(as_tables=True)] == [1945, 312]
