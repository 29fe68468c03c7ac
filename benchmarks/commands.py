"""The whole wait for each command, from a new process, beside that of another checkout."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import sksig_ctdna as sg

from .measure import best_times, duration, print_table

FILES = "--patient id --time day --time-unit days"
OUTCOME = "--event status --duration futime --event-of-interest 2"
STUDY = f"study draws.csv patients.csv {FILES} {OUTCOME} --covariates age sex --horizon 730 --landmark 365"
NEW = f"new_draws.csv new_patients.csv {FILES} --out applied"
# The first study locks the models that `apply` reads.
COMMANDS = {
    "`--help`": "--help",
    "A mistake in the options": "study --no-such-option",
    "`study`, 250 patients, one marker": f"{STUDY} --values bili --detected-above 1.2 --out study",
    "`study`, three markers": f"{STUDY} --values bili albumin protime --out three",
    **{
        f"`apply`, {name}, 62 patients": f"apply study/{name}.json {NEW}"
        for name in ("detector", "dynamic_risk", "scorecard")
    },
}


def write_files(folder):
    folder.mkdir()
    for name, table in zip(("draws", "patients"), sg.datasets.load_pbcseq(as_tables=True), strict=True):
        table.query("id <= 250").to_csv(folder / f"{name}.csv", index=False)
        table.query("id > 250").to_csv(folder / f"new_{name}.csv", index=False)


def launch(checkout, folder, line):
    environment = os.environ | {"PYTHONPATH": str(checkout.resolve())}
    done = subprocess.run(
        [sys.executable, "-m", "sksig_ctdna", *line.split()], cwd=folder, env=environment, capture_output=True
    )
    assert done.returncode == (2 if "no-such" in line else 0), done.stderr


def rows(checkouts, scratch):
    folders = [scratch / str(place) for place in range(len(checkouts))]
    for folder in folders:
        write_files(folder)
    for name, line in COMMANDS.items():
        calls = [partial(launch, checkout, folder, line) for checkout, folder in zip(checkouts, folders, strict=True)]
        for call in calls:
            call()  # compiles
        own, *other = best_times(*calls, budget=15)
        yield name, duration(own), *(cell for time in other for cell in (duration(time), f"{time / own:.1f}×"))


def run(arguments):
    checkouts = [Path(sg.__file__).parents[1], *filter(None, [arguments.baseline])]
    with tempfile.TemporaryDirectory() as scratch:
        print_table(
            "Commands", ["Command", "Time", "Baseline", "Ratio"][: 2 * len(checkouts)], rows(checkouts, Path(scratch))
        )
