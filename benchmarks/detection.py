"""The detection paper's Table 1 and distribution figures, harder assays, and two real ctDNA cohorts."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.metrics import accuracy_score, precision_recall_fscore_support

import sksig_ctdna as sg
from sksig_ctdna import evaluation as ev

from .measure import has_data, print_table

LAWS = {"printed": "skellam", "default": "auto"}
WORDS = ["2", "12", "21", "levy"]


def published_cohort(data):
    """Return the authors' counts if they are at hand, or else a cohort simulated to their design."""
    if data is not None:
        table = pd.read_csv(data / "serial" / "paper_cohort.csv.gz")
        return "the authors' cohort", table.filter(like="day_").to_numpy(), table["malignant"].to_numpy()
    births = 0.136 + np.array([0.001, 0.002, 0.004, 0.007, 0.01, 0.015])
    X, y = sg.datasets.make_ctdna(40_000, proportions=(0.1, 0.9, 0), birth_rate=births, random_state=0)
    return "a simulated cohort", sg.to_long(X)["ctdna"].to_numpy().reshape(-1, 7), y


def thinned(counts, n_draws):
    """Keep draws spread over the whole follow-up, at their real days."""
    kept = np.linspace(0, 6, n_draws).round().astype(int)
    return pd.DataFrame(counts[:, kept], columns=300 * kept)


def table_one(counts, y):
    for n_draws in (7, 5, 4, 3):
        X = thinned(counts, n_draws)
        detectors = [sg.SkellamNullDetector(null=null).fit(X) for null in LAWS.values()]
        calls = [(detector.pvalues(X) <= 0.05).assign(corrected=detector.predict(X) == 1) for detector in detectors]
        for test in [*WORDS, "corrected"]:
            cells = []
            for flagged in (call[test].to_numpy() for call in calls):
                precision, recall, f1, _ = precision_recall_fscore_support(y, flagged, average="binary")
                scores = accuracy_score(y, flagged), precision, recall, f1, flagged[y == 0].mean()
                cells += [f"{score:.4f}" for score in scores]
            yield n_draws, test, *cells


def distribution_figures(counts, y, folder):
    folder.mkdir(parents=True, exist_ok=True)
    for word in WORDS:
        figure, axes = plt.subplots(4, 2, figsize=(9, 10), sharex="row", sharey="row", layout="constrained")
        for row, n_draws in zip(axes, (7, 5, 4, 3), strict=True):
            X = thinned(counts, n_draws)
            for ax, (name, null) in zip(row, LAWS.items(), strict=True):
                detector = sg.SkellamNullDetector(null=null).fit(X)
                sg.plot.NullFitDisplay.from_estimator(detector, X[y == 0], coefficient=word, ax=ax)
                ax.set_title(f"{n_draws} draws, {name}", loc="left", fontsize="medium")
        figure.savefig(folder / f"null_law_{word}.png", dpi=120)
        plt.close(figure)


def assay(n, malignant, seed, concentration=False, **options):
    settings = {"n_draws": (4, 9), "spacing": (60, 180), "lesion_size": 20_000_000} | options
    X, y = sg.datasets.make_ctdna(n, proportions=(1 - malignant, malignant, 0), random_state=seed, **settings)
    if concentration:
        table = sg.to_long(X).assign(ctdna=lambda t: t["ctdna"].where(t["ctdna"] >= 30, 0) / 7.3)
        X = sg.to_trajectories(table, patient="patient", time="time", values="ctdna")
    return X, y


def rates(detector, X, y):
    flagged = detector.predict(X) == 1
    return f"{flagged[y == 0].mean():.1%} / {flagged[y == 1].mean():.0%}"


def harder_assays():
    assays = {
        "Poisson": {},
        "Counts of 0.5 to 5": {"level": (0.5, 5), "lesion_size": 2_000_000},
        "30% biological variation": {"cv": 0.3, "lesion_size": 10**8},
        "Varying depth": {"depth_sd": 0.6},
        "Both, two or three draws": {
            "cv": 0.3,
            "depth_sd": 0.6,
            "n_draws": (2, 3),
            "spacing": 400,
            "lesion_size": 10**8,
        },
        "Concentrations with zeros": {"cv": 0.3, "lesion_size": 10**8, "concentration": True},
    }
    for name, options in assays.items():
        (X, y), new = assay(2000, 0.15, 0, **options), assay(50_000, 0.2, 1, **options)
        printed = (
            "refused" if "concentration" in options else rates(sg.SkellamNullDetector(null="skellam").fit(X), *new)
        )
        trainings = (X, y), (X,), assay(2000, 0.9, 2, **options)[:1]
        yield name, printed, *(rates(sg.SkellamNullDetector().fit(*training), *new) for training in trainings)
    rng = np.random.default_rng(0)
    steady = rng.poisson(200, (2000, 7))
    falling = rng.poisson(20 + 800 * np.exp(-rng.uniform(0.05, 1.2, (40_000, 1)) * np.arange(7)))
    fits = ("skellam", None), ("auto", np.zeros(2000)), ("auto", None)
    yield (
        "Falling levels",
        *(f"{sg.SkellamNullDetector(null=n).fit(steady, y).predict(falling).mean():.1%}" for n, y in fits),
        "",
    )


def unruly_assays():
    """Steady patients whose noise breaks the assumptions of the conditional and pooled laws."""
    rng = np.random.default_rng(0)

    def level(n):
        return rng.lognormal(4, 0.7, (n, 1))

    def noise(n, sd=0.2):
        return rng.lognormal(0, sd, (n, 7))

    def sometimes(n, share):
        return rng.random((n, 7)) < share

    assays = {
        "Concentrations, 10% drop out": lambda n: level(n) * noise(n) * sometimes(n, 0.9),
        "Counts, 30% drop out": lambda n: rng.poisson(level(n) * noise(n)) * sometimes(n, 0.7),
        "Counts, 1% spike fourfold": lambda n: rng.poisson(level(n) * (1 + 3 * sometimes(n, 0.01))),
        "Counts, 5% spike fourfold": lambda n: rng.poisson(level(n) * (1 + 3 * sometimes(n, 0.05))),
        "Zeros with 15% blips": lambda n: noise(n, 1) * sometimes(n, 0.15),
        "Counts that drift at random": lambda n: rng.poisson(level(n) * noise(n, 0.15).cumprod(axis=1)),
    }
    for name, make in assays.items():
        new, cells = make(20_000), []
        for y in (np.zeros(500), None):
            detectors = [sg.SkellamNullDetector().fit(make(500), y) for _ in range(5)]
            single = np.mean([detector.predict(new) for detector in detectors])
            monitored = np.mean([detector.monitor(new)["alarm_time"].notna() for detector in detectors])
            cells += [f"{single:.1%}", f"{monitored:.1%}"]
        yield name, *cells


def real_cohort(data, name):
    """Return the draws from day 0 up to relapse, and who relapsed."""
    draws = pd.read_csv(data / "serial" / f"{name}.csv").dropna(subset="event").drop_duplicates(["patient", "day"])
    draws = draws.query("day >= 0 and (day < time or event == 0)")
    columns = {"values": "count", "exposure": "depth"} if name == "msk" else {"values": "hge_per_ml"}
    X = sg.to_trajectories(draws, patient="patient", time="day", **columns)
    return X, (draws.groupby("patient")["event"].first() > 0).astype(int)


def against_the_last_value(data):
    estimators = {
        "last value": ev.ThresholdRule(),
        "detector": sg.SkellamNullDetector(),
        "detector, basepoint": sg.SkellamNullDetector(basepoint=True),
        "detector, basepoint, `2` alone": sg.SkellamNullDetector(basepoint=True, coefficients=["2"]),
    }
    for name in ("evidence", "msk"):
        X, y = real_cohort(data, name)
        summary = ev.compare(estimators, X, y, n_repeats=10).summary.set_index(["estimator", "metric"])
        for estimator in estimators:
            equal, calls = summary.loc[estimator, "sensitivity at 95% specificity"], summary.loc[estimator]["score"]
            limits = "{difference:+.2f} ({difference_lower:+.2f} to {difference_upper:+.2f})".format(**equal)
            own = f"{1 - calls['specificity of calls']:.1%} / {calls['sensitivity of calls']:.0%}"
            cohort = f"{name}: {len(y)} patients, {y.sum()} relapses"
            yield cohort, estimator, f"{equal['score']:.2f}", "" if estimator == "last value" else limits, own


def run(arguments):
    source, counts, y = published_cohort(arguments.data)
    measures = [f"{law} {name}" for law in LAWS for name in ("accuracy", "precision", "recall", "F1", "false alarms")]
    print_table(f"Table 1, on {source}, fitted without labels", ["Draws", "Test", *measures], table_one(counts, y))
    distribution_figures(counts, y, arguments.out)
    print(f"\nThe four distribution figures are in {arguments.out}.")
    columns = ["Assay", "Printed", "Default, labels", "Default, no labels", "No labels, 90% malignant"]
    print_table("False alarms / sensitivity at alpha = 0.05", columns, harder_assays())
    columns = ["Assay", "Labels: one test", "Labels: `monitor`", "No labels: one test", "No labels: `monitor`"]
    print_table("False alarms on unruly assays, at alpha = 0.05", columns, unruly_assays())
    if has_data(arguments, title := "Real cohorts against the last value"):
        columns = ["Cohort", "Method", "Sensitivity at 5% false alarms", "Difference (95% CI)", "Own calls"]
        print_table(title, columns, against_the_last_value(arguments.data))
