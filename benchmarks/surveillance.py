"""The surveillance table on every real cohort and in an unfinished trial, and the coverage of its intervals."""

import warnings

import numpy as np
import pandas as pd

import sksig_ctdna as sg
from sksig_ctdna import evaluation as ev

from .cohorts import FROM_R, SERIAL, cohort_from_r, real_cohort
from .measure import print_table

REPEATS = 10


def real_cohorts(data):
    for name in SERIAL if data else SERIAL[:1]:
        yield name, *real_cohort(data, name)
    for name in FROM_R[:3]:
        if cohort := cohort_from_r(name):
            yield name, *cohort


def real_rows(data):
    def rates(row):
        return f"{row['sensitivity']:.0%} / {1 - row['specificity']:.1%}"

    def gain(row):
        return "{:+.0f} ({:.0f} to {:.0f})".format(*100 * row[["gain", "gain_lower", "gain_upper"]])

    for name, X, y, cause in real_cohorts(data):
        table = ev.surveillance_table(sg.SkellamNullDetector(), X, y, event_of_interest=cause, n_repeats=REPEATS)
        own = table.loc["detector"]
        yield (
            name,
            f"{own['events']:.0f} / {own['event_free']:.0f}",
            rates(own),
            rates(table.loc["level threshold"]),
            rates(table.loc["any positive draw"]) if "any positive draw" in table.index else "",
            *(gain(table.loc[method]) for method in ("level threshold", "empirical Bayes", "no marker")),
        )


def trial(rng, n, first_contact, last_contact):
    """Surgery on day 0, and quarterly draws that are mostly zero. A third relapse, doubling every 40 days before."""
    days = np.arange(0, 1441, 90)
    relapse = np.where(rng.random(n) < 1 / 3, rng.gamma(2, 300, n) + 100, np.inf)
    end = np.minimum(relapse, rng.uniform(first_contact, last_contact, n))
    tumour = rng.lognormal(2, 1, (n, 1)) * 2 ** (np.minimum(days - relapse[:, None], 0) / 40)
    levels = tumour * rng.lognormal(0, 0.3, tumour.shape)
    levels += (rng.random(tumour.shape) < 0.05) * rng.lognormal(-2.5, 0.7, tumour.shape)
    levels[:, 0] = rng.lognormal(1, 1, n)
    levels = np.where(days < end[:, None], np.where(levels < 0.02, 0, levels), np.nan)
    return sg.as_trajectories(pd.DataFrame(levels, columns=days)), sg.to_outcome(end == relapse, end), relapse


def unfinished_trial(n_fits=40):
    """Fit to 250 patients who entered at different times. Measure on new ones, all followed for four years."""
    for name, horizon in (("Unresolved draws left out", "auto"), ("All draws of censored patients", 0)):
        rng, results = np.random.default_rng(2031), []
        for _ in range(n_fits):
            X, y, _ = trial(rng, 250, 300, 1440)
            detector = sg.SkellamNullDetector().fit(*sg.before_event(X, y, horizon=horizon))
            X, y, relapse = trial(rng, 1500, 1440, 1441)
            alarmed, case = detector.monitor(X)["alarm_time"].notna().to_numpy(), y["event"] == 1
            results.append([alarmed[who].mean() for who in (np.isinf(relapse), case, case & (relapse > 800))])
        yield name, *map(format, np.mean(results, axis=0), (".1%", ".0%", ".0%"))


def study(rng, n_event_free, n_events):
    """Six draws about each patient's own level, which rises sevenfold before a relapse."""
    case = np.arange(n_event_free + n_events) < n_events
    logs = rng.normal(0, 0.5, (len(case), 6)) + rng.normal(0, 0.5, (len(case), 1))
    levels = np.exp(logs + np.outer(case, [0, 0, 0, 0.4, 1, 2]))
    return pd.DataFrame(levels, columns=90 * np.arange(1, 7)), sg.to_outcome(case, np.where(case, 600, 2000)), case


def coverage(n_studies=200):
    """The truth is measured on new patients: for each study's own detector, and as the mean over the studies."""
    rng = np.random.default_rng(2032)
    for sizes in ((60, 40), (150, 150), (400, 60)):
        truths, tables = [], {"Wilson's": [], "the table's": []}
        for _ in range(n_studies):
            X, y, case = study(rng, *sizes)
            alarms = ev.cross_validated_alarms(sg.SkellamNullDetector(), X, y, baselines={})
            tables["the table's"].append(ev.summarise_alarms(alarms))
            tables["Wilson's"].append(ev.summarise_alarms(alarms.drop(columns="margin(detector)")))
            new, _, new_case = study(rng, 1000, 1000)
            alarmed = sg.SkellamNullDetector().fit(X, case).monitor(new)["alarm_time"].notna().to_numpy()
            truths.append({"sensitivity": alarmed[new_case].mean(), "specificity": 1 - alarmed[~new_case].mean()})
        for name, rows in tables.items():
            cells, table = [], pd.concat(rows, ignore_index=True)
            for share, truth in pd.DataFrame(truths).items():
                lower, upper = table[f"{share}_lower"], table[f"{share}_upper"]
                own, mean = (np.mean((lower <= value) & (value <= upper)) for value in (truth, truth.mean()))
                cells += [f"{own:.0%} / {mean:.0%}", f"{np.mean(upper - lower):.2f}"]
            yield "{} / {}".format(*sizes), name, *cells


def run(arguments):
    warnings.filterwarnings("ignore", "Left out")
    columns = ["Cohort", "With / without the event", "Detector", "Level threshold", "Any positive draw"]
    columns += [f"Gain over {method}" for method in ("the level threshold", "empirical Bayes", "no marker")]
    title = f"Found / false alarms, and the gain at equal false alarms, in {REPEATS} five-fold splits"
    print_table(title, columns, real_rows(arguments.data))
    print_table("An unfinished trial", ["Fit", "False alarms", "Found", "Found, after day 800"], unfinished_trial())
    columns = ["Without / with the event", "Interval", "Sensitivity", "Width", "Specificity", "Width"]
    print_table("Coverage of 95% intervals: of the study's own detector / of the mean", columns, coverage())
