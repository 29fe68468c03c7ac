import numpy as np
import pytest
from cohorts import outcome, patient_table, risk_cohort
from groupers import grouper, noise


@pytest.mark.parametrize(
    "kind",
    [
        "one short site",
        "small",
        "age drives competing events only",
        "a site with short follow-up and early competing events",
    ],
)
def test_noise_rarely_gives_groups(kind):
    found = [
        grouper(n_bins=4, n_permutations=99, max_conditions=2, random_state=seed).fit(*noise(seed, kind)).n_groups_ > 1
        for seed in range(200)
    ]
    assert np.mean(found) <= 0.085  # alpha, plus 2.3 standard errors


@pytest.mark.parametrize("kind", ["one short site", "a site with short follow-up and early competing events"])
def test_a_split_holds_alpha(kind):
    options = {"correction": "split", "n_bins": 4, "max_conditions": 2, "alpha": 0.2}
    found = [grouper(random_state=seed, **options).fit(*noise(seed, kind)).n_groups_ > 1 for seed in range(150)]
    assert 0.1 < np.mean(found) < 0.28


def test_a_split_says_what_was_significant():
    strong = grouper(correction="split").fit(*risk_cohort(1000))
    assert strong.n_groups_ > 1
    assert 0 < strong.n_significant_ == len(strong.significant_)
    X = np.random.default_rng(0).normal(size=(800, 6))
    outcomes = (outcome(0.1 * np.exp(0.13 * X.sum(axis=1)), seed=seed) for seed in range(15))
    fits = [grouper(correction="split", max_conditions=2).fit(X, y) for y in outcomes]
    weak = next(fit for fit in fits if fit.n_groups_ > 1 and not fit.n_significant_)
    assert "no single description is significant" in weak.summary()


def test_strata_remove_a_confounder():
    X = patient_table(300)
    X["marker"] *= np.where(X["site"] == "a", 20, 1)
    outcomes = [outcome(np.where(X["site"] == "a", 0.2, 0.03), seed=seed) for seed in range(200)]
    assert grouper().fit(X.drop(columns="site"), outcomes[0]).n_groups_ > 1
    fits = (
        grouper(strata="site", max_conditions=2, n_permutations=99, random_state=seed).fit(X, y)
        for seed, y in enumerate(outcomes)
    )
    assert np.mean([fit.n_groups_ > 1 for fit in fits]) <= 0.085


def test_bonferroni_holds_when_events_are_few():
    fits = (
        grouper(correction="bonferroni").fit(patient_table(200, s), outcome(np.full(200, 0.01), seed=s))
        for s in range(60)
    )
    assert np.mean([fit.n_groups_ > 1 for fit in fits]) <= 0.05
