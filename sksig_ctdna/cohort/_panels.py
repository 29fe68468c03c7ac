"""Pooling a patient's variants, so that a draw's level depends on no later draw."""

import warnings
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._core.messages import argument
from .._core.types import Bools, Floats, Ints
from ._columns import as_list, find_column, refuse, show, show_some
from ._ids import read_ids
from ._rows import Rows

_DRAW, _VARIANT = ["patient", "time"], ["patient", "variant"]


def on_first_panels(rows: Rows, variant: Hashable, exclude: Any) -> Rows:
    """Keep the variants of each patient's first draw, and allow for those that a later draw does not report."""
    codes, names = read_variants(rows, variant)
    wanted = ~_excluded(rows, codes, names, exclude)
    if len(bare := np.setdiff1d(rows.owners[rows.measured], rows.owners[rows.measured & wanted])):
        raise ValueError(argument("exclude_variants") + f" leaves patient {show_some(rows.ids[bare])} no variant.")
    values, exposure = np.full_like(rows.values, np.nan), np.ones_like(rows.values)
    for place, label in enumerate(rows.labels):
        results = variant_results(rows, place, codes, names, wanted)
        if len(late := results[~results["in_panel"]]):
            warnings.warn(
                f"Left out of {show(label)}, because the patient's first draw does not report them: the variants "
                f"{_named(late, rows, names)}. If a missing row means 'not detected', add it with a 0.",
                stacklevel=3,
            )
        panel = results[results["in_panel"]]
        scale, is_complete = _exposure_scale(panel)
        if not is_complete.all():
            _warn_of_gaps(panel, scale, is_complete, rows, label)
        values[panel.index, place] = np.where(np.isnan(scale), np.nan, panel["value"])
        exposure[panel.index, place] = panel["exposure"] * scale
    return replace(rows, values=values, exposure=exposure)


def read_variants(rows: Rows, variant: Hashable) -> tuple[Ints, pd.Index]:
    """Return each row's position among the names of the variants, and those names."""
    column = find_column(rows.table, "variant", variant)
    codes, names = read_ids(column)
    if (nameless := rows.measured & (codes < 0)).any():
        refuse(nameless, column, variant, rows.owner, "every result needs its variant.")
    return codes, names


def variant_results(rows: Rows, marker: int, codes: Ints, names: pd.Index, wanted: Bools) -> pd.DataFrame:
    """Return one marker's results in order of time, indexed by row, and whether the first draw has their variant."""
    exposure = 1.0 if rows.exposure is None else rows.exposure[:, marker]
    cells = {"patient": rows.owners, "time": rows.times, "variant": codes, "value": rows.values[:, marker]}
    called = False if rows.called is None else rows.called[:, marker]
    results = pd.DataFrame(cells | {"exposure": exposure, "called": called})[wanted].dropna()
    results = results.sort_values(list(results.columns))
    if (is_copy := results.duplicated()).any():
        copied = _named(results[is_copy], rows, names)
        warnings.warn(f"Identical rows of a variant at one draw were counted once: {copied}.", stacklevel=4)
        results = results[~is_copy]
    if (is_repeat := results.duplicated([*_DRAW, "variant"])).any():
        warnings.warn(
            f"Variants that are listed twice at one draw, with different results, were added up as replicates: "
            f"{_named(results[is_repeat], rows, names)}. If a row was replaced by a corrected one, remove it.",
            stacklevel=4,
        )
    first_seen, first_draw = (results.groupby(keys)["time"].transform("min") for keys in (_VARIANT, "patient"))
    return results.assign(in_panel=first_seen == first_draw)


def _exposure_scale(panel: pd.DataFrame) -> tuple[Floats, Bools]:
    """Return what each result's exposure is multiplied by, and whether its draw reports the whole panel.

    Where a draw lacks some variants, the factor is the level of those that it has, relative to that of the whole panel,
    in the earlier complete draws. It is NaN if the draw tells nothing: it lacks all that were ever detected, and finds
    nothing in the rest.
    """
    n_reported, n_in_panel = (panel.groupby(keys)["variant"].transform("nunique") for keys in (_DRAW, "patient"))
    is_complete = (n_reported == n_in_panel).to_numpy()
    known = panel[["value", "exposure"]].mul(is_complete, axis=0)

    def level_so_far(keys: list[str]) -> pd.Series:
        sums = known.groupby([panel[key] for key in keys]).cumsum()
        return sums["value"] / sums["exposure"]

    def draw_total(column: pd.Series) -> pd.Series:
        return column.groupby([panel[key] for key in _DRAW]).transform("sum")

    of_panel = level_so_far(["patient"])
    of_reported = draw_total(level_so_far(_VARIANT) * panel["exposure"]) / draw_total(panel["exposure"])
    is_blind = (of_panel > 0) & (draw_total(panel["value"] + panel["called"]) == 0)
    scale = np.select([is_complete, of_reported > 0, is_blind], [1.0, of_reported / of_panel, np.nan], 1.0)
    return scale, is_complete


def _warn_of_gaps(panel: pd.DataFrame, scale: Floats, is_complete: Bools, rows: Rows, label: Any) -> None:
    patients = rows.ids[panel["patient"][~is_complete].unique()]
    n_blind = len(panel[np.isnan(scale)].drop_duplicates(_DRAW))
    blind = f" Draws that report no variant ever detected in the patient were left out ({n_blind:,})." * bool(n_blind)
    warnings.warn(
        f"Some draws of patient {show_some(patients)} lack variants that their first draw reports, so their "
        f"{show(label)} rests on the others.{blind} If a missing row means 'not detected', add it with a 0.",
        stacklevel=4,
    )


def _excluded(rows: Rows, codes: Ints, names: pd.Index, exclude: Any) -> Bools:
    items = [] if exclude is None else [exclude] if isinstance(exclude, tuple) else as_list(exclude)
    pairs = pd.MultiIndex([rows.ids, names], [rows.owners, codes])
    of_one, of_all = ([item for item in items if isinstance(item, tuple) == is_pair] for is_pair in (True, False))
    known = set(pairs.unique()) if of_one else set()
    if unknown := [item for item in of_one if item not in known] + [item for item in of_all if item not in names]:
        warnings.warn(
            argument("exclude_variants") + f" has {show_some(unknown)}, which the table does not.", stacklevel=4
        )
    excluded: Bools = pairs.isin(of_all, level=1)
    return excluded | pairs.isin(of_one) if of_one else excluded


def _named(results: pd.DataFrame, rows: Rows, names: pd.Index) -> str:
    pairs = results.drop_duplicates(_VARIANT)
    return show_some(pd.MultiIndex.from_arrays([rows.ids[pairs["patient"]], names[pairs["variant"]]]))
