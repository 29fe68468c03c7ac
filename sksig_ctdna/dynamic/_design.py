"""From draws and covariates to the standardised matrix of the regression: one column a draw."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Self

import numpy as np

from .._core.parameters import check_number, check_positive
from .._core.types import Array, Floats
from ..cohort import Covariate, Draws, show_some
from ._history import CHANGES, LEVEL, MarkerScale, marker_quantities, measured_draws
from ._normal_scores import NormalScores
from ._terms import BASELINE, BEFORE_TIME_ZERO, CLOCK, Quantity, Term

#: The time of a fit grows with the cube of the terms, and no cohort has the events to estimate more than this many.
MAX_TERMS = 1500
# The standard deviation of an even split. With its own, a rare indicator would get a very wide prior.
_INDICATOR_SPREAD = 0.5
# The terms have no unit, so one that varies less than this varies by rounding alone.
_NO_SPREAD = 1e-9


@dataclass(frozen=True, eq=False)
class Design:
    """All that turns a patient's draws and covariates into terms."""

    #: The clock is log(1 + time / horizon), less `clock_mean`. It stops at `last_time`.
    horizon: float
    clock_mean: float
    last_time: float
    #: Of the recent mean. None if no term reads the earlier draws.
    half_life: float | None
    #: In the order of the markers of the draws.
    markers: Mapping[str, MarkerScale]
    covariates: tuple[Covariate, ...]
    #: By name. A covariate that has none gets an indicator for each of its values.
    covariate_scores: Mapping[str, NormalScores]
    terms: tuple[Term, ...] = ()

    @classmethod
    def learn(
        cls,
        draws: Draws,
        covariates: Sequence[Covariate],
        values: Floats,
        of_markers: Sequence[str],
        horizon: float,
        half_life: float,
    ) -> tuple[Self, Floats]:
        """Learn the scales from the draws before the event, and return their matrix too.

        `values` is covariates × patients, and `of_markers` names the quantities that each marker contributes.
        """
        measured = {name: measured_draws(draws, place) for place, name in enumerate(draws.markers)}
        if absent := [name for name, marker in measured.items() if not len(marker.times)]:
            raise ValueError(f"{show_some(absent)} was never measured before a patient's event or censoring. Drop it.")
        times = draws.times.clip(0)
        design = cls(
            horizon,
            float(np.log1p(times / horizon).mean()),
            float(times.max()),
            half_life if set(of_markers) & set(CHANGES) else None,
            {name: MarkerScale.of(marker) for name, marker in measured.items()},
            tuple(covariates),
            {
                covariate.name: NormalScores.of(known)
                for covariate, column in zip(covariates, values, strict=True)
                if covariate.ordered and len(np.unique(known := column[~np.isnan(column)])) > 2
            },
        )
        quantities = design._quantities(draws, values)
        products: list[tuple[Quantity, ...]] = []
        for marker in draws.markers:
            products += [(Quantity("marker", marker, name),) for name in of_markers]
            if "normal score" in of_markers:  # a level before surgery or treatment means something else than after it
                products.append((Quantity("marker", marker, "normal score"), BASELINE))
        products += [(CLOCK,), (CLOCK, CLOCK), (BASELINE,)]
        products += [(quantity,) for quantity in quantities if quantity.subject == "covariate"]
        terms = (_standardise(factors, _product(factors, quantities)) for factors in products)
        design = replace(design, terms=tuple(filter(None, terms)))
        check_size(len(design.terms))
        return design, design._stack(quantities)

    def matrix(self, draws: Draws, values: Floats) -> Floats:
        """Return (1 + terms) × draws: ones, and then the terms. `values` is covariates × patients."""
        return self._stack(self._quantities(draws, values))

    def as_state(self) -> dict[str, Any]:
        """Return what a locked model stores."""
        return {
            "horizon": self.horizon,
            "clock_mean": self.clock_mean,
            "last_time": self.last_time,
            "half_life": self.half_life,
            "markers": {name: scale.as_state() for name, scale in self.markers.items()},
            "covariates": [covariate.as_state() for covariate in self.covariates],
            "covariate_scores": {name: scores.as_state() for name, scores in self.covariate_scores.items()},
            "terms": [term.as_state() for term in self.terms],
        }

    @classmethod
    def from_state(cls, state: dict[str, Any], markers: Sequence[str]) -> Self:
        """Undo `as_state`, for draws with these markers."""
        design = cls(
            check_positive("horizon", state["horizon"]),
            check_number("clock_mean", state["clock_mean"]),
            check_number("last_time", state["last_time"], 0),
            None if state["half_life"] is None else check_positive("half_life", state["half_life"]),
            {name: MarkerScale.from_state(state["markers"][name]) for name in markers},
            tuple(map(Covariate.from_state, state["covariates"])),
            {name: NormalScores.from_state(scores) for name, scores in state["covariate_scores"].items()},
            tuple(map(Term.from_state, state["terms"])),
        )
        of_markers = LEVEL if design.half_life is None else LEVEL + CHANGES
        known = {CLOCK, BASELINE, BEFORE_TIME_ZERO}
        known |= design._covariate_quantities(np.empty((len(design.covariates), 0))).keys()
        known |= {Quantity("marker", marker, name) for marker in markers for name in of_markers}
        if unknown := [term.name for term in design.terms if not known.issuperset(term.factors)]:
            raise ValueError(f"it has the term {show_some(unknown)}, which cannot be computed")
        return design

    def _quantities(self, draws: Draws, values: Floats) -> dict[Quantity, Array]:
        quantities: dict[Quantity, Array] = {
            CLOCK: np.log1p(draws.times.clip(0, self.last_time) / self.horizon) - self.clock_mean,
            BASELINE: draws.times <= 0,
            BEFORE_TIME_ZERO: draws.times < 0,
        }
        for place, (marker, scale) in enumerate(self.markers.items()):
            for name, by_draw in marker_quantities(draws, place, scale, self.half_life).items():
                quantities[Quantity("marker", marker, name)] = by_draw
        lengths = draws.lengths
        for quantity, by_patient in self._covariate_quantities(values).items():
            quantities[quantity] = np.repeat(by_patient, lengths)
        return quantities

    def _covariate_quantities(self, values: Floats) -> dict[Quantity, Array]:
        quantities: dict[Quantity, Array] = {}
        for covariate, column in zip(self.covariates, values, strict=True):
            own: dict[str, Array]
            if covariate.name in self.covariate_scores:
                own = {"normal score": self.covariate_scores[covariate.name].apply(column)}
            elif covariate.categories is None:
                own = {f"is {value:.15g}": column == value for value in covariate.span or ()}
            else:
                own = {f"is {category}": column == place for place, category in enumerate(covariate.categories)}
            for name, by_patient in (own | {"missing": np.isnan(column)}).items():
                quantities[Quantity("covariate", covariate.name, name)] = by_patient
        return quantities

    def _stack(self, quantities: Mapping[Quantity, Array]) -> Floats:
        matrix = np.empty((1 + len(self.terms), len(quantities[CLOCK])))
        matrix[0] = 1
        for row, term in zip(matrix[1:], self.terms, strict=True):
            np.subtract(_product(term.factors, quantities), term.mean, out=row)
            row /= term.spread
            row[np.isnan(row)] = 0
        return matrix


def check_size(n_terms: int) -> None:
    """Refuse a model that is too large."""
    if n_terms > MAX_TERMS:
        raise ValueError(
            f"The model would have {n_terms:,} terms or more, and the limit is {MAX_TERMS:,}. A marker has up to "
            f"{len(LEVEL + CHANGES) + 1}, a numeric covariate one, and any other one a category. Use fewer of them."
        )


def _product(factors: Sequence[Quantity], quantities: Mapping[Quantity, Array]) -> Array:
    return reduce(np.multiply, (quantities[factor] for factor in factors))


def _standardise(factors: tuple[Quantity, ...], values: Array) -> Term | None:
    """Return the term that has these values in `fit`, or None if they are constant."""
    known = values[~np.isnan(values)]
    if (spread := float(known.std()) if len(known) else 0) < _NO_SPREAD:
        return None
    return Term(factors, float(known.mean()), _INDICATOR_SPREAD if known.dtype == bool else spread)
