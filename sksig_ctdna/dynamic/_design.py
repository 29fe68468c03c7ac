"""From draws and covariates to the standardised matrix of the regression: one column a draw."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from .._core.types import Floats
from ..cohort import Draws, show_some
from ._covariates import Covariate
from ._history import MarkerScale, marker_terms, measured_draws
from ._terms import Kind, Term

# The standard deviation of an even split. Its own would let a rare indicator escape the prior.
_INDICATOR_SPREAD = 0.5
# The terms have no unit, so one that varies less than this varies by rounding alone.
_NO_SPREAD = 1e-9


@dataclass(frozen=True)
class Column:
    """One standardised term."""

    #: Its place among all the terms. Those that were constant in `fit` have no column.
    term: int
    source: str
    kind: Kind
    part: str
    mean: float
    spread: float


@dataclass(frozen=True, eq=False)
class Design:
    """All that turns a patient's draws and covariates into features."""

    #: "history", "level" or "last value".
    features: str
    half_life: float
    #: The clock is log(1 + time / horizon), less `clock_mean`. It stops at `last_time`.
    horizon: float
    clock_mean: float
    last_time: float
    markers: tuple[MarkerScale, ...]
    covariates: tuple[Covariate, ...]
    columns: tuple[Column, ...] = ()

    @classmethod
    def learn(
        cls, draws: Draws, table: pd.DataFrame, features: str, horizon: float, half_life: float
    ) -> tuple[Self, Floats]:
        """Learn the scales from the draws before the event. Return their matrix too."""
        markers = [measured_draws(draws, place) for place in range(len(draws.markers))]
        if absent := [marker.markers[0] for marker in markers if not len(marker.times)]:
            raise ValueError(f"{show_some(absent)} was never measured before a patient's event or censoring. Drop it.")
        times = draws.times.clip(0)
        design = cls(
            features,
            half_life,
            horizon,
            float(np.log1p(times / horizon).mean()),
            float(times.max()),
            tuple(map(MarkerScale.of, markers)),
            tuple(Covariate.of(column) for _, column in table.items()),
        )
        terms = list(design._terms(draws, design.read_covariates(table)))
        columns = (_standardise(place, term) for place, term in enumerate(terms))
        design = replace(design, columns=tuple(filter(None, columns)))
        return design, design._stack(terms)

    def read_covariates(self, table: pd.DataFrame) -> list[Floats]:
        """Return each covariate's values, by patient."""
        if absent := [covariate.name for covariate in self.covariates if covariate.name not in table.columns]:
            raise ValueError(f"X lacks the columns {show_some(absent)}, which it had in fit.")
        return [covariate.read(table[covariate.name]) for covariate in self.covariates]

    def matrix(self, draws: Draws, covariates: Sequence[Floats]) -> Floats:
        """Return (1 + columns) × draws: ones, and then the terms. What is not known is at its mean, which is 0."""
        return self._stack(list(self._terms(draws, covariates)))

    def _terms(self, draws: Draws, covariates: Sequence[Floats]) -> Iterator[Term]:
        clock = np.log1p(draws.times.clip(0, self.last_time) / self.horizon) - self.clock_mean
        for place, scale in enumerate(self.markers):
            yield from marker_terms(draws, place, scale, clock, self.features, self.half_life)
        for values in (clock, clock**2, draws.times < 0):
            yield Term("", "time", "time of the draw", values)
        for covariate, values in zip(self.covariates, covariates, strict=True):
            yield from covariate.terms(np.repeat(values, draws.lengths))

    def _stack(self, terms: Sequence[Term]) -> Floats:
        matrix = np.empty((1 + len(self.columns), len(terms[0].values)))
        matrix[0] = 1
        for row, column in zip(matrix[1:], self.columns, strict=True):
            np.subtract(terms[column.term].values, column.mean, out=row)
            row /= column.spread
            row[np.isnan(row)] = 0
        return matrix


def _standardise(place: int, term: Term) -> Column | None:
    known = term.values[~np.isnan(term.values)]
    if (spread := float(known.std()) if len(known) else 0) < _NO_SPREAD:
        return None
    spread = _INDICATOR_SPREAD if known.dtype == bool else spread
    return Column(place, term.source, term.kind, term.part, float(known.mean()), spread)
