"""The pbcseq cohort."""

from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import pandas as pd

from ..cohort import join_patients, to_outcome, to_trajectories

# From the page on `pbc` in R's survival package, which gives none for platelets. Clotting times near 10 are seconds.
_UNITS = {"bili": "mg/dL", "chol": "mg/dL", "albumin": "g/dL", "alk.phos": "U/L", "ast": "U/mL", "protime": "s"}


def load_pbcseq(markers: str | Sequence[str] = ("bili", "albumin"), *, as_tables: bool = False) -> tuple[Any, Any]:
    """Load 1,945 visits of 312 patients with primary biliary cirrhosis.

    It is not ctDNA, but it is real, irregular and has competing risks: event 1 is a liver transplant and event 2 is
    death. Times are in days. The data come from a Mayo Clinic trial, by way of ``pbcseq`` in R's survival package
    3.5-3, under the LGPL (version 2 or later).

    Parameters
    ----------
    markers : str or list of str
        Any of ``bili``, ``chol``, ``albumin``, ``alk.phos``, ``ast``, ``platelet`` and ``protime``. A patient in whom
        none of them was ever measured is left out.
    as_tables : bool
        Return the table of visits and the table of patients instead.

    Returns
    -------
    X : DataFrame
        ``age``, ``sex``, ``trt``, and the trajectories as ``labs``.
    y : outcome

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.load_pbcseq()
    >>> X.columns.tolist()
    ['age', 'sex', 'trt', 'labs']
    """
    with (files(__package__) / "data" / "pbcseq.csv").open() as file:
        table = pd.read_csv(file)
    fixed = ["age", "sex", "trt", "status", "futime"]
    visits, patients = table.drop(columns=fixed), table[["id", *fixed]].drop_duplicates("id", ignore_index=True)
    if as_tables:
        return visits, patients
    names = [markers] if isinstance(markers, str) else list(markers)
    measured = visits[visits.filter(names).notna().any(axis=1)]
    labs = to_trajectories(measured, patient="id", time="day", values=names, time_unit="days", unit=_UNITS)
    X = join_patients(patients, labs, name="labs", unmatched="drop")
    return X.drop(columns=["status", "futime"]), to_outcome(X["status"], X["futime"])
