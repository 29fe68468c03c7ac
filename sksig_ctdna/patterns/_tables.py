"""The tables that describe fitted rules and groups."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from .._core.types import Bools, Ints
from ..stats import COMPETING, OF_INTEREST, incidence_of
from ._features import Feature
from ._rules import Rule, fired
from ._sample import Sample


def rule_table(rules: Sequence[Rule], features: Sequence[Feature], sample: Sample) -> pd.DataFrame:
    """Return a row per rule, with Gray's own statistic for its patients against the rest."""
    members = fired(rules, sample.values)
    columns = {
        "rule": pd.Series([rule.text(features) for rule in rules], dtype=str),
        "risk": pd.Series(["higher" if rule.points > 0 else "lower" for rule in rules], dtype=str),
        "points": np.array([rule.points for rule in rules], np.int64),
        "patients": members.sum(axis=1),
        "events": (members & (sample.status == OF_INTEREST)).sum(axis=1),
        "gray_statistic": sample.gray.statistics(members, 2),
        "p_adjusted": np.array([rule.p_adjusted for rule in rules], np.float64),
    }
    return pd.DataFrame(columns)


def group_table(groups: Ints, cuts: Sequence[int], sample: Sample, horizon: float) -> pd.DataFrame:
    """Return a row per group: its points, size, events, and incidence at the horizon with a 95% interval."""
    rows = []
    for group, (low, next_low) in enumerate(zip((None, *cuts), (*cuts, None), strict=True)):
        status, duration = sample.status[groups == group], sample.duration[groups == group]
        estimates = [np.nan] * 3
        if len(status):
            curve = incidence_of(status, duration)
            estimates = [float(value) for value in (curve.evaluate(horizon), *curve.confidence_interval(horizon))]
        counts = len(status), np.sum(status == OF_INTEREST), np.sum(status == COMPETING)
        rows.append((_points_range(low, next_low), *counts, *estimates))
    columns = ["points", "patients", "events", "competing", "incidence", "lower", "upper"]
    return pd.DataFrame(rows, columns=columns).rename_axis("group")


def gray_table(groups: Ints, n_groups: int, sample: Sample, held_out: bool) -> pd.DataFrame:
    """Return Gray's test of all groups, and of each pair. It is NaN where no test exists."""
    comparisons = {"all groups": tuple(range(n_groups))} if n_groups > 1 else {}
    if n_groups > 2:
        comparisons |= {f"{low} vs {high}": (low, high) for low, high in combinations(range(n_groups), 2)}
    statistics = [
        _gray_statistic(groups, compared, np.isin(groups, compared), sample) for compared in comparisons.values()
    ]
    degrees = np.array([len(compared) - 1 for compared in comparisons.values()], np.int64)
    # The name keeps a p-value from the patients who defined the groups from passing for a valid one.
    columns = {
        "statistic": statistics,
        "df": degrees,
        "pvalue" if held_out else "optimistic_pvalue": chdtrc(degrees, statistics),
    }
    return pd.DataFrame(columns, index=pd.Index(comparisons, name="comparison"))


def _gray_statistic(groups: Ints, compared: tuple[int, ...], kept: Bools, sample: Sample) -> float:
    if not kept.any():
        return np.nan
    return float(sample.take(kept).gray.statistics(np.searchsorted(compared, groups[kept])[None], len(compared))[0])


def _points_range(low: int | None, next_low: int | None) -> str:
    if next_low is None:
        return "any" if low is None else f"{low} or more"
    if low is None:
        return f"{next_low - 1} or less"
    return str(low) if next_low == low + 1 else f"{low} to {next_low - 1}"
