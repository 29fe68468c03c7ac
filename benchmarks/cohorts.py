"""The real cohorts with several draws per patient."""

import pandas as pd

import sksig_ctdna as sg

SERIAL = "pbcseq", "evidence", "caret_psa", "spectrum_ca125", "msk", "cairo5_delfi", "cairo5_ddpcr", "inspire"


def real_cohort(data, name):
    """Return X, y and the event of interest."""
    if name == "pbcseq":
        return pbcseq("bili")
    draws = pd.read_csv(data / "serial" / f"{name}.csv").rename(columns={"hge_per_ml": "value", "count": "value"})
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
