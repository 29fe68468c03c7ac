"""The risk after each draw: against the last value, the coverage of its intervals, and its speed against coxph."""

import subprocess
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import sksig_ctdna as sg
from sksig_ctdna import evaluation as ev

from .cohorts import pbcseq, real_cohort
from .measure import best_times, duration, has_data, peak_megabytes, print_table

# The cohorts that were in view while the method was chosen, with their horizons in days.
SEEN = {
    "evidence": 180,
    "inspire": 90,
    "cairo5_ddpcr": 180,
    "cairo5_delfi": 180,
    "caret_psa": 730,
    "spectrum_ca125": 180,
    "pbcseq": 730,
}
OTHER_MARKERS = "albumin", "protime", "ast", "alk.phos", "platelet", "chol"
SPACING, HORIZON = 60, 180


def as_cohort(days, levels, ends):
    """Keep the draws before the first of each patient's three ends: censoring, the event, and a competing one."""
    kept = days < ends.min(axis=1)[:, None]
    draws = pd.DataFrame({"id": np.nonzero(kept)[0], "day": days[kept], "level": levels[kept]})
    X = sg.to_trajectories(draws, patient="id", time="day", values="level")
    return X, sg.to_outcome(ends.argmin(axis=1), ends.min(axis=1))


def own_baselines(n, rng):
    """Each patient has a steady level of their own, which doubles every 200 days in the year before the event."""
    days, event = np.tile(np.arange(0.0, 1500, 90), (n, 1)), rng.exponential(2500, n)
    growth = (days - (event - rng.uniform(250, 450, n))[:, None]).clip(0) / 200
    levels = rng.lognormal(3, 1.2, (n, 1)) * 2**growth * rng.lognormal(0, 0.15, days.shape)
    return as_cohort(days, levels, np.c_[rng.uniform(600, 1500, n), event, rng.exponential(3000, n)])


def wandering(log_level, n_steps, rng):
    """Return a log level that wanders about 0 from each start, and the hazards per step that it sets."""
    path = [log_level]
    for _ in range(n_steps - 1):
        path.append(0.9 * path[-1] + rng.normal(0, np.sqrt(1 - 0.9**2), log_level.shape))
    path = np.stack(path, axis=-1)
    return path, 0.025 * np.exp(path), np.full(path.shape, 0.01)


def wandering_cohort(n, rng, n_steps=20):
    path, *hazards = wandering(rng.normal(size=n), n_steps, rng)
    starts = np.arange(n_steps)
    waits = [rng.exponential(1 / hazard) for hazard in hazards]
    events = [np.where(wait < 1, starts + wait, np.inf).min(axis=1) for wait in waits]
    ends = SPACING * np.c_[rng.uniform(0.4, 1, n) * n_steps, *events]
    return as_cohort(np.tile(SPACING * starts, (n, 1)), np.exp(path), ends)


def true_risk(log_levels, rng):
    """Return the risk within the horizon in a wandering cohort, which depends on the last level alone."""
    grid = np.linspace(-5, 5, 41)
    _, own, competing = wandering(np.tile(grid[:, None], 20_000), HORIZON // SPACING, rng)
    total = own + competing
    risks = (np.exp(total - total.cumsum(axis=-1)) * -np.expm1(-total) * own / total).sum(axis=-1).mean(axis=1)
    return np.exp(np.interp(log_levels, grid, np.log(risks)))


def against_the_last_value(cohorts):
    """Yield a row for each cohort, and then their means."""
    scores = []
    for name, ((X, y, cause), horizon) in cohorts.items():
        models = [
            ev.LastValueRiskModel(horizon, event_of_interest=cause),
            sg.DynamicRiskModel(horizon, event_of_interest=cause, history=False),
            sg.DynamicRiskModel(horizon, event_of_interest=cause),
        ]
        results = [ev.validate(model, X, y, n_repeats=3) for model in models]
        estimates = pd.concat([result.summary["estimate"] for result in results], axis=1)
        scores.append([*estimates.loc["AUC"], *estimates.loc["Brier skill"]])
        calibration = estimates.loc[["observed / expected", "calibration slope"]].iloc[:, -1]
        size = f"{results[0].n_patients} / {results[0].n_events}"
        yield name, horizon, size, *map("{:.3f}".format, scores[-1]), *map("{:.2f}".format, calibration)
    yield "**mean**", "", "", *map("{:.3f}".format, np.mean(scores, axis=0)), "", ""


def accuracy(data):
    models = "last value", "level only", "full"
    scores = [f"{score}, {model}" for score in ("AUC", "skill") for model in models]
    columns = ["Cohort", "Horizon", "Patients / events", *scores, "O/E, full", "Slope, full"]
    others = {f"pbcseq, {marker}": (pbcseq(marker), 730) for marker in OTHER_MARKERS}
    others["pbcseq, 7 markers and 3 covariates"] = pbcseq(["bili", *OTHER_MARKERS], covariates=True), 730
    tables = {"Other markers of pbcseq": others}
    if data:
        cohorts = {name: real_cohort(data, name) for name in SEEN}
        others["msk"] = real_cohort(data, "msk"), 730
        tables = {
            "The seven cohorts that were in view while the method was chosen": {
                name: (cohorts[name], horizon) for name, horizon in SEEN.items()
            },
            "The same at twice the horizon": {name: (cohorts[name], 2 * horizon) for name, horizon in SEEN.items()},
            "Markers and a cohort that played no part in the choice": others,
        }
    rng = np.random.default_rng(0)
    tables["Simulated patients with baselines of their own"] = {
        f"{n} patients": ((*own_baselines(n, rng), 1), HORIZON) for n in (50, 500)
    }
    for title, cohorts in tables.items():
        print_table(title, columns, against_the_last_value(cohorts))


def risk_coverage(n_cohorts=100):
    """Yield how often the 95% interval holds the true risk of new patients' draws, by that risk."""
    rng = np.random.default_rng(0)
    new, _ = wandering_cohort(300, rng)
    truth = true_risk(np.log(sg.to_long(new)["level"]), rng)
    band = np.digitize(truth, [0.05, 0.2])
    for n in (50, 200, 1000):
        held = []
        for _ in range(n_cohorts):
            risks = sg.DynamicRiskModel(HORIZON).fit(*wandering_cohort(n, rng)).risk_at_each_draw(new)
            held.append((risks["lower"] <= truth) & (truth <= risks["upper"]))
        shares = pd.Series(np.mean(held, axis=0))
        yield n, *map("{:.1%}".format, (shares.mean(), *shares.groupby(band).mean()))


def validation_coverage(n_cohorts=200):
    """Yield how often validate's 95% limits hold the value that the fitted model has in a very large cohort."""
    rng = np.random.default_rng(0)
    measures = ["AUC", "Brier score", "Brier skill", "observed / expected", "calibration slope"]
    model, population = sg.DynamicRiskModel(HORIZON).fit(*wandering_cohort(200, rng)), wandering_cohort(20_000, rng)
    truth = ev.validate(model, *population, cv="prefit").summary["estimate"]
    for n in (60, 300):
        summaries = (ev.validate(model, *wandering_cohort(n, rng), cv="prefit").summary for _ in range(n_cohorts))
        held = pd.DataFrame([(table["lower"] <= truth) & (truth <= table["upper"]) for table in summaries])
        yield f"external, {n} patients", *map("{:.1%}".format, held[measures].mean())
    held, population = [], (population[0].iloc[:5000], population[1][:5000])
    for _ in range(n_cohorts):
        X, y = wandering_cohort(100, rng)
        limits, model = ev.validate(model, X, y).summary, model.fit(X, y)
        truth = model.score(*population), -ev.brier_scorer()(model, *population)
        held.append((limits["lower"].iloc[:2] <= truth) & (truth <= limits["upper"].iloc[:2]))
    yield "cross-validated, 100 patients", *map("{:.1%}".format, np.mean(held, axis=0)), "", "", ""


def with_draws(n_draws):
    X, y = wandering_cohort(n_draws // 8, np.random.default_rng(0))
    n = np.searchsorted(X.array.draws.offsets, n_draws)
    return X.iloc[:n], y[:n]


def speed(n_draws=100_000):
    """Yield the time of `fit` beside that of coxph on as many ready-made rows, and then the cost of risks."""
    X, y = with_draws(n_draws)
    model, rng = sg.DynamicRiskModel(HORIZON), np.random.default_rng(0)
    draws = X.array.draws
    remaining = y["duration"][draws.owners] - draws.times
    table = pd.DataFrame(np.c_[np.log(draws.values), rng.normal(size=(len(remaining), 16))]).add_prefix("x")
    table["time"] = remaining.clip(max=HORIZON)
    table["event"] = ((y["event"][draws.owners] == 1) & (remaining <= HORIZON)).astype(int)
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        table.to_csv(file.name, index=False)
        theirs = float(subprocess.check_output(["Rscript", Path(__file__).with_name("coxph.R"), file.name]))
    (ours,) = best_times(partial(model.fit, X, y))
    yield f"`fit`, {len(table):,} draws", duration(ours), "", duration(theirs), f"{theirs / ours:.1f}×"
    for cohort in (X, with_draws(10 * n_draws)[0]):
        risks = partial(model.risk_at_each_draw, cohort)
        name = f"`risk_at_each_draw`, {len(cohort.array.draws.times):,} draws"
        yield name, duration(*best_times(risks)), f"{peak_megabytes(risks):.0f} MB", "", ""


def print_speed():
    print_table("Risk after each draw: speed", ["Task", "Time", "Memory", "coxph, 17 columns", "Ratio"], speed())


def run(arguments):
    warnings.filterwarnings("ignore", "Few events|Only . of the patients")  # the tables give the counts
    has_data(arguments, "Real cohorts other than pbcseq")
    accuracy(arguments.data)
    bands = "All draws", "True risk under 5%", "5% to 20%", "Over 20%"
    print_table("Coverage of the 95% interval of a risk", ["Patients in fit", *bands], risk_coverage())
    measures = "AUC", "Brier score", "Brier skill", "O/E", "Slope"
    print_table("Coverage of validate's 95% limits", ["Design", *measures], validation_coverage())
