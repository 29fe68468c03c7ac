"""What the risks mean, on cohorts whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from cohorts import trajectories
from scipy.optimize import minimize

import sksig_ctdna as sg
from sksig_ctdna import evaluation as ev
from sksig_ctdna.dynamic._history import _changes
from sksig_ctdna.dynamic._regression import poisson_likelihood
from sksig_ctdna.stats import fit_ridge

DAYS = np.arange(0, 1200, 60)


def cohort(levels, ends, days=DAYS):
    table = pd.DataFrame({"id": np.repeat(np.arange(len(ends)), len(days)), "day": np.tile(days, len(ends))})
    table = table.assign(count=levels.ravel())[(days < ends.min(axis=1)[:, None]).ravel()]
    return trajectories(table), sg.to_outcome(ends.argmin(axis=1), ends.min(axis=1))


def steady(n, seed, days=DAYS):
    """A patient's level never moves. It raises the hazard of the event, and that of a competing one still more."""
    rng = np.random.default_rng(seed)
    level = rng.lognormal(0, 0.7, n)
    ends = np.c_[rng.uniform(600, 1200, n), rng.exponential(1000 / level), rng.exponential(1000 / level**1.5)]
    return cohort(np.repeat(level, len(days)), ends, days)


def true_risk(level, time):
    own, competing = level / 1000, level**1.5 / 1000
    return own / (own + competing) * -np.expm1(-(own + competing) * time)


def new_patients(levels):
    return trajectories(pd.DataFrame({"id": range(len(levels)), "day": 120, "count": levels}))


LEVELS = np.array([0.5, 1, 2.5])


def test_the_risk_curve_is_the_cumulative_incidence():
    model, times = sg.DynamicRiskModel(360).fit(*steady(8000, 0)), np.array([0, 45, 180, 360])
    curves = model.predict_cumulative_incidence(new_patients(LEVELS), times)
    np.testing.assert_allclose(curves, true_risk(LEVELS[:, None], times), rtol=0.1)
    np.testing.assert_allclose(model.predict(new_patients(LEVELS)), curves[:, -1])
    np.testing.assert_allclose(model.risk_at_each_draw(new_patients(LEVELS), within=45)["risk"], curves[:, 1])


def test_the_curve_follows_a_hazard_that_is_not_constant():
    rng = np.random.default_rng(0)
    ends = np.c_[np.full(3000, 400), 300 * rng.weibull(3, 3000)]
    model = sg.DynamicRiskModel(300).fit(*cohort(rng.lognormal(size=3000), ends, DAYS[:1]))
    times = np.array([100, 200, 300])
    curve = model.predict_cumulative_incidence(new_patients([1.0]), times)[0]
    np.testing.assert_allclose(curve, -np.expm1(-((times / 300) ** 3)), atol=0.03)


def test_intervals_cover_the_true_risk():
    fits = (sg.DynamicRiskModel(360).fit(*steady(150, seed)) for seed in range(100))
    risks, truth = (
        pd.concat(model.risk_at_each_draw(new_patients(LEVELS)) for model in fits),
        np.tile(true_risk(LEVELS, 360), 100),
    )
    assert 0.9 <= np.mean((risks["lower"] <= truth) & (truth <= risks["upper"])) <= 0.995


def test_ten_times_the_draws_of_the_same_patients_add_no_certainty():
    fits = (sg.DynamicRiskModel(360).fit(*steady(300, 0, np.arange(0, 1200, step))) for step in (60, 6))
    sparse, dense = (model.risk_at_each_draw(new_patients(LEVELS)).eval("upper - lower") for model in fits)
    np.testing.assert_allclose(dense, sparse, rtol=0.15)


def test_the_history_counts_where_patients_have_their_own_baselines():
    rng = np.random.default_rng(0)
    ends = np.c_[rng.uniform(600, 1200, 200), rng.exponential(1500, 200) + 300]
    levels = rng.lognormal(3, 1.2, (200, 1)) * np.exp(
        (DAYS - ends[:, 1:] + 300).clip(0) / 200 + rng.normal(0, 0.1, (200, 20))
    )
    X, y = cohort(levels, ends)
    models = {
        "last": ev.LastValueRiskModel(180),
        "level": sg.DynamicRiskModel(180, history=False),
        "full": sg.DynamicRiskModel(180),
    }
    last, level, full = ev.compare(models, X, y, cv=3, n_repeats=1).summary.query("metric == 'AUC'")["score"]
    assert max(last, level) < 0.85 < 0.95 < full

    parts = models["full"].fit(X, y).explain(X)
    last_draws = parts.groupby(level=0).last()[y["event"] == 1].mean()
    assert last_draws.filter(regex="change|rise|fall").sum() > 3 * abs(last_draws["count: level"])
    assert parts.sum(axis=1).corr(models["full"].risk_at_each_draw(X)["risk"], method="spearman") > 0.999
    np.testing.assert_allclose(parts.mean(), 0, atol=1e-9)


def test_the_changes_against_integrals_on_a_fine_grid():
    days, levels = np.array([-10, 30, 45, 200]), np.array([2.0, 5, 1, 3])
    table = pd.DataFrame({"id": [0, 1, 1, 1, 1], "day": [0, *days], "count": [9, *levels]})
    changes = pd.DataFrame(_changes(trajectories(table).array.draws, half_life=40))
    grid = np.linspace(-10, 200, 200_001)
    path = np.interp(grid, days, levels)
    faded = 0.5 ** ((200 - days) / 40)  # the fading clock, on which the path is straight between draws too
    recent = np.interp(np.linspace(faded[0], 1, 200_001), faded, levels).mean()
    assert not changes[:2].any(axis=None)
    assert changes.iloc[-1].tolist() == pytest.approx([1, 2, 3 - path.mean(), 3 - recent, 2, 2], abs=1e-4)


def test_the_poisson_regression_against_a_general_optimiser():
    rng = np.random.default_rng(0)
    matrix, exposure, penalty = (
        np.r_[np.ones((1, 5000)), rng.normal(size=(2, 5000))],
        rng.random(5000),
        np.array([0, 9, 90]),
    )
    events = rng.poisson(exposure * np.exp(matrix[1] - 2))

    def loss(b):
        return exposure @ np.exp(b @ matrix) - events @ (b @ matrix) + penalty @ b**2 / 2

    fitted = fit_ridge(poisson_likelihood(matrix, events, exposure), penalty)[0]
    np.testing.assert_allclose(fitted, minimize(loss, np.zeros(3)).x, atol=1e-5)
