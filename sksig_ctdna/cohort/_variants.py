"""Tables with one row for each variant at each draw."""

import warnings
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._core.types import Bools, Ints
from ._columns import as_list, find_column, read_ids, refuse, show, show_some
from ._rows import Rows, read_rows

# A rule of thumb for a person to review: wider than the counting noise of 20 reads, and far less than a relapse.
STEADY_FOLD = 3
# Two draws are too easily alike by chance.
FEWEST_STEADY_DRAWS = 3


def variant_table(
    draws: Any,
    *,
    patient: Hashable,
    time: Hashable,
    values: Hashable,
    variant: Hashable,
    exposure: Hashable | None = None,
    values_are: str | None = None,
    time_format: str | None = None,
) -> pd.DataFrame:
    """Describe each patient's variants, to show which are pooled and which could hide a relapse.

    Variants from clonal haematopoiesis or the germline stay level whatever the tumour does. Sequencing white blood
    cells is the way to be sure of them (Razavi et al.); this table gives the candidates.

    Parameters
    ----------
    draws, patient, time, values, variant, exposure, values_are, time_format
        As in `to_trajectories`, for one marker.

    Returns
    -------
    DataFrame
        Indexed by patient and variant. ``n_draws`` counts the draws that report the variant, and ``in_panel`` says
        whether that is all of the patient's. ``lowest``, ``median`` and ``highest`` are its levels, and ``share`` is
        its part of the panel's summed median levels. It is ``steady`` if it is detected at each of three or more draws
        and stays within a threefold range, while another in the panel does not.

    References
    ----------
    Razavi et al. (2019). High-intensity sequencing reveals the sources of plasma circulating cell-free DNA variants.
    Nature Medicine 25, 1928-1937.

    Examples
    --------
    >>> import pandas as pd, sksig_ctdna as sg
    >>> draws = pd.DataFrame({"id": "A", "day": [0, 90, 180] * 2, "gene": ["DNMT3A"] * 3 + ["KRAS"] * 3})
    >>> draws["count"] = [410, 380, 400, 0, 3, 40]
    >>> columns = dict(patient="id", time="day", values="count", variant="gene")
    >>> variants = sg.variant_table(draws, **columns)
    >>> steady = variants.index[variants["steady"]]
    >>> steady.tolist()
    [('A', 'DNMT3A')]
    >>> sg.to_long(sg.to_trajectories(draws, **columns, exclude_variants=steady))["count"].tolist()
    [0.0, 3.0, 40.0]
    """
    if len(as_list(values)) != 1:
        raise ValueError(f"values must name one column, got {values!r}.")
    options: dict[str, Any] = {"exposure": exposure, "values_are": values_are, "time_format": time_format}
    rows = read_rows(draws, patient=patient, time=time, values=values, **options)
    codes, names = _read_variants(rows, variant)
    table = _describe(rows, 0, codes, rows.measured)
    return table.set_axis(_labelled(table.index, rows.ids, names))


def on_consistent_panels(rows: Rows, variant: Hashable, exclude: Any) -> Rows:
    """Empty the cells of excluded variants, and of those that some of the patient's draws do not report."""
    codes, names = _read_variants(rows, variant)
    wanted, values = ~_excluded(rows, codes, names, exclude), rows.values.copy()
    for place, marker in enumerate(rows.markers):
        reported = ~np.isnan(values[:, place])
        table = _describe(rows, place, codes, reported & wanted)
        pooled = pd.MultiIndex.from_arrays([rows.owners, codes]).isin(table.index[table["in_panel"]])
        if len(bare := np.setdiff1d(rows.owners[reported], rows.owners[pooled])):
            raise ValueError(
                f"Column {show(variant)} has no variant of patient {show_some(rows.ids[bare])} that is reported at "
                "every draw and not excluded. If only detected variants are listed, add rows of 0 for the others. "
                "If the panel changed, keep the draws of one panel."
            )
        values[~pooled, place] = np.nan
        _report(table.set_axis(_labelled(table.index, rows.ids, names)), marker)
    return replace(rows, values=values, measured=np.asarray(~np.isnan(values).all(axis=1)))


def _read_variants(rows: Rows, variant: Hashable) -> tuple[Ints, pd.Index]:
    column = find_column(rows.table, "variant", variant)
    codes, names = read_ids(column)
    if (nameless := rows.measured & (codes < 0)).any():
        refuse(nameless, column, variant, rows.owner, "every result needs its variant.")
    return codes, names


def _excluded(rows: Rows, codes: Ints, names: pd.Index, exclude: Any) -> Bools:
    items = [] if exclude is None else [exclude] if isinstance(exclude, tuple) else as_list(exclude)
    pairs = pd.MultiIndex([rows.ids, names], [rows.owners, codes])
    of_one, of_all = ([item for item in items if isinstance(item, tuple) == is_pair] for is_pair in (True, False))
    known = set(pairs.unique()) if of_one else set()
    if unknown := [item for item in of_one if item not in known] + [item for item in of_all if item not in names]:
        warnings.warn(f"exclude_variants has {show_some(unknown)}, which the table does not.", stacklevel=4)
    excluded: Bools = pairs.isin(of_all, level=1)
    return excluded | pairs.isin(of_one) if of_one else excluded


def _describe(rows: Rows, marker: int, codes: Ints, used: Bools) -> pd.DataFrame:
    """Return the table of `variant_table`, indexed by the positions of patients and variants."""
    exposure = 1.0 if rows.exposure is None else rows.exposure[:, marker]
    cells = {"patient": rows.owners, "variant": codes, "time": rows.times, "value": rows.values[:, marker]}
    results = pd.DataFrame(cells | {"exposure": exposure})[used]
    sums = results.groupby(["patient", "variant", "time"]).sum()
    levels = (sums["value"] / sums["exposure"]).groupby(["patient", "variant"])
    table = levels.agg(n_draws="size", lowest="min", median="median", highest="max")
    patients = table.index.get_level_values("patient")
    in_panel = table["n_draws"] == results.groupby("patient")["time"].nunique().loc[patients].to_numpy()
    is_level = (table["lowest"] > 0) & (table["highest"] <= STEADY_FOLD * table["lowest"])
    others_move = (in_panel & ~is_level).groupby("patient").transform("any")
    typical = table["median"].where(in_panel)
    return table.assign(
        in_panel=in_panel,
        share=typical / typical.groupby("patient").transform("sum"),
        steady=in_panel & is_level & others_move & (table["n_draws"] >= FEWEST_STEADY_DRAWS),
    )


def _labelled(positions: pd.MultiIndex, ids: pd.Index, names: pd.Index) -> pd.MultiIndex:
    return pd.MultiIndex.from_arrays([ids[positions.get_level_values(0)], names[positions.get_level_values(1)]])


def _report(table: pd.DataFrame, marker: Any) -> None:
    if len(partial := table.index[~table["in_panel"]]):
        warnings.warn(
            f"Left out of {show(marker)}, because some of the patient's draws do not report them: the variants "
            f"{show_some(partial)}. If a missing row means 'not detected', add it with a 0. See variant_table.",
            stacklevel=4,
        )
    steady = table[table["steady"]]
    if len(hiding := steady.index[steady["share"].groupby(level=0).transform("sum") > 0.5]):
        warnings.warn(
            f"Most of a patient's {show(marker)} comes from steady variants, which can hide a relapse in the rest: "
            f"{show_some(hiding)}. Review them in variant_table, and leave them out with exclude_variants.",
            stacklevel=4,
        )
