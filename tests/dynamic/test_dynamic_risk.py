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


def frail(n, seed):
    """Patients differ in what the level does not show, so the risk at a high level stays short of 1."""
    rng = np.random.default_rng(seed)
    z = rng.normal(size=n)
    ends = np.c_[rng.uniform(200, 900, n), 180 * np.expm1(2 * rng.exponential(size=n)) / (0.2 * np.exp(3 * z))]
    return cohort(np.exp(z), ends, DAYS[:1])


def risk_in_frail_patients(z, time=180):
    return 1 - (1 + 0.2 * np.exp(3 * z) * time / 180) ** -0.5


def first_draws(levels):
    return trajectories(pd.DataFrame({"id": range(len(levels)), "day": 0, "count": levels}))


@pytest.mark.parametrize("n", [120, 1000])
def test_intervals_cover_the_top_of_the_range(n):
    z = np.array([2, 2.33, 3])
    fits = [sg.DynamicRiskModel(180).fit(*frail(n, seed)) for seed in range(30)]
    risks = pd.concat(model.risk_at_each_draw(first_draws(np.exp(z))) for model in fits)
    truth = np.tile(risk_in_frail_patients(z), len(fits))
    assert np.mean((risks["lower"] <= truth) & (truth <= risks["upper"])) >= 0.9
    assert risks["lower"].median() > 0.55
    assert risks["risk"].max() <= 1 - 0.5 / (max(model.n_events_ for model in fits) + 1)


def test_the_spline_follows_a_risk_that_levels_off():
    """The truth is outside the model, which leaves an error of 0.03 to 0.04 however many patients there are."""
    z, times = np.array([-1, 0, 1, 1.65]), np.array([30, 180])
    curves = sg.DynamicRiskModel(180).fit(*frail(20_000, 0)).predict_cumulative_incidence(first_draws(np.exp(z)), times)
    np.testing.assert_allclose(curves, risk_in_frail_patients(z[:, None], times), atol=0.045)


def test_useless_covariates_cost_little():
    (X, y), (others, outcome) = steady(150, 0), steady(2000, 1)
    rng = np.random.default_rng(0)
    wide, others_wide = (pd.DataFrame(rng.normal(size=(len(each), 40))).assign(s=each) for each in (X, others))
    alone = sg.DynamicRiskModel(360).fit(X, y).score(others, outcome)
    assert sg.DynamicRiskModel(360).fit(wide, y).score(others_wide, outcome) > alone - 0.03


def test_a_category_of_one_patient_moves_the_risk_little():
    X, y = steady(300, 0)
    first_event = np.argmin(np.where(y["event"] == 1, y["duration"], np.inf))
    table = pd.DataFrame({"site": np.where(np.arange(300) == first_event, "rare", "usual"), "s": X})
    model = sg.DynamicRiskModel(360).fit(table, y)
    rare, usual = (model.predict(table.assign(site=site)).mean() for site in ("rare", "usual"))
    assert rare < 2.5 * usual


def test_the_clock_follows_a_hazard_that_peaks():
    rng = np.random.default_rng(0)
    ends = np.c_[np.full(2000, 1200), np.where(rng.random(2000) < 0.5, rng.lognormal(np.log(450), 0.3, 2000), 1e4)]
    X, y = cohort(rng.lognormal(size=(2000, len(DAYS))), ends)
    by_day = sg.DynamicRiskModel(120).fit(X, y).risk_at_each_draw(X)["risk"].groupby("time").mean()
    assert by_day[360] > 3 * max(by_day[60], by_day[960])


@pytest.mark.parametrize("scale", ["detected or not", "rank", "logarithm"])
def test_the_level_is_read_on_the_scale_that_matters(scale):
    """Beside a covariate, so that the spline cannot make up for a wrong scale."""
    rng, n = np.random.default_rng(0), 10_000
    z, covariate = rng.normal(size=(2, n))
    level, log_ratio = {
        "detected or not": (rng.lognormal(0, 2, n) * (z > -0.5), 2.0 * (z > -0.5)),
        "rank": (np.exp(np.exp(z)), z),
        "logarithm": (np.exp(z + 8 * (z > 0)), 0.25 * (z + 8 * (z > 0))),
    }[scale]
    hazard = np.exp(log_ratio + covariate) / 3000
    X, y = cohort(level, np.c_[np.full(n, 400), rng.exponential(1 / hazard)], DAYS[:1])
    X = pd.DataFrame({"covariate": covariate, "series": X})
    error = sg.DynamicRiskModel(360).fit(X, y).predict(X) + np.expm1(-360 * hazard)
    assert np.abs(error).mean() < 0.015


def test_in_a_small_cohort_the_history_costs_little_where_only_the_level_matters():
    def noisy(n, seed):
        rng = np.random.default_rng(seed)
        level = rng.lognormal(0, 1, (n, len(DAYS)))
        waits = rng.exponential(2500 / level)
        return cohort(level, np.c_[np.full(n, 1200), np.where(waits < 60, DAYS + waits, 1e4).min(axis=1)])

    others = noisy(2000, 99)
    scores = [
        [sg.DynamicRiskModel(60, history=history).fit(*noisy(50, seed)).score(*others) for history in (False, True)]
        for seed in range(10)
    ]
    level_only, full = np.mean(scores, axis=0)
    assert full > level_only - 0.004


def test_a_level_before_surgery_is_not_read_as_one_after_it_on_whichever_day_it_is_dated():
    rng = np.random.default_rng(0)
    ends = np.c_[np.full(1000, 1200), 100 + rng.exponential(2000, 1000)]
    levels = 2 ** ((DAYS - ends[:, 1:]) / 60).clip(-6, 0) * rng.lognormal(0, 0.5, (1000, len(DAYS)))
    levels[:, 0] = rng.lognormal(-1, 1.5, 1000)
    risks = []
    for day in (0, -1):
        X, y = cohort(levels, ends, np.r_[day, DAYS[1:]])
        risks.append(sg.DynamicRiskModel(180).fit(X, y).risk_at_each_draw(X)["risk"])
    np.testing.assert_allclose(*risks, atol=0.005)
    # The level at baseline says nothing here. Read like a later one, it would spread these risks a thousandfold.
    low, high = risks[0].xs(0, level="time").quantile([0.1, 0.9])
    assert high < 20 * low
