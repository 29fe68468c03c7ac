import re

import numpy as np
import pandas as pd
import pytest
from cohorts import outcome, patient_table, risk_cohort
from groupers import grouper

import sksig_ctdna as sg


def test_planted_rules_are_found():
    X, y = risk_cohort(2000)
    fitted, new = grouper(n_groups=2).fit(X, y), patient_table(5000, 1)
    high, top = (new["age"] > 68) | ((new["marker"] > 1.2e-4) & new["smoker"]), fitted.predict(new) == 1
    assert (high & top).sum() / (high | top).sum() > 0.85


def test_a_protective_conjunction_is_marked_as_an_interaction():
    X = patient_table(1500)
    fitted = grouper().fit(X, outcome(np.where((X["sex"] == "f") & (X["site"] == "a"), 0.005, 0.1)))
    rule = fitted.descriptions_.iloc[-1]
    assert (rule["rule"], rule["risk"]) == ("sex = f and site = a", "lower")
    assert rule["p_adjusted"] < 0.001
    assert fitted.scorecard().query("interaction")[["band", "points"]].to_numpy().tolist()[:2] == [
        ["no", 10],
        ["yes", 0],
    ]


def test_the_search_supplies_an_interaction_of_three():
    X = pd.DataFrame(np.random.default_rng(0).random((3000, 4)) < 0.5, columns=list("abcd"))
    fitted = grouper().fit(X, outcome(np.where(X["a"] & X["b"] & X["c"], 0.3, 0.03)))
    assert fitted.descriptions_["rule"].tolist() == ["a = True and b = True and c = True"]


def test_additive_effects_rarely_give_an_interaction():
    def card(seed):
        X = patient_table(600, seed)
        hazard = 0.005 * np.exp(0.03 * X["age"] + 0.8 * X["smoker"] + 0.5 * (X["sex"] == "m"))
        return grouper(n_bins=6).fit(X, outcome(hazard.to_numpy(), competing=0.01, seed=seed)).scorecard()

    assert np.mean([card(seed)["interaction"].any() for seed in range(80)]) <= 0.11  # alpha, plus 2.4 standard errors


def test_one_binary_factor_gives_two_groups_and_a_card_of_one_variable():
    tables = [patient_table(500, seed) for seed in range(50)]
    fits = [grouper(n_bins=6).fit(X, outcome(np.where(X["smoker"], 0.12, 0.03), seed=s)) for s, X in enumerate(tables)]
    assert np.mean([(fit.n_groups_, set(fit.scorecard()["variable"])) == (2, {"smoker"}) for fit in fits]) >= 0.8


def test_neighbouring_groups_differ():
    X = patient_table(500)
    fitted = grouper(n_groups=10).fit(X, outcome(0.01 * np.exp(0.03 * X["age"].to_numpy())))
    assert 2 < fitted.n_groups_ < 6
    assert (fitted.tests_.loc[[f"{g} vs {g + 1}" for g in range(fitted.n_groups_ - 1)], "statistic"] > 2.7).all()


def test_the_summary_says_who_is_spared_only_by_a_competing_event():
    X = patient_table(2000)
    hazard, competing = np.where(X["sex"] == "m", 0.15, 0.05), np.where(X["smoker"], 0.6, 0.05)
    summary = grouper(n_groups=4).fit(X, outcome(hazard, competing=competing)).summary()
    assert re.findall("Patients with (.*) score low because they have a competing", summary) == ["smoker = True"]


@pytest.mark.parametrize("columns", [["age", "sex", "site"], []])
def test_a_signal_in_what_is_missing_gives_no_card_of_noise(columns):
    X = patient_table(800)
    table = X[columns].assign(test=np.where(X["smoker"], X["marker"] if columns else 1.0, np.nan))
    fitted = grouper().fit(table, outcome(np.where(X["smoker"], 0.15, 0.03)))
    assert fitted.n_groups_ == 1
    assert "test is known" in fitted.significant_["rule"].tolist()
    assert "which values are missing" in fitted.summary()


def test_a_threshold_becomes_the_border_of_the_highest_group():
    def is_found(seed):
        X = patient_table(800, seed)[["age", "marker"]]
        fitted = grouper().fit(X, outcome(np.where(X["age"] > 75, 0.2, 0.04), seed=seed))
        return np.array_equal(fitted.predict(X) == fitted.n_groups_ - 1, X["age"] > 75)

    assert np.mean([is_found(seed) for seed in range(20)]) >= 0.7


def test_a_weak_variable_joins_a_strong_one_to_help_the_ranking():
    tables = [patient_table(500, seed)[["age", "smoker"]] for seed in range(20)]
    hazards = [0.01 * np.exp(0.03 * X["age"] + 0.3 * X["smoker"]).to_numpy() for X in tables]
    cards = [grouper().fit(X, outcome(hazards[seed], seed=seed)).scorecard() for seed, X in enumerate(tables)]
    assert np.mean(["smoker" in card["variable"].tolist() for card in cards]) >= 0.55


def test_beside_an_interaction_the_card_holds_only_what_is_significant():
    tables = [patient_table(1000, seed) for seed in range(10)]
    hazards = [np.where((X["age"] > 55) & (X["sex"] == "m"), 0.15, 0.03) for X in tables]
    cards = [grouper(max_conditions=2).fit(X, outcome(hazards[s], seed=s)).scorecard() for s, X in enumerate(tables)]
    assert np.mean([card["interaction"].all() for card in cards]) >= 0.8


def test_groups_are_in_order_at_the_horizon_where_hazards_cross():
    stage, rng = np.repeat(["a", "b", "c"], 500), np.random.default_rng(0)
    # Stage b has few events, but all of them early.
    early = np.where(rng.random(1500) < 0.25, rng.uniform(0, 1, 1500), np.inf)
    times = np.select([stage == "a", stage == "b"], [rng.exponential(100, 1500), early], rng.exponential(7, 1500))
    X, y = pd.DataFrame({"stage": stage}), sg.to_outcome(times < 10, np.minimum(times, 10))
    late, soon = (grouper(horizon=horizon).fit(X, y) for horizon in (9, 1))
    assert (late.n_groups_, soon.n_groups_) == (3, 2)
    assert soon.groups_["incidence"].is_monotonic_increasing
