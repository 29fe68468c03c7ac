"""The risk after each draw: against the last value, the coverage of its intervals, and its speed against coxph."""

import subprocess
import tempfile
import warnings
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import ndtri

import sksig_ctdna as sg
from sksig_ctdna import evaluation as ev
from sksig_ctdna.cohort import default_horizon

from .cohorts import FROM_R, cohort_from_r, pbcseq, real_cohort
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
        model = sg.DynamicRiskModel(horizon, event_of_interest=cause)
        models = {
            "no marker": ev.without_marker(model),
            "last value": ev.LastValueRiskModel(horizon, event_of_interest=cause),
            "level only": sg.DynamicRiskModel(horizon, event_of_interest=cause, history=False),
            "full": model,
        }
        results = {key: ev.validate(each, X, y, n_repeats=3 if len(X) < 1000 else 1) for key, each in models.items()}
        estimates = pd.DataFrame({key: result.summary["estimate"] for key, result in results.items()})
        gain = ev.compare_validations(results, reference="last value").summary.iloc[-1]
        scores.append([*estimates.loc["AUC"], *estimates.loc["Brier skill", ["last value", "full"]], gain.difference])
        limits = f"{gain.difference:+.3f} ({gain.difference_lower:+.3f} to {gain.difference_upper:+.3f})"
        size, slope = f"{results['full'].n_patients:,} / {results['full'].n_events}", estimates["full"].iloc[-1]
        yield name, f"{horizon:,g}", size, *map("{:.3f}".format, scores[-1][:-1]), limits, f"{slope:.2f}"
    *means, gain = np.mean(scores, axis=0)
    yield "**mean**", "", "", *map("{:.3f}".format, means), f"{gain:+.3f}", ""


def unseen_cohorts():
    """Return those that R can give, each at the default horizon, so that nothing about them was chosen."""
    cohorts = {}
    for name in FROM_R:
        if (cohort := cohort_from_r(name)) is None:
            print(f"\n{name} is left out: see benchmarks/README.md for the R package that has it.")
            continue
        X, y, cause = cohort
        cohorts[name] = cohort, round(default_horizon(y["event"] == cause, y["duration"], X.array.draws))
    return cohorts


def accuracy(data):
    scores = [f"AUC, {model}" for model in ("no marker", "last value", "level only", "full")]
    scores += ["Skill, last value", "Skill, full", "Gain in AUC over the last value"]
    others = {f"pbcseq, {marker}": (pbcseq(marker), 730) for marker in OTHER_MARKERS}
    others["pbcseq, 7 markers and 3 covariates"] = pbcseq(["bili", *OTHER_MARKERS], covariates=True), 730
    tables = {"Cohorts that played no part in choosing the defaults": unseen_cohorts()}
    if data:
        cohorts = {name: real_cohort(data, name) for name in SEEN}
        others["msk"] = real_cohort(data, "msk"), 730
        for title, factor in (("The seven cohorts that chose the defaults", 1), ("The same at twice the horizon", 2)):
            tables[title] = {name: (cohorts[name], factor * horizon) for name, horizon in SEEN.items()}
    tables["Other markers and cohorts"] = others
    rng = np.random.default_rng(0)
    tables["Simulated patients with baselines of their own"] = {
        f"{n} patients": ((*own_baselines(n, rng), 1), HORIZON) for n in (50, 500)
    }
    for title, cohorts in tables.items():
        if cohorts:
            columns = ["Cohort", "Horizon", "Patients / events", *scores, "Slope, full"]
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


def top_coverage(n_cohorts=100):
    """Yield the coverage at the top of the range, where unseen differences between patients keep the risk below 1.

    The hazard is 0.1 × exp(slope × z) a horizon, times a gamma frailty with mean 1 and this variance.
    """
    rng, z = np.random.default_rng(0), ndtri([0.95, 0.99, 0.999])
    new = as_cohort(np.zeros((len(z), 1)), np.exp(z)[:, None], np.tile([HORIZON, np.inf], (len(z), 1)))[0]
    for slope, variance, n in product((1.5, 3), (0.5, 2), (150, 1000)):
        truth, held = 1 - (1 + variance * 0.1 * np.exp(slope * z)) ** (-1 / variance), []
        for _ in range(n_cohorts):
            own = rng.normal(size=(n, 1))
            hazard = 0.1 * np.exp(slope * own[:, 0]) * rng.gamma(1 / variance, variance, n)
            ends = np.c_[rng.uniform(200, 900, n), HORIZON * rng.exponential(size=n) / hazard]
            model = sg.DynamicRiskModel(HORIZON).fit(*as_cohort(np.zeros((n, 1)), np.exp(own), ends))
            risks = model.risk_at_each_draw(new)
            held.append((risks["lower"] <= truth) & (truth <= risks["upper"]))
        yield (
            slope,
            variance,
            n,
            *(f"{share:.0%} of {risk:.3f}" for share, risk in zip(np.mean(held, axis=0), truth, strict=True)),
        )


def gains_over_no_marker(n_cohorts=100):
    """Yield how often the paired interval shows a gain, for a marker of noise and for a weak one."""
    rng = np.random.default_rng(0)
    model = sg.DynamicRiskModel(HORIZON)
    for name, share in (("noise", 0), ("weak", 0.4)):
        lower_limits = []
        for _ in range(n_cohorts):
            X, y = wandering_cohort(150, rng)
            draws = sg.to_long(X)
            draws["level"] = draws["level"] ** share * rng.lognormal(size=len(draws))
            X = sg.to_trajectories(draws, patient="id", time="time", values="level")
            models = {"no marker": ev.without_marker(model), "marker": model}
            gain = ev.compare_validations({key: ev.validate(each, X, y) for key, each in models.items()})
            lower_limits.append(gain.summary["difference_lower"].iloc[1])
        yield name, f"{np.mean(np.greater(lower_limits, 0)):.0%}"


def validation_coverage(n_cohorts=100):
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
    percentiles = "95th percentile", "99th", "99.9th"
    print_table("The same at the top of the range", ["Slope", "Frailty", "Patients", *percentiles], top_coverage())
    print_table("Gains over no marker", ["Marker", "Cohorts that show a gain"], gains_over_no_marker())
    measures = "AUC", "Brier score", "Brier skill", "O/E", "Slope"
    print_table("Coverage of validate's 95% limits", ["Design", *measures], validation_coverage())
