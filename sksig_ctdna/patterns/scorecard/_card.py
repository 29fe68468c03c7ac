"""The scorecard, which is all that `predict` uses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..._core.types import Bools, Floats, Ints
from ...cohort import Covariate, read_covariates
from ..search import Condition, describe, meets, write_categories, write_interval


class Band(NamedTuple):
    """A row of the card."""

    #: As it stands beside its variable's name, and as it stands alone.
    label: str
    rule: str
    points: int


class ScoringSet(NamedTuple):
    """The patients who meet a rule or lie in a band, and the points that this adds."""

    rule: str
    points: int
    members: Bools
    uses: set[int]
    p_adjusted: float | None


@dataclass(frozen=True)
class Variable:
    """One feature, in bands."""

    #: Its place among the card's features.
    feature: int
    #: The largest number of each band but the last. Categories have none.
    bounds: tuple[float, ...]
    #: By band, or by category.
    points: tuple[int, ...]
    missing_points: int

    @property
    def uses(self) -> set[int]:
        """The features that it reads."""
        return {self.feature}

    def known_points(self, values: Floats) -> Floats:
        """Return each patient's points, or NaN where the value is missing, given features × patients."""
        column, edges = values[self.feature], self.bounds or np.arange(len(self.points) - 1)
        return np.where(np.isnan(column), np.nan, np.take(self.points, np.searchsorted(edges, column)))

    def name(self, features: Sequence[Covariate]) -> object:
        """Return the column's label."""
        return features[self.feature].name

    def bands(self, features: Sequence[Covariate]) -> list[Band]:
        """Return the rows, apart from that for a missing value."""
        name, categories = self.name(features), features[self.feature].categories
        if categories is None:
            ends = zip((None, *self.bounds), (*self.bounds, None), strict=True)
            rules = [write_interval(features[self.feature], low, high) for low, high in ends]
            return list(map(Band, rules, rules, self.points))
        by_points: dict[int, list[str]] = {points: [] for points in sorted(self.points)}
        for category, points in zip(categories, self.points, strict=True):
            by_points[points].append(category)
        rules = [write_categories(name, kept) for kept in by_points.values()]
        return list(map(Band, rules, rules, by_points))


@dataclass(frozen=True)
class Rule:
    """A conjunction: an interaction, or a rule of the published procedure."""

    conditions: tuple[Condition, ...]
    #: For patients who do not meet it, and for those who do.
    points: tuple[int, int]
    #: For those of whom that is unknown.
    missing_points: int
    #: None if it was not tested as such.
    p_adjusted: float | None = None

    @property
    def uses(self) -> set[int]:
        """The features that it reads."""
        return {condition.feature for condition in self.conditions}

    def known_points(self, values: Floats) -> Floats:
        """Return each patient's points, or NaN where a missing value leaves them open, given features × patients."""
        return self.points[0] + (self.points[1] - self.points[0]) * rule_met(self.conditions, values)

    def name(self, features: Sequence[Covariate]) -> object:
        """Return the conjunction in words."""
        return describe(self.conditions, features)

    def bands(self, features: Sequence[Covariate]) -> list[Band]:
        """Return the rows, apart from that for a missing value."""
        text = describe(self.conditions, features)
        return [Band("no", f"not ({text})", self.points[0]), Band("yes", text, self.points[1])]


@dataclass(frozen=True)
class Scorecard:
    """With no items, it puts everyone in one group."""

    #: The columns that its items refer to by place. There may be others among them.
    features: tuple[Covariate, ...]
    items: tuple[Variable | Rule, ...] = ()
    #: The lowest total of each group but the first.
    cuts: tuple[int, ...] = ()
    #: Whether a band with one value is written "x = 0", and not "x <= 0". A locked card keeps its wording.
    names_single_values: bool = True

    @property
    def uses(self) -> list[int]:
        """The features that it reads."""
        return sorted({place for item in self.items for place in item.uses})

    def name(self, item: Variable | Rule) -> object:
        """Return a variable's label, or a rule in words."""
        return item.name(self._for_wording())

    def bands(self, item: Variable | Rule) -> list[Band]:
        """Return an item's rows, apart from that for a missing value."""
        return item.bands(self._for_wording())

    def _for_wording(self) -> Sequence[Covariate]:
        return self.features if self.names_single_values else [replace(each, span=None) for each in self.features]

    def read(self, table: pd.DataFrame) -> Floats:
        """Return features × patients, with NaN for the features that the card does not use."""
        values = np.full((len(self.features), len(table)), np.nan)
        values[self.uses] = read_covariates([self.features[place] for place in self.uses], table)
        return values

    def known_points(self, values: Floats) -> Floats:
        """Return patients × items, with NaN where a value is missing."""
        return np.array([item.known_points(values) for item in self.items]).reshape(-1, values.shape[1]).T

    def points(self, values: Floats) -> Ints:
        """Return patients × items."""
        known = self.known_points(values)
        return np.where(np.isnan(known), [item.missing_points for item in self.items], known).astype(np.int64)

    def scoring_sets(self, values: Floats) -> Iterator[ScoringSet]:
        """Yield each rule, and each band that scores, given features × patients."""
        for item in self.items:
            if isinstance(item, Rule):
                text, added = str(self.name(item)), item.points[1] - item.points[0]
                yield ScoringSet(text, added, meets(item.conditions, values), item.uses, item.p_adjusted)
                continue
            column, points = values[item.feature], item.known_points(values)
            for place, band in enumerate(self.bands(item)):
                in_band = np.searchsorted(item.bounds, column) == place if item.bounds else True
                if band.points:
                    yield ScoringSet(band.rule, band.points, (points == band.points) & in_band, item.uses, None)

    def groups(self, values: Floats) -> Ints:
        """Return each patient's group."""
        return self.group_of(self.points(values).sum(axis=1))

    def group_of(self, totals: Ints | Floats) -> Ints:
        """Return the group of each total."""
        return np.searchsorted(self.cuts, totals, side="right")

    def possible_groups(self, values: Floats) -> tuple[Ints, Ints]:
        """Return each patient's group if every missing item had its fewest points, and if it had its most."""
        known = self.known_points(values)
        lowest, most = np.nansum(known, axis=1), np.array([max(item.points) for item in self.items])
        return self.group_of(lowest), self.group_of(lowest + np.isnan(known) @ most)


def rule_met(conditions: Sequence[Condition], values: Floats) -> Floats:
    """Return 1 where every condition holds, 0 where one is known to fail, and NaN for the other patients."""
    possible: Bools = np.ones(values.shape[1], bool)
    compared = {condition.feature for condition in conditions if condition.relation != "is known"}
    for condition in conditions:
        column = values[condition.feature]
        possible &= condition.holds(column) | (np.isnan(column) & (condition.feature in compared))
    return np.where(meets(conditions, values), 1.0, np.where(possible, np.nan, 0.0))
