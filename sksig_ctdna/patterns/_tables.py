"""The tables that describe a card, its rules and its groups."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd

from .._core.types import Bools
from ..cohort import Covariate
from ..stats import OF_INTEREST
from ._sample import Sample
from .scorecard import Scorecard
from .search import describe, meets
from .significance import Listed


@dataclass(frozen=True)
class RuleRow:
    """A row of `descriptions_` or `significant_`."""

    rule: str
    risk: str
    points: int
    patients: int
    events: int
    gray_statistic: float
    p_adjusted: float


def card_table(card: Scorecard) -> pd.DataFrame:
    """Return a block of rows for each item, the last of them for a missing value."""
    rows = []
    for item in card.items:
        name, bands = card.name(item), [(band.label, band.points) for band in card.bands(item)]
        rows += [(name, *band, len(item.uses) > 1) for band in (*bands, ("missing", item.missing_points))]
    table = pd.DataFrame(rows, columns=["variable", "band", "points", "interaction"])
    return table.astype({"points": np.int64, "interaction": bool})


def scoring_rows(card: Scorecard, sample: Sample) -> tuple[RuleRow, ...]:
    """Return a row for each band that scores, and for each rule, with the points that meeting it adds."""
    sets = list(card.scoring_sets(sample.values))
    return _rows([(s.rule, s.points, s.p_adjusted) for s in sets], [s.members for s in sets], sample)


def listed_rows(found: Sequence[Listed], features: Sequence[Covariate], sample: Sample) -> tuple[RuleRow, ...]:
    """Return a row for each description, with 1 or -1 for its points."""
    labels = [(describe(d.conditions, features), 1 if d.is_higher else -1, d.p_adjusted) for d in found]
    return _rows(labels, [meets(description.conditions, sample.values) for description in found], sample)


def rule_table(rows: Sequence[RuleRow]) -> pd.DataFrame:
    """Return the rows as a frame, whose columns have their types even if it is empty."""
    return pd.DataFrame(
        {f.name: pd.Series([getattr(row, f.name) for row in rows], dtype=f.type) for f in fields(RuleRow)}
    )


def group_table(cuts: Sequence[int], columns: Mapping[str, Any]) -> pd.DataFrame:
    """Return a row per group: its range of points, and then the columns."""
    ranges = list(map(_points_range, (0, *cuts), (*cuts, None)))
    return pd.DataFrame({"points": ranges, **columns}, index=pd.RangeIndex(len(ranges), name="group"))


def _rows(
    labels: Sequence[tuple[str, int, float | None]], sets: Sequence[Bools], sample: Sample
) -> tuple[RuleRow, ...]:
    members = np.array(sets, bool).reshape(-1, len(sample))
    figures = (
        members.sum(axis=1),
        members[:, sample.status == OF_INTEREST].sum(axis=1),
        sample.gray.statistics(members, 2),
    )
    return tuple(
        RuleRow(
            rule, "higher" if points > 0 else "lower", points, patients, events, statistic, np.nan if p is None else p
        )
        for (rule, points, p), patients, events, statistic in zip(labels, *(a.tolist() for a in figures), strict=True)
    )


def _points_range(low: int, next_low: int | None) -> str:
    if next_low is None:
        return f"{low} or more" if low else "any"
    return str(low) if next_low == low + 1 else f"{low} to {next_low - 1}"
