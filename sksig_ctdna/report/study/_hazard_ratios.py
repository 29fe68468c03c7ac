"""Tables of hazard ratios side by side, and what they say of the marker."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ..._core.words import interval, listed, pvalue
from .._document import Table

ALONE, ADJUSTED, FINE_GRAY, SCHEDULE = "Univariable", "Multivariable", "Fine-Gray", "With the number of draws"
_RATIO = ["hazard_ratio", "lower", "upper"]
_LEVEL = 0.05


def ratio_cells(ratios: Mapping[str, pd.DataFrame], caption: str) -> Table:
    """Return a row for each term, and a column for each model."""
    shown = {name: table for name, table in ratios.items() if name != SCHEDULE}
    first, fullest = next(iter(shown.values())), shown.get(ADJUSTED, next(iter(shown.values())))
    cells = {
        "Variable": first["variable"].mask(first["variable"].duplicated(), ""),
        "": first["level"],
        "Events / patients": [f"{row.events:,}/{row.patients:,}" for row in first.itertuples()],
    }
    for name, table in shown.items():
        cells[name] = table.reindex(first.index).apply(ratio_text, axis=1)
    for heading, column in (("p", "pvalue"), ("PH p", "proportional_pvalue")):
        cells[heading] = ["" if np.isnan(p) else pvalue(p) for p in fullest[column].reindex(first.index)]
    whose = " of the multivariable model" if ADJUSTED in shown else ""
    caption += (
        f", with 95% confidence intervals. A number's ratio is for one unit more. The p-values are those{whose} for "
        "the ratio and, under PH, for its being constant in time."
    )
    missing = first[first["missing"] > 0].drop_duplicates("variable")
    if len(missing):
        own = fullest[fullest["variable"] == fullest["variable"].iloc[0]]
        caption += f" That model had {own['patients'].sum():,} patients and {own['events'].sum():,} events." * bool(
            whose
        )
        caption += f" Missing: {listed(f'{row.variable} in {row.missing:,}' for row in missing.itertuples())}."
    return Table(caption, pd.DataFrame(cells, first.index), n_labels=2)


def ratio_text(row: pd.Series) -> str:
    """Write a hazard ratio with its limits, or why there is none."""
    if row["note"] == "reference":
        return "1 (reference)"
    reason = f" ({row['note']})" if isinstance(row["note"], str) and row["note"] else ""
    return f"none{reason}" if np.isnan(row["hazard_ratio"]) else interval(row[_RATIO].to_numpy(float))


def ratio_finding(ratios: Mapping[str, pd.DataFrame], subject: str, covariates: Sequence[str], scope: str) -> list[str]:
    """Give the marker's ratio in each Cox model, and say if the fullest of them leaves it no clear effect."""
    rows = {name: _marker_row(table) for name, table in ratios.items() if name != FINE_GRAY}
    rows = {name: row for name, row in rows.items() if not np.isnan(row["hazard_ratio"])}
    if not rows:
        return [f"{scope}, no hazard ratio exists for {subject}: a group has no patients or no events."]
    given = f" given {listed(covariates)}" if covariates else ""
    conditions = {ALONE: " alone" * (len(rows) > 1), SCHEDULE: f"{' also' * bool(given)} given the number of draws"}
    sizes = [
        interval(row[_RATIO].to_numpy(float), name="95% CI") + conditions.get(name, given) for name, row in rows.items()
    ]
    findings, fullest = [f"{scope}, the hazard ratio of {subject} was {listed(sizes)}."], list(rows.values())[-1]
    changes_sides = len({row["hazard_ratio"] > 1 for row in rows.values()}) > 1
    if fullest["pvalue"] > _LEVEL or changes_sides:
        findings.append("That is no clear gain over no marker.")
    elif rows.get(ADJUSTED, next(iter(rows.values())))["proportional_pvalue"] < _LEVEL:
        findings.append("The ratio is not constant in time, so read it as an average.")
    return findings


def _marker_row(table: pd.DataFrame) -> pd.Series:
    """Return the last row of the first variable, which for a status is that of the positive patients."""
    row = table[table["variable"] == table["variable"].iloc[0]].iloc[-1]
    return row.mask(row.index.isin(_RATIO)) if row["note"] == "reference" else row
