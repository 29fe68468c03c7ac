"""Joining trajectories to a table of patients."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from .._core.parameters import check_choice
from ._array import TrajectoryDtype
from ._columns import sep_hint, show_some
from ._frames import as_pandas
from ._ids import read_ids, totals_rows
from ._words import check_declared, without_missing


def join_patients(
    patients: Any,
    trajectories: pd.Series,
    *,
    on: Hashable | None = None,
    name: Hashable | None = None,
    unmatched: str = "raise",
    missing: Any = None,
) -> pd.DataFrame:
    """Add trajectories to a table of patients, matching by id and never by position.

    Parameters
    ----------
    patients : DataFrame
        One row per patient. Empty rows and a row of totals are dropped.
    trajectories : Series
        As `to_trajectories` returns.
    on : label, optional
        The column, or the named index, of `patients` that holds the ids. By default it has the name that the
        id column had in the table of draws.
    name : label, optional
        The name of the new column, by default that of `trajectories`.
    unmatched : {"raise", "drop"}
        What to do about ids found on one side only: report them in an error, or leave them out.
    missing : word or code, list of them, or dict of such by column, optional
        What the table writes for an unknown value, as in ``"unknown"`` or ``{"age": 999}``. Those cells are emptied.

    Returns
    -------
    DataFrame
        In the order of `patients`, indexed by id.

    Examples
    --------
    >>> import pandas as pd, sksig_ctdna as sg
    >>> draws = pd.DataFrame({"id": [1, 1, 2], "day": [0, 90, 0], "count": [12, 30, 4]})
    >>> ctdna = sg.to_trajectories(draws, patient="id", time="day", values="count")
    >>> sg.join_patients(pd.DataFrame({"id": [2, 1], "age": [70, 55]}), ctdna, name="ctdna")
        age      ctdna
    id
    2    70   <1 draw>
    1    55  <2 draws>
    """
    check_choice("unmatched", unmatched, ("raise", "drop"))
    patients = as_pandas(patients)
    if not isinstance(patients, pd.DataFrame) or not isinstance(getattr(trajectories, "dtype", None), TrajectoryDtype):
        raise TypeError("join_patients takes a DataFrame of patients, and then a Series from to_trajectories.")
    name = trajectories.name if name is None else name
    if name is None or name in patients.columns:
        raise ValueError(f"The new column cannot be called {name!r}. Pass a name that the table does not have.")
    table = _indexed_by_id(patients, trajectories.index.name if on is None else on)

    ids, series_ids = table.index, trajectories.index
    if (ids.dtype.kind == "O") != (series_ids.dtype.kind == "O"):  # one file was read as text, the other as numbers
        ids, series_ids = ids.astype(str), series_ids.astype(str)
    places = series_ids.get_indexer(ids)
    sides = {"have no draws": ids[places < 0], "have draws but are not in the table": series_ids.difference(ids)}
    if unmatched == "raise" and (problems := [f"{show_some(v)} {side}" for side, v in sides.items() if len(v)]):
        raise ValueError(f"Patients {'; '.join(problems)}. Mend the ids, or pass unmatched='drop'.")
    if (places < 0).all():
        raise ValueError(f"No id matches: the table has {show_some(ids)}, the draws {show_some(series_ids)}.")
    joined = table[places >= 0].copy()
    check_declared("missing", missing, table.columns)
    for place in range(joined.shape[1] if missing is not None else 0):
        if not isinstance((column := joined.iloc[:, place]).dtype, TrajectoryDtype):
            joined.isetitem(place, without_missing(column, missing))
    joined[name] = trajectories.array.take(places[places >= 0])
    return joined


def _indexed_by_id(patients: pd.DataFrame, on: Hashable | None) -> pd.DataFrame:
    if on is not None and on in patients.columns:
        patients = patients.set_index(on)
    elif on is None or patients.index.name != on:
        raise ValueError(
            f"The table of patients has no column or index named {on!r}. Say where its ids are with on=; "
            f"it has {show_some(patients.columns, 20)}.{sep_hint(patients)}"
        )
    places, ids = read_ids(patients.index.to_series())
    if (nameless := (places < 0) & patients.notna().any(axis=1).to_numpy()).any():
        raise ValueError(f"Column {on!r} has no id in row {show_some(np.flatnonzero(nameless))} of the patients.")
    is_patient = (places >= 0) & ~totals_rows(places, ids)
    table = patients[is_patient].set_axis(ids[places[is_patient]])
    if table.index.has_duplicates:
        repeated = table.index[table.index.duplicated()].unique()
        raise ValueError(f"Column {on!r} lists patient {show_some(repeated)} more than once.")
    return table
