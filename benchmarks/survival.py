"""Our time and that of R's survival, side by side, after checking that the results agree."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import sksig_ctdna as sg

from .measure import best_times, duration, print_table

VISITS = np.arange(1, 9) * 90


def cohort(n):
    """Return patients followed in whole days, and their quarterly draws up to the end of follow-up."""
    rng = np.random.default_rng(0)
    patients = pd.DataFrame(
        {
            "age": rng.normal(60, 10, n).round(),
            "arm": rng.integers(2, size=n),
            "size": rng.lognormal(1, 0.5, n).round(1),
            "grade": rng.integers(1, 4, n),
            "score": rng.normal(size=n),
            "stage": rng.choice(["I", "II", "III"], n),
            "sex": rng.choice(["f", "m"], n),
        }
    )
    relapse = rng.exponential(1000 / np.exp(0.03 * (patients["age"] - 60) - 0.4 * patients["arm"]))
    censoring = rng.uniform(300, 1500, n)
    patients["time"], patients["event"] = 100 + np.minimum(relapse, censoring).round(), (relapse < censoring) * 1
    draws = patients.reset_index(names="id").merge(pd.Series(VISITS, name="day"), how="cross").query("day < time")
    is_near = draws["event"] * (draws["time"] - draws["day"] < 200)
    return patients, draws.assign(detected=rng.binomial(1, 0.1 + 0.5 * is_near))


def in_r(patients, draws):
    """Return each job's result and time. R is given the intervals ready-made, while our time includes making them."""
    is_last = ~draws["id"].duplicated(keep="last")
    intervals = draws.assign(stop=draws["time"].where(is_last, draws["day"] + 90), event=draws["event"] * is_last)
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder) / "patients.csv", Path(folder) / "intervals.csv"
        patients.to_csv(files[0], index=False)
        intervals[["day", "stop", "event", "detected", "age", "arm"]].to_csv(files[1], index=False)
        printed = subprocess.check_output(["Rscript", Path(__file__).with_suffix(".R"), *files], text=True)
    return np.array(printed.split(), float).reshape(-1, 2)


def rows(n, cox_target):
    patients, draws = cohort(n)
    y, arm = sg.to_outcome(patients["event"], patients["time"]), patients["arm"]
    numbers, mixed = (patients[["age", "arm", "size", *last]] for last in (["grade", "score"], ["stage", "sex"]))
    series = sg.to_trajectories(draws, patient="id", time="day", values="detected")
    serial = patients[["age", "arm"]].assign(ctdna=series)[["ctdna", "age", "arm"]]

    def kaplan_meier():
        curve = sg.stats.kaplan_meier(y)
        curve.confidence_interval(curve.times)
        return curve.evaluate(curve.times).min()

    jobs = [
        ("Cox with its check, 5 numbers", cox_target, lambda: sg.stats.cox(y, numbers).iat[0, 6]),
        ("The same, 2 of them text", cox_target, lambda: sg.stats.cox(y, mixed).iat[0, 6]),
        (f"Time-varying Cox, {len(draws):,} draws", 2, lambda: sg.stats.time_varying_cox(y, serial).iat[0, 0]),
        ("Log-rank test", 2, lambda: sg.stats.logrank_test(y, arm).statistic),
        ("Kaplan-Meier with intervals", 2, kaplan_meier),
    ]
    for (job, target, ours), (expected, their_time) in zip(jobs, in_r(patients, draws), strict=True):
        np.testing.assert_allclose(ours(), expected, rtol=1e-5)
        (our_time,) = best_times(ours, budget=1)
        ratio = their_time / our_time
        verdict = f"{target}×{'' if ratio >= target else ', missed'}"
        yield job, f"{n:,}", duration(our_time), duration(their_time), f"{ratio:.1f}×", verdict


def run(arguments):
    if not shutil.which("Rscript"):
        print("\n### Against R's survival\n\nNot run: it needs Rscript.")
        return
    columns = ["Job", "Patients", "Ours", "R's", "Ratio", "Target"]
    print_table("Against R's survival", columns, (row for size in ((500, 2), (100_000, 5)) for row in rows(*size)))
