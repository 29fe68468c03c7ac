"""The incidence in the groups that held-out patients were put in."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ...dynamic import Landmarks
from ...stats import incidence_of
from .._intervals import wilson_limits


def group_tables(predictions: pd.DataFrame, rows: Landmarks, confidence_level: float) -> dict[int, pd.DataFrame]:
    """Return a table for each number of groups that a fold's model made, from the most groups down."""
    tables = {}
    for n_groups in np.unique(predictions["n_groups"])[::-1].tolist():
        alike = predictions[predictions["n_groups"] == n_groups]
        members = alike.drop_duplicates("patient").groupby("group")["patient"]
        table = pd.DataFrame.from_dict(
            {group: _group_row(rows, patients.to_numpy(), confidence_level) for group, patients in members},
            orient="index",
            columns=["patients", "events", "incidence", "lower", "upper"],
        ).rename_axis("group")
        table.attrs = {
            "n_groups": n_groups,
            "n_folds": alike["fold"].nunique(),
            "n_patients": alike["patient"].nunique(),
        }
        tables[n_groups] = table
    return tables


def _group_row(rows: Landmarks, patients: np.ndarray, confidence_level: float) -> tuple[float, ...]:
    """Return the patients, their events, and the Aalen-Johansen incidence with its limits."""
    own = Landmarks.at_time_zero(rows.status[patients], rows.duration[patients], rows.horizon)
    curve = incidence_of(own.status, own.duration)
    incidence, limits = float(curve.evaluate(own.horizon)), curve.confidence_interval(own.horizon, confidence_level)
    if np.isnan(limits).any() and not np.isnan(incidence):  # it is 0 or 1, and so has no variance
        n_known = np.count_nonzero(own.weights())
        limits = tuple(wilson_limits(round(incidence), 0, ndtri(0.5 + confidence_level / 2), n_known))
    return len(patients), int(own.is_case.sum()), incidence, *map(float, limits)
