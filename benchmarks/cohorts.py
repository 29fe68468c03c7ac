"""The real cohorts with several draws per patient."""

import io
import shutil
import subprocess
from pathlib import Path

import pandas as pd

import sksig_ctdna as sg

SERIAL = "pbcseq", "evidence", "caret_psa", "spectrum_ca125", "msk", "cairo5_delfi", "cairo5_ddpcr", "inspire"
# Read from R's packages, by cohorts.R. None played a part in choosing the defaults. In survival 3.5-3, the
# tests chol and dbp of nafld are copies of hdl and sbp.
FROM_R = "csl", "fev", "nafld, fib4", "nafld, hdl", "nafld, sbp"


def real_cohort(data, name):
    """Return X, y and the event of interest."""
    if name == "pbcseq":
        return pbcseq("bili")
    draws = pd.read_csv(data / "serial" / f"{name}.csv").rename(columns={"hge_per_ml": "value", "count": "value"})
    return _from_table(draws)


def cohort_from_r(name):
    """Return X, y and the event of interest, or None if R or the package that has the cohort is not installed."""
    command = ["Rscript", Path(__file__).with_name("cohorts.R"), *name.split(", ")]
    text = shutil.which("Rscript") and subprocess.check_output(command, text=True)
    return _from_table(pd.read_csv(io.StringIO(text))) if text else None


def _from_table(draws):
    draws = draws.dropna(subset=["day", "value", "time", "event"]).query("time >= 0")
    draws = draws.groupby(["patient", "day"], as_index=False).mean(numeric_only=True)
    X = sg.to_trajectories(
        draws, patient="patient", time="day", values="value", exposure="depth" if "depth" in draws else None
    )
    patients = draws.groupby("patient").first()
    return X, sg.to_outcome(patients["event"], patients["time"]), 1


def pbcseq(markers, covariates=False):
    X, y = sg.datasets.load_pbcseq(markers)
    return X if covariates else X["labs"], y, 2
