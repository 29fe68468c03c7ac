"""Time and memory of each public interface, on small and large inputs, and the cost of starting up."""

import os
import subprocess
import sys
import tempfile
from functools import cache, partial

import numpy as np
import pandas as pd
from sklearn.model_selection import GridSearchCV

import sksig_ctdna as sg
from sksig_ctdna import evaluation as ev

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


def detect(n, method="predict", level=(20, 400), **options):
    return lambda: getattr(sg.SkellamNullDetector(**options).fit(*cohort(n, level)), method)(cohort(n, level)[0])


def with_outcome(function):
    return lambda n: partial(function, *risk_cohort(n))


def grid_search(n):
    grid = {"coefficients": [["2"], ["12"], ["2", "12", "21", "levy"]]}
    return partial(GridSearchCV(sg.SkellamNullDetector(), grid, scoring=ev.sensitivity_scorer()).fit, *cohort(n))


def comparison(n):
    estimators = {"last": ev.ThresholdRule(), "Bayes": ev.EmpiricalBayesRule(), "detector": sg.SkellamNullDetector()}
    return partial(ev.compare, estimators, *cohort(n))


# By name: the largest number of patients, and what makes the call for a number of patients.
INTERFACES = {
    "`to_trajectories`: shuffled, text ids, dates": (10**6, read),
    "From that table to `test`": (10**6, table_to_calls),
    "`landmark`": (10**6, lambda n: partial(sg.landmark, cohort(n)[0], risk_cohort(n)[1], 1)),
    "Slicing out a shuffled fold": (
        10**6,
        lambda n: partial(cohort(n)[0].take, np.random.default_rng(0).permutation(n)[: n // 5]),
    ),
    "To an sktime panel and back": (10**6, lambda n: lambda: sg.as_trajectories(sg.sktime.to_panel(cohort(n)[0]))),
    "Signatures, depth 3, log scale": (
        10**6,
        lambda n: partial(sg.SignatureTransformer(3, log=True).fit_transform, cohort(n)[0]),
    ),
    **{f"Detector, {null} law": (10**6, partial(detect, null=null)) for null in ("conditional", "pooled", "conformal")},
    "Detector, Skellam law": (10**5, partial(detect, null="skellam")),
    "Detector, counts of 0.3 to 5": (10**5, partial(detect, level=(0.3, 5))),
    "Detector, permutation law": (10**4, partial(detect, null="permutation")),
    "Detector, a non-linear word": (10**3, partial(detect, coefficients=["122"])),
    "`monitor`": (10**6, partial(detect, method="monitor")),
    "`gray_test`": (10**6, with_outcome(lambda X, y: sg.stats.gray_test(y, X["region"], strata=X["cns"]))),
    "`cumulative_incidence`": (10**6, with_outcome(lambda X, y: sg.stats.cumulative_incidence(y))),
    "Weighted concordance": (10**6, with_outcome(lambda X, y: ev.concordance(y, X["wbc"], horizon=8, weighted=True))),
    "Brier score at 10 times": (
        10**6,
        with_outcome(lambda X, y: ev.brier_score(y, np.full((len(y), 10), 0.1), range(10))),
    ),
    "Grouper, default, 9 features": (10**5, with_outcome(sg.PatternRiskGrouper(progress=False, random_state=0).fit)),
    "`compare`: 3 estimators, 15 folds": (10**5, comparison),
    "`GridSearchCV`: 3 settings, 5 folds": (10**5, grid_search),
}


def scaling():
    for name, (largest, prepare) in INTERFACES.items():
        calls = [prepare(n) for n in (min(largest // 10, 1000), largest // 10, largest)]
        small, medium, large = (best_times(call, budget=0.5)[0] for call in calls)
        memory = " to ".join(f"{peak_megabytes(call):,.0f}" for call in calls[1:])
        yield (
            name,
            duration(small) if largest > 1000 else "",
            f"{largest:,}",
            duration(large),
            f"{large / medium:.1f}×",
            memory,
        )


def single_calls():
    (X, y), (table, outcome) = cohort(1000), risk_cohort(1000)
    detector, transformer, one = sg.SkellamNullDetector().fit(X, y), sg.SignatureTransformer(3).fit(X), X.iloc[:1]
    wide = np.random.default_rng(0).normal(size=(1000, 30)) + (outcome["event"] == 1)[:, None] * 0.2
    grouper = partial(sg.PatternRiskGrouper, progress=False, random_state=0)
    calls = {
        "One patient: `predict`": partial(detector.predict, one),
        "One patient: `test`": partial(detector.test, one),
        "One patient: signature": partial(transformer.transform, one),
        "One patient: risk group": partial(grouper().fit(table, outcome).predict, table[:1]),
        "Grouper, 1,000 × 30 continuous features": partial(grouper().fit, wide, outcome),
    }
    for name, call in calls.items():
        yield name, duration(*best_times(call))
    one_core, two_cores = best_times(
        *(partial(grouper(n_permutations=9999, n_jobs=n).fit, table, outcome) for n in (1, 2)), budget=30
    )
    yield (
        "Grouper, 9,999 permutations: one core, two cores",
        f"{duration(one_core)}, {duration(two_cores)} ({one_core / two_cores:.2f}×)",
    )


def starting_up():
    def fresh(setup, statement, cache_folder):
        code = f"import time; {setup}; start = time.perf_counter(); {statement}; print(time.perf_counter() - start)"
        return float(
            subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"NUMBA_CACHE_DIR": cache_folder})
        )

    setup = "import sksig_ctdna as sg; X, _ = sg.datasets.make_ctdna(99); T, y = sg.datasets.make_competing_risks(400)"
    for name, before, statement in [
        ("Import, after scikit-learn's", "import sklearn.base", "import sksig_ctdna"),
        ("First signature", setup, "sg.SignatureTransformer().fit_transform(X)"),
        ("First detector", setup, "sg.SkellamNullDetector().fit(X).test(X)"),
        ("First `gray_test`", setup, "sg.stats.gray_test(y, T['sex'])"),
        ("First grouper", setup, "sg.PatternRiskGrouper(max_conditions=1).fit(T, y)"),
    ]:
        with tempfile.TemporaryDirectory() as folder:
            yield name, *(duration(fresh(before, statement, folder)) for _ in range(2))


def run(_arguments):
    columns = ["Call", "1,000 patients", "Largest run", "Its time", "Against a tenth of it", "MB, from a tenth to all"]
    print_table("Every interface", columns, scaling())
    print_table("Single calls", ["Call", "Time"], single_calls())
    print_table("Starting up", ["Step", "In a new install", "In each later process"], starting_up())
