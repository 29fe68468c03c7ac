"""Our time and the fastest peer's, side by side, after checking that the results agree."""

import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

import sksig_ctdna as sg

from .dynamic import print_speed
from .measure import best_times, duration, peak_megabytes, print_table


class Result(NamedTuple):
    ours: object
    our_time: float
    peer_time: float


def race(ours, peer):
    return Result(ours, *best_times(ours, peer))


def detector(cv):
    import iisignature

    X, _ = sg.datasets.make_ctdna(100_000, cv=cv, random_state=0)
    counts = sg.to_long(X)["ctdna"].to_numpy().reshape(-1, 7)
    paths = np.dstack([np.broadcast_to(np.linspace(0, 1, 7), counts.shape), counts])

    def peer():
        S = iisignature.sig(paths, 2)
        observed = np.c_[S[:, [1, 3, 4]], (S[:, 3] - S[:, 4]) / 2]
        rates = counts.mean(axis=1, keepdims=True) * [1, 1, 11 / 12, 5 / 6]
        p = stats.skellam.sf(np.ceil(observed - 1e-9) - 1, rates, rates)
        return stats.false_discovery_control(p, axis=1).min(axis=1) <= 0.05

    # The peer computes the published distributions, so agreement is checked on those. The default is timed.
    np.testing.assert_array_equal(sg.SkellamNullDetector(null="skellam").fit(X).predict(X), peer())
    return race(lambda: sg.SkellamNullDetector().fit(X).predict(X), peer)


def closed_sets(table, min_size):
    """Return a function that counts with pyfim the closed sets of a scaled table, except that of all patients."""
    import fim

    conditions = []
    for _, column in table.items():
        values = np.unique(column)
        numeric = column.dtype.kind in "if"
        conditions += (
            [side for v in values[:-1] for side in (column <= v, column > v)]
            if numeric
            else [column != v for v in values]
        )
    rows = [np.flatnonzero(row).tolist() for row in np.transpose(conditions)]
    return lambda: int(
        sum(fim.eclat(rows, target="c", supp=-min_size, zmin=0, report="#", algo="o", mode="y").values())
    )


def counting(data):
    if data is None:
        raise FileNotFoundError("--data")
    table = pd.read_csv(data / "closed_table.csv")
    ours, peer = partial(sg.patterns.count_closed_descriptions, table), closed_sets(table, 1)
    np.testing.assert_equal(ours(), peer() + 1)
    return race(ours, peer)


def cmprsk(y, group):
    """Return the statistic, and the seconds per call of cuminc and of its compiled routine."""
    if (
        not shutil.which("Rscript")
        or subprocess.run(["Rscript", "-e", "library(cmprsk)"], capture_output=True).returncode
    ):
        raise FileNotFoundError("R's cmprsk")
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        pd.DataFrame({"time": y["duration"], "event": y["event"], "group": np.asarray(group, int)}).to_csv(file.name)
        script = Path(__file__).with_name("cmprsk.R")
        return map(float, subprocess.check_output(["Rscript", script, file.name]).split())


def gray(n, bare=False):
    X, y = sg.datasets.make_competing_risks(n, random_state=0)
    group = (X["age"] > 5).to_numpy()
    ours, (statistic, *peer_times) = partial(sg.stats.gray_test, y, group), cmprsk(y, group)
    np.testing.assert_allclose(ours().statistic, statistic, rtol=1e-8)
    return Result(ours, *best_times(ours), peer_times[bare])


def grouper():
    X, y = sg.datasets.make_competing_risks(1060, random_state=0)
    bins = {"age": 5, "wbc": 5, "liver_cm": 4, "spleen_cm": 4}
    X = X.assign(**{name: pd.qcut(X[name], count, labels=False) for name, count in bins.items()})
    everything = {"generate_from": "all", "n_bins": None, "min_size_outside": 1, "preselection": None}
    method = sg.patterns.PublishedProcedure(
        **everything, correction="permutation", drop_subsumed=False, combine="points"
    )
    model = sg.PatternRiskGrouper(method=method, n_permutations=999, progress=False, random_state=0)
    ours, mine = partial(model.fit, X, y), closed_sets(X, 50)
    statistic, _, per_test = cmprsk(y, ours().explain(X).iloc[:, 0] == model.descriptions_["points"][0])
    np.testing.assert_equal(model.n_descriptions_, mine())
    np.testing.assert_allclose(model.descriptions_["gray_statistic"][0], statistic, rtol=1e-8)
    np.testing.assert_allclose(model.n_descriptions_, 600_000, rtol=0.15)
    our_time, mining_time = best_times(ours, mine)
    return Result(ours, our_time, mining_time + per_test * model.n_descriptions_)


def simulator(method, n_peer):
    """Times are for 100,000 tumours of 100 cells. The peer runs fewer, and simulates no shedding."""
    import birdepy

    days, n = np.arange(7) * 30.0, 100_000
    options = {"proportions": (0, 0, 1), "lesion_size": 100, "spacing": 30, "return_truth": True, "random_state": 0}
    ours = partial(sg.datasets.make_ctdna, n, **options)
    peer = partial(
        birdepy.simulate.discrete, [0.14, 0.136], "linear", 100, days, k=n_peer, method=method, tau=30, seed=0
    )
    np.testing.assert_array_less(0.001, stats.ks_2samp(ours()[2]["cells"], np.array(peer())[:, -1]).pvalue)
    our_time, peer_time = best_times(ours, peer)
    return Result(ours, our_time, peer_time * n / n_peer)


def rows(data):
    jobs = [
        ("Detector, 100,000 patients, Poisson", "iisignature + SciPy", 3, partial(detector, 0)),
        ("The same, overdispersed", "iisignature + SciPy", 3, partial(detector, 0.3)),
        ("Counting 2.5 million closed descriptions", "pyfim", 2, partial(counting, data)),
        ("Gray's test, 1,000 patients", "cmprsk", 10, partial(gray, 1000)),
        ("The same", "cmprsk's bare routine", 1, partial(gray, 1000, bare=True)),
        ("Gray's test, 100,000 patients", "cmprsk", 10, partial(gray, 100_000)),
        ("The same", "cmprsk's bare routine", 1, partial(gray, 100_000, bare=True)),
        ("Grouper, 600,000 descriptions, 999 permutations", "pyfim + cmprsk, none", 2, grouper),
        ("Simulator, 100,000 tumours", "BirDePy, exact", 1000, partial(simulator, "exact", 100)),
        ("The same", "BirDePy, Galton-Watson", 1000, partial(simulator, "gwa", 20_000)),
    ]
    for job, peer, target, measure in jobs:
        try:
            result = measure()
        except (ImportError, FileNotFoundError) as missing:
            yield job, peer, "", f"missing: {missing}", "", f"{target:,}×", ""
            continue
        ratio = result.peer_time / result.our_time
        verdict = f"{target:,}×{'' if ratio >= target else ', missed'}"
        times = duration(result.our_time), duration(result.peer_time)
        yield (
            job,
            peer,
            *times,
            f"{ratio:,.{1 if ratio < 100 else 0}f}×",
            verdict,
            f"{peak_megabytes(result.ours):.0f} MB",
        )


def run(arguments):
    print_table(
        "Against peers", ["Job", "Peer", "Ours", "Peer's", "Ratio", "Target", "Our memory"], rows(arguments.data)
    )
    print_speed()
