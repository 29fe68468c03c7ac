"""Time and memory of each public interface, on small and large inputs, and the cost of starting up."""

import io
import os
import subprocess
import sys
import tempfile
import time
import warnings
from contextlib import redirect_stderr, redirect_stdout
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import sksig_ctdna as sg
from sksig_ctdna import evaluation as ev
from sksig_ctdna.cli import main

from .measure import best_times, duration, peak_megabytes, print_table


@cache
def cohort(n, level=(20, 400)):
    return sg.datasets.make_ctdna(
        n, n_draws=(3, 10), spacing=180, cv=0.2, level=level, lesion_size=10**6, random_state=1
    )


@cache
def risk_cohort(n):
    return sg.datasets.make_competing_risks(n, random_state=1)


def read(n):
    table = sg.to_long(cohort(n)[0]).sample(frac=1, random_state=0)
    table["patient"] = "P" + table["patient"].astype(str)
    table["time"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(table["time"], unit="D")
    return partial(sg.to_trajectories, table, patient="patient", time="time", values="ctdna")


def table_to_calls(n):
    to_series = read(n)
    return lambda: sg.SkellamNullDetector().fit(X := to_series()).test(X)


def with_outcome(function):
    return lambda n: partial(function, *risk_cohort(n))


def comparison(n):
    estimators = {"last": ev.ThresholdRule(), "Bayes": ev.EmpiricalBayesRule(), "detector": sg.SkellamNullDetector()}
    return partial(ev.compare, estimators, *cohort(n))


@cache
def followed(n):
    """Return the series with outcomes. Events come sooner after a high last draw."""
    X, y = cohort(n)[0], risk_cohort(n)[1]
    draws, rng = X.array.draws, np.random.default_rng(0)
    last = draws.offsets[1:] - 1
    wait = rng.exponential(3000 / np.log1p(draws.values[last, 0]) ** 1.5)
    return X, sg.to_outcome(
        np.where(wait < 300, 1, 2 * (y["event"] == 2)), (draws.times[last] + wait.clip(1, 300)).round()
    )


def applied(estimator, method, data):
    """The model is fitted once, to 1,000 patients."""
    return lambda n: partial(getattr(clone(estimator).fit(*data(1000)), method), data(max(n, 100))[0][:n])


def on_features(estimator):
    features = make_column_transformer((sg.LogSignatureTransformer(basepoint=True, log=True), "ctdna"))
    return make_pipeline(features.set_output(transform="pandas"), estimator)


def as_frame(n):
    return followed(n)[0].to_frame("ctdna"), followed(n)[1]


def search(estimator, grid, data, **options):
    return lambda n: partial(GridSearchCV(estimator, grid, **options).fit, *data(n))


def command(name):
    def prepare(n):
        folder = Path(SCRATCH.name)
        X, y = followed(max(n, 100))
        patients = pd.DataFrame(y, X.index)[:n]
        sg.to_long(X[:n]).join(patients, on="patient").to_csv(folder / f"{n}.csv", index=False)
        sg.save(DETECTOR.fit(*cohort(1000)), folder / "model.json")
        words = [name, *[folder / "model.json"] * (name != "study"), folder / f"{n}.csv", "--out", folder / "out"]
        words += ["--patient", "patient", "--time", "time"]
        words += ["--values", "ctdna", "--event", "event", "--duration", "duration"] * (name != "apply")
        return partial(quietly, list(map(str, words)))

    return prepare


def quietly(words):
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        main(words)


SCRATCH = tempfile.TemporaryDirectory()
DETECTOR, RISK = sg.SkellamNullDetector(), sg.DynamicRiskModel(360)
GROUPER = sg.PatternRiskGrouper(progress=False, random_state=0)
# By name: the fewest and the most patients, and what makes the call for a number of patients.
INTERFACES = {
    "`to_trajectories`: shuffled, text ids, dates": (100, 10**6, read),
    "From that table to `fit` and `test`": (100, 10**6, table_to_calls),
    "`landmark`": (100, 10**6, lambda n: partial(sg.landmark, *followed(n), 400)),
    "`before_event`": (100, 10**6, lambda n: partial(sg.before_event, *followed(n))),
    "`molecular_response`": (100, 10**6, lambda n: partial(sg.molecular_response, followed(n)[0], (100, 400))),
    "Signatures, depth 3, log scale": (1, 10**6, applied(sg.SignatureTransformer(3, log=True), "transform", cohort)),
    "Detector: `fit`": (100, 10**6, lambda n: partial(DETECTOR.fit, *cohort(n))),
    **{f"Detector: `{name}`": (1, 10**6, applied(DETECTOR, name, cohort)) for name in ("predict", "test", "monitor")},
    "`predict`, pooled null": (1, 10**6, applied(sg.SkellamNullDetector(null="pooled"), "predict", cohort)),
    "`predict`, counts of 0.3 to 5": (1, 10**5, applied(DETECTOR, "predict", partial(cohort, level=(0.3, 5)))),
    "`predict`, permutation null": (1, 10**4, applied(sg.SkellamNullDetector(null="permutation"), "predict", cohort)),
    "Detector: a search of 3 settings": (100, 10**5, search(DETECTOR, {"alpha": [0.01, 0.02, 0.05]}, cohort)),
    "`compare`: 3 classifiers, 15 folds": (100, 10**5, comparison),
    "`surveillance_table`": (100, 10**5, lambda n: partial(ev.surveillance_table, DETECTOR, *followed(n))),
    "Dynamic risk: `fit`": (100, 10**6, lambda n: partial(RISK.fit, *followed(n))),
    "Dynamic risk: `risk_at_each_draw`": (1, 10**6, applied(RISK, "risk_at_each_draw", followed)),
    "Dynamic risk: a search of 2 settings": (100, 10**5, search(RISK, {"history": [True, False]}, followed)),
    "Dynamic risk: `validate`": (100, 10**5, lambda n: partial(ev.validate, RISK, *followed(n))),
    "Grouper: `fit`, 9 features": (100, 10**5, with_outcome(GROUPER.fit)),
    "Grouper: `predict`": (1, 10**6, applied(GROUPER, "predict", risk_cohort)),
    "Grouper: `validate`": (100, 10**4, with_outcome(partial(ev.validate, GROUPER))),
    "Signatures and grouper in a pipeline: `predict`": (1, 10**6, applied(on_features(GROUPER), "predict", as_frame)),
    "`gray_test`": (100, 10**6, with_outcome(lambda X, y: sg.stats.gray_test(y, X["region"], strata=X["cns"]))),
    "`cumulative_incidence`": (100, 10**6, with_outcome(lambda X, y: sg.stats.cumulative_incidence(y))),
    "`marker_status`": (100, 10**6, lambda n: partial(sg.marker_status, followed(n)[0], (100, 400))),
    "`status_change`": (100, 10**6, lambda n: partial(sg.status_change, followed(n)[0], (0, 0), (100, 400))),
    "`ReadingsTransformer`": (1, 10**6, applied(sg.ReadingsTransformer(), "transform", cohort)),
    "`kaplan_meier`": (100, 10**6, with_outcome(lambda X, y: sg.stats.kaplan_meier(y))),
    "`logrank_test`": (100, 10**6, with_outcome(lambda X, y: sg.stats.logrank_test(y, X["region"], strata=X["cns"]))),
    "`cox`, 9 variables": (100, 10**6, with_outcome(lambda X, y: sg.stats.cox(y, X))),
    "`time_varying_cox`": (
        100,
        10**6,
        lambda n: partial(sg.stats.time_varying_cox, *followed(n)[::-1], term="log level"),
    ),
    "`treatment_effects`": (
        100,
        10**6,
        with_outcome(lambda X, y: sg.stats.treatment_effects(y, X["sex"], X["region"])),
    ),
    "`baseline_table`": (100, 10**6, with_outcome(lambda X, y: sg.stats.baseline_table(X, X["sex"]))),
    "`validate` with no marker": (100, 10**5, lambda n: partial(ev.validate, ev.without_marker(RISK), *followed(n))),
    "Command `validate`, less start-up": (100, 10**5, command("validate")),
    "Command `apply`, less start-up": (1, 10**5, command("apply")),
    "Command `study`, less start-up": (100, 10**4, command("study")),
}


def scaling():
    for name, (fewest, most, prepare) in INTERFACES.items():
        calls = [prepare(n) for n in (fewest, 100, most // 10, most)]
        calls[0]()  # compiles
        one, hundred, tenth = (best_times(call, budget=0.1)[0] for call in calls[:3])
        memory = peak_megabytes(calls[2])
        start = time.perf_counter()
        memory, whole = f"{memory:,.0f} to {peak_megabytes(calls[3]):,.0f}", time.perf_counter() - start
        whole = best_times(calls[3], budget=0.5)[0] if whole < 2 else whole
        small = duration(one) if fewest == 1 else "", duration(hundred)
        yield name, *small, f"{most:,}", duration(whole), f"{whole / tenth:.1f}×", memory


def long_series():
    """Yield the cost of 20 patients with 40, 400 and 4,000 draws."""
    rng = np.random.default_rng(0)
    cohorts = [sg.as_trajectories(rng.poisson(100, (20, n_draws))) for n_draws in (40, 400, 4000)]
    for null, n_patients in (("auto", 20), ("permutation", 1)):
        detector = sg.SkellamNullDetector(null=null).fit(cohorts[0])
        calls = [partial(detector.monitor, X[:n_patients]) for X in cohorts]
        yield f"`monitor`, {null} null, {n_patients} patients", *map(duration, best_times(*calls, budget=1))
    figures = (partial(sg.plot.NullFitDisplay.from_estimator, DETECTOR.fit(X), X) for X in cohorts)
    yield "`NullFitDisplay`, 20 patients", *(f"{peak_megabytes(figure):.0f} MB" for figure in figures)


def wide_tables():
    """Yield the time to an answer, or to a refusal, as columns of noise are added to 1,000 patients."""
    (X, y), rng, folder = followed(1000), np.random.default_rng(0), Path(SCRATCH.name)

    def risk_model(n):
        covariates = pd.DataFrame(rng.normal(size=(len(X), n)), X.index).add_prefix("x")
        return partial(RISK.fit, covariates.assign(ctdna=X), y)

    def study(n):
        draws = sg.to_long(X).join(pd.DataFrame(y, X.index), on="patient")
        markers = pd.DataFrame(rng.lognormal(size=(len(draws), n))).add_prefix("m")
        draws.join(markers).to_csv(folder / "wide.csv", index=False)
        options = ["--patient", "patient", "--time", "time", "--event", "event", "--duration", "duration", "--values"]
        return partial(quietly, ["study", str(folder / "wide.csv"), "--out", str(folder / "out"), *options, *markers])

    for name, prepare, sizes in [
        ("Dynamic risk: `fit`, covariates", risk_model, (10, 100, 1000, 2000)),
        ("Command `study`, less start-up, markers", study, (2, 20, 100)),
    ]:
        for n in sizes:
            call, start = prepare(n), time.perf_counter()
            try:
                result = duration(best_times(call)[0])
            except (ValueError, SystemExit) as refusal:
                if "limit" not in str(refusal):
                    raise
                result = f"refused in {duration(time.perf_counter() - start)}"
            yield name, f"{n:,}", result


def starting_up():
    def fresh(setup, statement, cache_folder):
        code = f"import time; {setup}; start = time.perf_counter(); {statement}; print(time.perf_counter() - start)"
        return float(
            subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"NUMBA_CACHE_DIR": cache_folder})
        )

    setup = "import sksig_ctdna as sg; X, _ = sg.datasets.make_ctdna(99); T, y = sg.datasets.make_competing_risks(400)"
    detector, rng = "sg.SkellamNullDetector().fit(X).test(X)", f"{setup}; from numpy import random; random.seed(0)"
    for name, before, statement in [
        ("Import, after scikit-learn's", "import sklearn.base", "from sksig_ctdna import SkellamNullDetector"),
        ("First signature", setup, "sg.SignatureTransformer().fit_transform(X)"),
        ("First detector, concentrations", f"{rng}; X = random.lognormal(size=(99, 7))", detector),
        ("First detector, counts", setup, detector),
        ("First detector, low counts", f"{rng}; X = random.poisson(6, (99, 7))", detector),
        ("First `gray_test`", setup, "sg.stats.gray_test(y, T['sex'])"),
        ("First grouper", setup, "sg.PatternRiskGrouper().fit(T, y)"),
        ("First dynamic risk", f"{setup}; P = sg.datasets.load_pbcseq()", "sg.DynamicRiskModel(730).fit(*P)"),
    ]:
        with tempfile.TemporaryDirectory() as folder:
            yield name, *(duration(fresh(before, statement, folder)) for _ in range(2))


def run(_arguments):
    warnings.simplefilter("ignore")  # small simulated cohorts have few events, and leave patients out
    columns = [
        "Call",
        "1 patient",
        "100",
        "Largest run",
        "Its time",
        "Against a tenth of it",
        "MB, from a tenth to all",
    ]
    print_table("Every interface", columns, scaling())
    print_table("Long series", ["Call", "40 draws", "400", "4,000"], long_series())
    print_table("Wide tables", ["Call", "Columns", "Time"], wide_tables())
    print_table("Starting up", ["Step", "In a new install", "In each later process"], starting_up())
