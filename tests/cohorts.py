"""Random cohorts for the tests, made without the package's own simulators."""

import numpy as np
import pandas as pd

import sksig_ctdna as sg


def trajectories(table, values="count", **options):
    return sg.to_trajectories(table, patient="id", time="day", values=values, **options)


def one_patient(days, values, **columns):
    table = pd.DataFrame({"id": 0, "day": days, "count": values, **columns})
    return trajectories(table, exposure="depth" if "depth" in columns else None)


def draw_table(n, *, draws=(3, 8), level=(20, 400), rise=1.0, cv=0.0, depth_sd=0.0, seed=0):
    """Counts on random schedules. Each patient's mean grows `rise` times over, mostly towards the end."""
    rng = np.random.default_rng(seed)
    lengths = rng.integers(draws[0], draws[1] + 1, n)
    table = pd.DataFrame({"id": np.repeat(np.arange(n), lengths)})
    table["day"] = pd.Series(rng.integers(30, 300, len(table))).groupby(table["id"]).cumsum()
    days = table.groupby("id")["day"]
    progress = ((table["day"] - days.transform("min")) / (days.transform("max") - days.transform("min"))).fillna(0)
    mean = np.repeat(np.exp(rng.uniform(*np.log(level), n)), lengths)
    mean = mean * np.repeat(np.broadcast_to(rise, n), lengths) ** progress.to_numpy() ** 3
    table["depth"] = np.rint(1000 * rng.lognormal(0, depth_sd, len(table)))
    noise = rng.gamma(cv**-2, cv**2, len(table)) if cv else 1
    table["count"] = rng.poisson(mean * noise * table["depth"] / 1000)
    table["concentration"] = np.where((value := mean * noise) < 1.5 * level[0], 0, value) / 977
    return table


def labelled(n, *, malignant=0.3, rise=4.0, values="count", exposure=None, seed=0, **options):
    y = (np.arange(n) % 10 < 10 * malignant).astype(int)
    table = draw_table(n, rise=np.where(y, rise, 1), seed=seed, **options)
    return trajectories(table, values, exposure=exposure), y


def patient_table(n, seed=0):
    rng = np.random.default_rng(seed)
    columns = {"age": rng.integers(20, 90, n), "marker": rng.lognormal(-9, 1, n), "sex": rng.choice(["f", "m"], n)}
    return pd.DataFrame(columns | {"site": rng.choice(["a", "b", "c"], n), "smoker": rng.random(n) < 0.3})


def outcome(hazard, *, competing=0.05, follow_up=10, seed=0):
    rng, n = np.random.default_rng(seed + 1000), len(hazard)
    times = np.c_[rng.uniform(0.3, 1, n) * follow_up, rng.exponential(1 / hazard), rng.exponential(1, n) / competing]
    return sg.to_outcome(times.argmin(axis=1), times.min(axis=1))


def risk_cohort(n=600, seed=0):
    """Old age raises the hazard, and so does a high marker in smokers."""
    X = patient_table(n, seed)
    hazard = 0.02 * np.where(X["age"] > 68, 5, 1) * np.where((X["marker"] > 1.2e-4) & X["smoker"], 5, 1)
    return X, outcome(hazard, seed=seed)


def tied_outcome(rng, n):
    return sg.to_outcome(rng.integers(0, 3, n), rng.integers(0, max(n // 3, 2), n))


def mean_rates(rates, n_fits):
    """Alpha holds on average over calibrations, so each fit gets two seeds: for old patients and for new."""
    return np.mean([rates(2 * fit, 2 * fit + 1) for fit in range(n_fits)], axis=0)
