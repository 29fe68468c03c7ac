import re

import numpy as np
import pandas as pd
import pytest
from cohorts import outcome, patient_table, risk_cohort
from scipy.stats import chi2
from sklearn.exceptions import UndefinedMetricWarning

import sksig_ctdna as sg

AS_PRINTED = {
    "max_conditions": None,
    "generate_from": "events",
    "preselection": ["difference", "entropy", "standardised"],
    "max_preselected": 18,
    "correction": "preselected_bonferroni",
    "drop_subsumed": True,
    "combine": "union",
    "n_bins": 5,
}


def grouper(**options):
    return sg.PatternRiskGrouper(**{"n_permutations": 99, "random_state": 0} | options)


def apply_printed_rule(rule, table):
    """Follow the text of a rule, as a reader would."""
    met = pd.Series(True, table.index)
    for clause in rule.split(" and "):
        if found := re.fullmatch(r"(\w+) (=|in) \{?(.*?)\}?", clause):
            met &= table[found[1]].astype(str).isin(found[3].split(", "))
        elif clause.endswith(" is known"):
            met &= table[clause.removesuffix(" is known")].notna()
        else:
            met &= table.eval(clause)
    return met.to_numpy()


def apply_printed_summary(text, table):
    rules = re.findall(r"^ +([+-]\d+) +\d+ +\S+  (.+)$", text, re.MULTILINE)
    totals = sum(int(points) * apply_printed_rule(rule, table) for points, rule in rules)
    starts = re.findall(r"^ +[1-9] +(-?\d+)(?: to -?\d+| or more)? +\d+ +\d+ +\d+  ", text, re.MULTILINE)
    return sum(totals >= int(start) for start in starts)


def messy_table(n, seed, stretch=1):
    X, rng = patient_table(n, seed), np.random.default_rng(seed)
    stage = pd.Categorical.from_codes(rng.integers(3, size=n), ["low", "mid", "high"], ordered=True)
    return X.assign(age=(X["age"] - 55) * stretch + 55, stage=stage).mask(rng.random((n, 6)) < 0.05)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"n_groups": 5},
        {"max_conditions": None, "n_bins": 3},
        {"combine": "union"},
        {"combine": "intersection"},
        {"cut_points": {"age": [49.5, 70]}},
        {"correction": "split"},
        AS_PRINTED | {"simplify": False},
    ],
    ids=str,
)
def test_the_printed_rules_give_predict(options):
    X, new = messy_table(900, 0), messy_table(2000, 1, stretch=3).replace({"site": {"c": "unseen"}})
    risk = 1.0 * (X["age"] > 68) + (X["marker"] > 1.2e-4) + (X["stage"] == "high") + (X["site"] == "b")
    fitted = grouper(**options).fit(X, outcome(0.01 * 3 ** risk.to_numpy()))
    assert fitted.n_groups_ > 1
    assert len(fitted.descriptions_) <= 6
    assert fitted.groups_["incidence"].is_monotonic_increasing
    for table in (X, new):
        np.testing.assert_array_equal(apply_printed_summary(fitted.summary(), table), fitted.predict(table))


def test_planted_rules_are_found():
    X, y = risk_cohort(2000)
    fitted, new = grouper(n_groups=2).fit(X, y), patient_table(5000, 1)
    high, top = (new["age"] > 68) | ((new["marker"] > 1.2e-4) & new["smoker"]), fitted.predict(new) == 1
    assert (high & top).sum() / (high | top).sum() > 0.85


def test_a_low_risk_description_counts():
    X = patient_table(1500)
    protected = (X["sex"] == "f") & (X["site"] == "a")
    rule = grouper().fit(X, outcome(np.where(protected, 0.005, 0.1))).descriptions_.iloc[-1]
    assert (rule["rule"], rule["risk"]) == ("sex = f and site = a", "lower")


def noise(seed, kind):
    X, rng = patient_table(40 if kind == "small" else 400, seed), np.random.default_rng(seed + 99)
    if kind == "age drives competing events only":
        of_interest, censoring = rng.random(400) < 0.2, rng.uniform(20, 40, 400)
        times = rng.exponential(np.where(of_interest, 5, 8 * np.exp((55 - X["age"]) / 20)))
        return X, sg.to_outcome((times < censoring) * (2 - of_interest), np.minimum(times, censoring))
    if kind == "a site with short follow-up and early competing events":
        X, rng = patient_table(1200, seed)[["site", "age"]], np.random.default_rng(seed + 99)
        of_interest, odd = rng.random(1200) < 0.3, X["site"] == "a"
        times, censoring = rng.exponential(np.where(of_interest, 1, np.where(odd, 0.1, 3))), rng.uniform(0, 5 - 4 * odd)
        return X, sg.to_outcome((times < censoring) * (2 - of_interest), np.minimum(times, censoring))
    return X, outcome(np.full(len(X), 0.1), competing=0.2, follow_up=np.where(X["site"] == "a", 1.5, 10), seed=seed)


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
        grouper(n_bins=4, max_conditions=2, random_state=seed).fit(*noise(seed, kind)).n_groups_ > 1
        for seed in range(200)
    ]
    assert np.mean(found) <= 0.085  # alpha, plus 2.3 standard errors


def test_the_printed_procedure_invents_groups_and_says_so():
    fits = [grouper(**AS_PRINTED).fit(*noise(seed, "one short site")) for seed in range(30)]
    assert np.mean([fit.n_groups_ > 1 for fit in fits]) > 0.2
    assert "does NOT hold alpha" in fits[0].summary()


def test_held_out_p_values_are_honest():
    fits = (
        grouper(correction="split", n_bins=4, max_conditions=2, alpha=0.2, random_state=seed).fit(
            *noise(seed, "one short site")
        )
        for seed in range(150)
    )
    assert 0.1 < np.mean([fit.n_groups_ > 1 for fit in fits]) < 0.28


def test_figures_are_labelled_by_the_patients_they_come_from():
    X, y = risk_cohort(1000)
    same, held_out = grouper().fit(X, y), grouper(holdout=0.3).fit(X, y)
    assert "pvalue" not in same.tests_
    assert "optimistic" in same.summary()
    assert held_out.groups_["patients"].sum() == 300
    assert f"300 held-out patients. Gray's test gives p = {held_out.tests_['pvalue'].iloc[0]:.2g}" in held_out.summary()


def test_the_tables_agree_with_the_public_statistics():
    X, y = risk_cohort(800)
    fitted = grouper(strata="site", horizon=5).fit(X, y)
    groups, account = fitted.predict(X), fitted.explain(X)
    for rule in fitted.descriptions_.itertuples():
        assert rule.gray_statistic == pytest.approx(
            sg.stats.gray_test(y, account[rule.rule], strata=X["site"]).statistic
        )
    for name, kept in {"all groups": groups >= 0, "0 vs 2": groups != 1}.items():
        test = sg.stats.gray_test(y[kept], groups[kept], strata=X["site"][kept])
        assert fitted.tests_.loc[name].tolist() == pytest.approx([test.statistic, test.df, test.pvalue])
    curves = [sg.stats.cumulative_incidence(y[groups == group]) for group in range(3)]
    np.testing.assert_allclose(fitted.groups_[["lower", "upper"]], [curve.confidence_interval(5) for curve in curves])
    np.testing.assert_allclose(
        fitted.predict_cumulative_incidence(X, [1, 5]), [curves[g].evaluate([1, 5]) for g in groups]
    )
    np.testing.assert_array_equal(
        account.iloc[:, :-2].to_numpy() @ fitted.descriptions_["points"], fitted.risk_score(X)
    )
    assert fitted.score(X, y) == sg.stats.concordance(y, groups)


def test_strata_remove_a_confounder():
    X = patient_table(300)
    X["marker"] *= np.where(X["site"] == "a", 20, 1)
    outcomes = [outcome(np.where(X["site"] == "a", 0.2, 0.03), seed=seed) for seed in range(200)]
    assert grouper().fit(X.drop(columns="site"), outcomes[0]).n_groups_ > 1
    fits = (grouper(strata="site", max_conditions=2, random_state=seed).fit(X, y) for seed, y in enumerate(outcomes))
    assert np.mean([fit.n_groups_ > 1 for fit in fits]) <= 0.085


def test_minimum_sizes_and_cut_points():
    X, y = risk_cohort(800)
    fitted = grouper(min_size=100, min_size_outside=0.5, cut_points={"age": [65]}).fit(X, y)
    assert fitted.significant_["patients"].between(100, 400).all()
    assert set(re.findall(r"age \S+ (\S+)", " ".join(fitted.significant_["rule"]))) == {"65"}


def test_subsumed_descriptions_are_dropped():
    X, y = risk_cohort(500)
    options = {"correction": "bonferroni", "max_conditions": 2, "n_bins": 4}
    for drop, expected in ((False, True), (True, False)):
        listed = grouper(drop_subsumed=drop, **options).fit(X, y).significant_
        sets = [(rule.risk, set(np.flatnonzero(apply_printed_rule(rule.rule, X)))) for rule in listed.itertuples()]
        assert any(risk == other_risk and a < b for risk, a in sets for other_risk, b in sets) == expected


def test_uninformative_conditions_are_dropped():
    X, y = risk_cohort(500)
    X = X[["age"]].assign(retired=X["age"] > 50)
    options = {"max_conditions": None, "cut_points": {"age": [68]}, "min_size": 0.25, "max_rules": 1}
    assert "age > 68 and retired = True" in grouper(simplify=False, **options).fit(X, y).significant_["rule"].tolist()
    assert "age > 68" in grouper(**options).fit(X, y).significant_["rule"].tolist()


def test_a_given_cutoff_filters_descriptions():
    X, y = risk_cohort(500)
    fitted = grouper(preselection="standardised", cutoff=6.0, correction="preselected_bonferroni").fit(X, y)
    n_passing, best = np.sum(fitted.preselection_["standardised"].values >= 6), fitted.significant_.iloc[0]
    assert 0 < fitted.n_significant_ <= n_passing < fitted.n_descriptions_
    assert best["p_adjusted"] == pytest.approx(n_passing * chi2.sf(best["gray_statistic"], 1), rel=1e-6, abs=0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"generate_from": "events", "max_conditions": None}, "depend on the outcome"),
        ({"alpha": 0.001}, "n_permutations=99 can never reach"),
        ({"cut_points": {"sex": [1]}}, "'sex', which is not a numeric column"),
    ],
)
def test_settings_that_cannot_work(options, message):
    with pytest.raises(ValueError, match=message):
        grouper(**options).fit(*risk_cohort(50))


def test_the_search_sizes_itself_without_the_outcome(monkeypatch):
    monkeypatch.setattr("sksig_ctdna.patterns._family.BUDGET", (5000, 10**9))
    X = np.random.default_rng(0).normal(size=(300, 8))
    fits = [grouper().fit(X, outcome(np.exp(effect * X[:, 0]) / 10)) for effect in (0, 1)]
    assert len({(fit.n_bins_, fit.max_conditions_, fit.n_descriptions_) for fit in fits}) == 1
    assert fits[0].n_descriptions_ <= 5000
    assert f"up to 2 conditions, up to {fits[0].n_bins_} bins" in fits[0].summary()
    assert grouper(max_conditions=4).fit(X, outcome(np.full(300, 0.1))).max_conditions_ == 4


def test_results_do_not_depend_on_n_jobs():
    X, y = sg.datasets.make_competing_risks(500, random_state=0)
    serial, parallel = (grouper(n_permutations=1100, n_jobs=n_jobs).fit(X, y) for n_jobs in (1, 2))
    pd.testing.assert_frame_equal(serial.significant_, parallel.significant_, check_exact=True)
    assert serial.summary() == parallel.summary()


def test_long_fits_show_progress(monkeypatch, capsys):
    monkeypatch.setattr("sksig_ctdna.patterns._workers._SECONDS_BEFORE_PROGRESS", 0)
    for progress in (True, False):
        grouper(progress=progress).fit(*risk_cohort(100))
        assert ("Permutations" in capsys.readouterr().err) == progress


def test_stability_tells_a_real_rule_from_a_lucky_one():
    X = patient_table(500)
    real, lucky = outcome(np.where(X["smoker"], 0.2, 0.03)), outcome(np.full(500, 0.05))
    fits = (grouper().fit(X, real), real), (grouper(**AS_PRINTED, alpha=0.9, max_rules=1).fit(X, lucky), lucky)
    stable, unstable = (sg.patterns.rule_stability(fit, X, y, n_resamples=20, random_state=0) for fit, y in fits)
    assert stable["stability"].max() >= 0.8
    assert unstable["stability"].max() <= 0.5


@pytest.mark.parametrize(
    ("n", "event", "duration", "incidence"),
    [(1, 1, 0, 1), (50, 0, 3, 0), (50, 2, 3, 0), (50, 1, 3, 1), (50, 1, 0, 1)],
    ids=["one patient", "everybody censored", "cause absent", "all tied", "all at time 0"],
)
@pytest.mark.parametrize("options", [{}, AS_PRINTED], ids=["default", "as printed"])
def test_outcomes_with_nothing_to_find_give_one_group(n, event, duration, incidence, options):
    X = patient_table(n)
    fitted = grouper(**options).fit(X, sg.to_outcome([event] * n, [duration] * n))
    assert (fitted.n_groups_, fitted.predict(X).any(), fitted.explain(X).shape) == (1, False, (n, 2))
    np.testing.assert_allclose(fitted.predict_cumulative_incidence(X, [5]), incidence)
    assert "one group" in fitted.summary()


def test_a_single_cause_with_nobody_censored():
    X = patient_table(300)
    y = sg.to_outcome(np.ones(300), np.random.default_rng(0).exponential(np.where(X["smoker"], 1, 6)).round())
    np.testing.assert_array_equal(grouper(n_groups=2).fit(X, y).predict(X), X["smoker"])


def test_constant_and_empty_features_change_nothing():
    X, y = risk_cohort(400)
    idle = pd.DataFrame({"constant": 1.5, "same": "x", "empty": np.nan, "none": None}, X.index)
    assert grouper().fit(X.join(idle), y).summary() == grouper().fit(X, y).summary()
    assert grouper().fit(idle, y).n_groups_ == 1


def test_a_missing_value_or_a_new_category_meets_no_condition():
    X = patient_table(600)[["site", "age"]]
    fitted = grouper().fit(X, outcome(np.where(X["site"] == "a", 0.01, 0.1) * np.where(X["age"] > 60, 3, 1)))
    account = fitted.explain(pd.DataFrame({"site": ["new", None], "age": np.nan}))
    assert account.shape[1] > 2
    assert not account.drop(columns="group").any(axis=None)


def test_a_fold_without_the_cause_has_no_score():
    X, y = risk_cohort(300)
    with pytest.warns(UndefinedMetricWarning):
        assert np.isnan(grouper().fit(X, y).score(X[y["event"] != 1], y[y["event"] != 1]))


def test_bonferroni_holds_when_events_are_few():
    fits = (
        grouper(correction="bonferroni").fit(patient_table(200, s), outcome(np.full(200, 0.01), seed=s))
        for s in range(60)
    )
    assert np.mean([fit.n_groups_ > 1 for fit in fits]) <= 0.05


def test_booleans_may_come_back_as_numbers_or_text():
    X = patient_table(300)
    fitted = grouper(n_groups=2).fit(X, outcome(np.where(X["smoker"], 0.3, 0.02)))
    for smoker in (X["smoker"].astype(int), X["smoker"].astype(float), X["smoker"].astype(str).str.upper()):
        np.testing.assert_array_equal(fitted.predict(X.assign(smoker=smoker)), X["smoker"])
