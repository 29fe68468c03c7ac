import dataclasses

import naive
import numpy as np
import pytest
from cohorts import risk_cohort
from groupers import follow_rule, grouper, noise, published
from scipy import stats
from sklearn.base import clone

import sksig_ctdna as sg
from sksig_ctdna.patterns.published._preselection import knee


def test_it_invents_groups_and_says_so():
    fits = [published(max_preselected=18).fit(*noise(seed, "one short site")) for seed in range(30)]
    assert np.mean([fit.n_groups_ > 1 for fit in fits]) > 0.2
    assert "does NOT hold alpha" in fits[0].summary()


@pytest.mark.parametrize("combine", ["union", "intersection"])
def test_any_high_risk_rule_outweighs_the_low_risk_ones(combine):
    X, y = risk_cohort(800)
    fitted = published(combine=combine, max_rules=20).fit(X, y)
    rules = fitted.descriptions_.groupby("risk")["rule"]
    high, low = (np.any([follow_rule(r, X) for r in rules.get_group(risk)], axis=0) for risk in ("higher", "lower"))
    np.testing.assert_array_equal(
        fitted.predict(X), np.unique(np.select([high, low], [2, 0], 1), return_inverse=True)[1]
    )


def test_with_each_step_changed_it_is_the_default():
    X, y = risk_cohort(500)
    search = {"generate_from": "all", "max_conditions": 3, "n_bins": "auto", "min_size": 25, "min_size_outside": 25}
    steps = {"preselection": None, "correction": "permutation", "drop_subsumed": False, "combine": "points"}
    assert clone(published(**search, **steps)).fit(X, y).summary() == grouper().fit(X, y).summary()


def test_minimum_sizes():
    fitted = published(min_size=100, min_size_outside=0.5, drop_subsumed=False).fit(*risk_cohort(800))
    assert len(fitted.significant_)
    assert fitted.significant_["patients"].between(100, 400).all()


def test_subsumed_descriptions_are_dropped():
    X, y = risk_cohort(500)
    options = {"correction": "bonferroni", "max_conditions": 2, "generate_from": "all"}
    for drop, expected in ((False, True), (True, False)):
        listed = published(drop_subsumed=drop, **options).fit(X, y).significant_
        sets = [(rule.risk, set(np.flatnonzero(follow_rule(rule.rule, X)))) for rule in listed.itertuples()]
        assert any(risk == other_risk and a < b for risk, a in sets for other_risk, b in sets) == expected


def test_uninformative_conditions_are_dropped():
    X, y = risk_cohort(500)
    X = X[["age"]].assign(retired=X["age"] > 50)
    options = {"drop_subsumed": False, "preselection": None, "cut_points": {"age": [68]}, "min_size": 0.25}
    assert "age > 68 and retired = True" in published(simplify=False, **options).fit(X, y).significant_["rule"].tolist()
    assert "age > 68" in published(**options).fit(X, y).significant_["rule"].tolist()


def test_a_given_cutoff_filters_descriptions():
    X, y = risk_cohort(500)
    fitted = published(preselection="standardised", cutoff=6.0).fit(X, y)
    n_passing, best = np.sum(fitted.preselection_["standardised"].values >= 6), fitted.significant_.iloc[0]
    assert 0 < fitted.n_significant_ <= n_passing < fitted.n_descriptions_
    assert best["p_adjusted"] == pytest.approx(n_passing * stats.chi2.sf(best["gray_statistic"], 1), rel=1e-6, abs=0)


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
    curves = published(min_size_outside=50).fit(X[["smoker"]], y).preselection_
    for measure, factor in factors.items():
        np.testing.assert_allclose(curves[measure].values, abs(inside - outside) * factor)


def test_the_knee():
    assert knee(np.array([10, 7, 2, 1.8, 1.6, 1.4, 1.2, 1])) == 2


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ({"correction": "holm"}, "depend on the outcome"),
        ({"max_conditions": 2}, "complete search"),
        ({"cutoff": 0.1}, "One cutoff needs one measure"),
        ({"preselection": None, "max_preselected": 5}, "needs a measure"),
    ],
)
def test_steps_that_cannot_work_together(steps, message):
    with pytest.raises(ValueError, match=message):
        published(**steps)


@pytest.mark.parametrize("name", [field.name for field in dataclasses.fields(sg.patterns.PublishedProcedure)])
def test_every_step_is_checked(name):
    with pytest.raises((ValueError, TypeError), match=name):
        published(**{name: "nonsense"}).fit(*risk_cohort(50))
