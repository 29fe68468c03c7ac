"""A description of each patient's variants."""

from collections.abc import Hashable
from typing import Any

import pandas as pd

from ._columns import as_list
from ._panels import read_variants, variant_results
from ._results import describe_markers
from ._rows import one_visit_a_day, read_rows

# A steady variant stays within this factor: more than the counting noise of 20 reads, and far less than a relapse.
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
    origin: Hashable | None = None,
    detected: Hashable | None = None,
    not_detected: Any = None,
    missing: Any = None,
    failed: Any = None,
) -> pd.DataFrame:
    """Describe each patient's variants, to show which are pooled and how each has moved.

    The table looks at whole series, so it is for review and not for choosing variants. A steady variant is often the
    tumour's own, in a patient who does not respond. Only the sequencing of white blood cells shows which come from
    clonal haematopoiesis or the germline (Razavi et al.).

    Parameters
    ----------
    draws, patient, time, values, variant, exposure, values_are, time_format, origin, detected
        As in `to_trajectories`, for one marker.
    not_detected, missing, failed
        As in `to_trajectories`, for one marker.

    Returns
    -------
    DataFrame
        Indexed by patient and variant. ``n_draws`` counts the draws that report the variant, and ``in_panel`` says
        whether the first draw does. ``lowest``, ``median`` and ``highest`` are its levels, and ``share`` is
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
    >>> variants = sg.variant_table(draws, patient="id", time="day", values="count", variant="gene")
    >>> variants[["lowest", "highest", "in_panel"]]
               lowest  highest  in_panel
    id gene
    A  DNMT3A   380.0    410.0      True
       KRAS       0.0     40.0      True
    """
    if len(as_list(values)) != 1:
        raise ValueError(f"values must name one column, got {values!r}.")
    rows = read_rows(
        draws,
        describe_markers(values, exposure, detected, values_are),
        patient=patient,
        time=time,
        origin=origin,
        time_format=time_format,
        not_detected=not_detected,
        missing=missing,
        failed=failed,
    )
    codes, names = read_variants(rows, variant)
    table = _describe(variant_results(one_visit_a_day(rows), 0, codes, names, rows.measured))
    patients, variants = (table.index.get_level_values(level) for level in ("patient", "variant"))
    return table.set_axis(pd.MultiIndex.from_arrays([rows.ids[patients], names[variants]]))


def _describe(results: pd.DataFrame) -> pd.DataFrame:
    sums = results.groupby(["patient", "variant", "time"])[["value", "exposure"]].sum()
    levels = (sums["value"] / sums["exposure"]).groupby(["patient", "variant"])
    table = levels.agg(n_draws="size", lowest="min", median="median", highest="max")
    in_panel = results.groupby(["patient", "variant"])["in_panel"].any()
    is_level = (table["lowest"] > 0) & (table["highest"] <= STEADY_FOLD * table["lowest"])
    others_move = (in_panel & ~is_level).groupby("patient").transform("any")
    typical = table["median"].where(in_panel)
    return table.assign(
        in_panel=in_panel,
        share=typical / typical.groupby("patient").transform("sum"),
        steady=in_panel & is_level & others_move & (table["n_draws"] >= FEWEST_STEADY_DRAWS),
    )
