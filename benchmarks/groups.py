"""The grouper: false discoveries on noise, ranking on real cohorts, and time against an earlier release.

For the times: python -m benchmarks.groups RELEASE_CHECKOUT DATA_FOLDER
"""

import os
import pickle
import subprocess
import sys
import tempfile
import warnings
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, QuantileTransformer
from sksurv import datasets

import sksig_ctdna as sg

from .measure import duration, has_data, print_table

N_COHORTS, N_PLANTED = 200, 100
PROCEDURES = {
    "Published": {"method": sg.patterns.PublishedProcedure(n_bins=3, max_preselected=18)},
    "Default": {},
    "Split": {"correction": "split", "n_bins": 4},
}
COHORTS = ["mgus2", "pbc", "melanoma", "rotterdam", "follic", "hd", "bmtcrr"]
# From scikit-survival.
BUNDLED = ["gbsg2", "whas500", "veterans_lung_cancer", "flchain", "aids"]
FROM_R = ["lung", "colon", "nwtco", "mgus", "myeloid", "transplant", "diabetic", "nafld1", "cgd", "udca", "stanford2"]
# These had no part in choosing the method or its constants.
TRIALS = ["evidence", "prostate_des", "big198"]
UNSEEN = [*TRIALS, "rhDNase", "bladder", "breast_cancer", "cgvhd"]


def plain(seed, n=1060):
    return sg.datasets.make_competing_risks(n, hazard_ratios=(1, 1), random_state=seed)


def one_short_site(seed):
    X, _ = plain(seed)
    rng, n = np.random.default_rng([seed, 1]), len(X)
    follow_up = rng.uniform(3, 10, n) * np.where(X["region"] == "north", 0.15, 1)
    times = np.c_[follow_up, rng.exponential(12, n), rng.exponential(6, n)]
    return X, sg.to_outcome(times.argmin(axis=1), times.min(axis=1))


def age_drives_competing_events(seed):
    """Everyone has the same incidence of event 1, but older patients have their competing event far sooner."""
    X, _ = plain(seed)
    rng, n = np.random.default_rng([seed, 1]), len(X)
    of_interest, follow_up = rng.random(n) < 0.15, rng.uniform(10, 30, n)
    times = rng.exponential(np.where(of_interest, 5, 8 * np.exp((5.5 - X["age"]) / 3.7)))
    return X, sg.to_outcome((times < follow_up) * (2 - of_interest), np.minimum(times, follow_up))


def site_drives_both(seed):
    """One site has both shorter follow-up and earlier competing events, which makes censoring informative."""
    X, _ = plain(seed)
    rng, n, odd = np.random.default_rng([seed, 1]), len(X), X["region"] == "north"
    of_interest, follow_up = rng.random(n) < 0.3, rng.uniform(0, np.where(odd, 1, 5))
    times = rng.exponential(np.where(of_interest, 1, np.where(odd, 0.1, 3)))
    return X, sg.to_outcome((times < follow_up) * (2 - of_interest), np.minimum(times, follow_up))


def noise_rows():
    scenarios = {
        "1,060 patients": plain,
        "100 patients": lambda seed: plain(seed, 100),
        "One site with short follow-up, many competing events": one_short_site,
        "Age drives competing events only": age_drives_competing_events,
        "One site with short follow-up and early competing events": site_drives_both,
    }
    for name, make in scenarios.items():
        found = [
            [
                sg.PatternRiskGrouper(random_state=seed, **options).fit(*make(seed)).n_groups_ > 1
                for seed in range(N_COHORTS)
            ]
            for options in PROCEDURES.values()
        ]
        yield name, *(f"{share:.1%}" for share in np.mean(found, axis=1))


def planted(seed, hazard_ratio):
    X, _ = plain(seed)
    rng, n = np.random.default_rng([seed, 2]), len(X)
    times = np.c_[rng.uniform(3, 10, n), rng.exponential(40 / hazard_ratio(X)), rng.exponential(80, n)]
    return X, sg.to_outcome(times.argmin(axis=1), times.min(axis=1))


def planted_rows():
    effects = {
        "One binary factor": lambda X: np.where(X["sex"] == "m", 3, 1),
        "Three additive effects": lambda X: np.exp(0.1 * X["age"] + 0.7 * X["cns"] - 0.5 * (X["sex"] == "f")),
        "One conjunction": lambda X: np.where((X["age"] > 5) & (X["sex"] == "m"), 4, 1),
    }
    for name, effect in effects.items():
        fits = [sg.PatternRiskGrouper(random_state=seed).fit(*planted(seed, effect)) for seed in range(N_PLANTED)]
        shares = [np.mean([fit.n_groups_ == n_groups for fit in fits]) for n_groups in (1, 2, 3)]
        shares.append(np.mean([fit.scorecard()["interaction"].any() for fit in fits]))
        yield name, *(f"{share:.0%}" for share in shares)


@cache
def cohorts_from_r():
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["Rscript", Path(__file__).with_name("survival_cohorts.R"), folder], check=True)
        return {file.stem: pd.read_csv(file) for file in Path(folder).iterdir()}


def read_cohort(data, name):
    if name in COHORTS:
        table = pd.read_csv(data / "cohorts" / f"{name}.csv")
    elif name in TRIALS:
        table = pd.read_csv(data / "trials" / f"{name}.csv").drop(columns="patient")
    elif hasattr(datasets, f"load_{name}"):
        X, y = getattr(datasets, f"load_{name}")()
        X = X.drop(columns="chapter", errors="ignore")  # flchain's cause of death
        return X, sg.to_outcome(*(y[field] for field in y.dtype.names))
    else:
        table = cohorts_from_r()[name]
    return table.iloc[:, 2:], sg.to_outcome(table["event"], table["time"], censored=0)


def fine_gray_ranks(X, y, new):
    """Return the tertile and the linear predictor of a Fine-Gray model on normal scores and categories."""
    numbers = make_pipeline(QuantileTransformer(n_quantiles=100, output_distribution="normal"), SimpleImputer())
    categories = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    design = make_column_transformer((numbers, make_column_selector(dtype_include="number")), remainder=categories).fit(
        X
    )
    # The transformer puts the extreme values at five standard deviations.
    own, others = (np.clip(design.transform(table), -2.5, 2.5) for table in (X, new))
    order = np.argsort(y["duration"])
    likelihood = sg.stats.PartialLikelihood.fine_gray(sg.stats.to_status(y["event"], 1)[order], y["duration"][order])
    # A light ridge, for categories without events.
    coefficients, _ = likelihood.fit(own[order].T, np.ones(own.shape[1]))
    predictor = others @ coefficients
    return np.searchsorted(np.quantile(own @ coefficients, [1 / 3, 2 / 3]), predictor), predictor


def real_rows(data, names):
    scores = {}
    for name in names:
        (X, y), folds = read_cohort(data, name), []
        for train, test in RepeatedStratifiedKFold(n_splits=5, n_repeats=3, random_state=0).split(X, y["event"]):
            fitted = sg.PatternRiskGrouper(random_state=0).fit(X.iloc[train], y[train])
            with warnings.catch_warnings(action="ignore", category=UserWarning):  # of missing values
                groups, totals = fitted.predict(X.iloc[test]), fitted.risk_score(X.iloc[test])
                tertiles, predictor = fine_gray_ranks(X.iloc[train], y[train], X.iloc[test])
            folds.append([sg.stats.concordance(y[test], risk) for risk in (groups, tertiles, totals, predictor)])
        scores[name] = np.mean(folds, axis=0)
        yield name, len(X), *(f"{score:.3f}" for score in scores[name])
    yield "Mean", "", *(f"{score:.3f}" for score in np.mean(list(scores.values()), axis=0))


# Prints the seconds of the first fit, which compiles if the cache is empty, and of the best of two more.
TIMED_FIT = """
import pickle, sys, time
import sksig_ctdna as sg
X, y = pickle.loads(open(sys.argv[1], "rb").read())
times = []
for _ in range(3):
    start = time.perf_counter()
    sg.PatternRiskGrouper(progress=False, random_state=0).fit(X, y)
    times.append(time.perf_counter() - start)
print(times[0], min(times[1:]))
"""


def strong_signal():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1000, 30))
    times = np.c_[
        rng.uniform(3, 10, 1000), rng.exponential(15 / np.exp(X[:, :3] @ [1, 0.7, 0.5])), rng.exponential(40, 1000)
    ]
    return X, sg.to_outcome(times.argmin(axis=1), times.min(axis=1))


def speed_rows(release, data):
    cases = {
        "First fit, compilation included": read_cohort(data, "melanoma"),
        "pbc": read_cohort(data, "pbc"),
        "rotterdam": read_cohort(data, "rotterdam"),
        "1,000 × 30 features, a strong signal": strong_signal(),
        "100,000 patients": sg.datasets.make_competing_risks(100_000, random_state=0),
    }
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "cohort.pickle"
        for place, (name, cohort) in enumerate(cases.items()):
            file.write_bytes(pickle.dumps(cohort))
            now, then = (
                timed_fit(checkout, file)[min(place, 1)] for checkout in (Path(__file__).parent.parent, release)
            )
            yield name, duration(now), duration(then), f"{then / now:.1f}×"


def timed_fit(checkout, file):
    """Fit on one thread, in a process that imports the package from the checkout and caches beside the file."""
    threads = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
    environment = os.environ | threads | {"PYTHONPATH": str(checkout.resolve()), "NUMBA_CACHE_DIR": str(file.parent)}
    printed = subprocess.check_output([sys.executable, "-c", TIMED_FIT, file], env=environment, cwd=file.parent)
    return [float(seconds) for seconds in printed.split()]


def against_release(release, data):
    """Time the default grouper here and in a checkout of an earlier release, side by side."""
    print_table("The default grouper", ["Cohort", "Now", "Release", "Gain"], speed_rows(Path(release), Path(data)))


def run(arguments):
    print_table(f"Share of {N_COHORTS} noise cohorts in which groups are found", ["Cohort", *PROCEDURES], noise_rows())
    columns = ["Truth", "One group", "Two", "Three", "With an interaction"]
    print_table(f"Share of {N_PLANTED} cohorts of 1,060 patients", columns, planted_rows())
    if has_data(arguments, title := "Concordance in new patients, three repeats of five folds"):
        columns = ["Cohort", "Patients", "Groups", "Fine-Gray tertiles", "Points total", "Fine-Gray model"]
        print_table(f"{title}: unseen cohorts", columns, real_rows(arguments.data, UNSEEN))
        print_table(f"{title}: development cohorts", columns, real_rows(arguments.data, [*COHORTS, *BUNDLED, *FROM_R]))


if __name__ == "__main__":
    against_release(*sys.argv[1:])
