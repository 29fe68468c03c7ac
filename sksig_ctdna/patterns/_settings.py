"""The grouper's parameters, checked and made concrete."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np

from .._core.parameters import check_choice, check_flags, check_integer, check_number, check_probability
from .._core.types import Floats
from ..stats import CORRECTIONS
from ._features import Feature
from ._preselection import MEASURES
from ._workers import Workers

PRINTED = "preselected_bonferroni"
MAX_PERMUTATIONS = 1_000_000
MAX_RULES = 50
MAX_GROUPS = 10


@dataclass(frozen=True)
class Settings:
    """See `PatternRiskGrouper` for the meaning of each."""

    n_groups: int
    max_conditions: int | None
    n_bins: int | str | None
    from_events: bool
    cutoffs: dict[str, float | None]
    max_preselected: int | None
    correction: str
    n_permutations: int
    alpha: float
    holdout: float | None
    drop_subsumed: bool
    simplify: bool
    combine: str
    max_rules: int
    horizon: float | None
    workers: Workers

    @classmethod
    def of(cls, grouper: Any) -> Self:
        """Check the parameters that do not depend on the data."""
        check_choice("correction", grouper.correction, ("permutation", *CORRECTIONS, "split", PRINTED))
        check_choice("generate_from", grouper.generate_from, ("all", "events"))
        check_choice("combine", grouper.combine, ("points", "union", "intersection"))
        check_flags(drop_subsumed=grouper.drop_subsumed, simplify=grouper.simplify, progress=grouper.progress)
        if grouper.n_jobs is not None:
            check_integer("n_jobs", grouper.n_jobs, -(2**16))
        if grouper.n_bins not in ("auto", None):
            check_integer("n_bins", grouper.n_bins, 2)
        holdout = 0.5 if grouper.holdout is None and grouper.correction == "split" else grouper.holdout
        settings = cls(
            n_groups=check_integer("n_groups", grouper.n_groups, 2, MAX_GROUPS),
            max_conditions=_optional(check_integer, "max_conditions", grouper.max_conditions, 1),
            n_bins=grouper.n_bins,
            from_events=grouper.generate_from == "events",
            cutoffs=_cutoffs(grouper.preselection, grouper.cutoff),
            max_preselected=_optional(check_integer, "max_preselected", grouper.max_preselected, 1),
            correction=grouper.correction,
            n_permutations=check_integer("n_permutations", grouper.n_permutations, 1, MAX_PERMUTATIONS),
            alpha=check_probability("alpha", grouper.alpha),
            holdout=_optional(check_probability, "holdout", holdout),
            drop_subsumed=grouper.drop_subsumed,
            simplify=grouper.simplify,
            combine=grouper.combine,
            max_rules=check_integer("max_rules", grouper.max_rules, 1, MAX_RULES),
            horizon=_optional(check_number, "horizon", grouper.horizon, 0),
            workers=Workers(grouper.n_jobs, grouper.progress),
        )
        settings._check_together()
        return settings

    def _check_together(self) -> None:
        if self.correction == "permutation" and self.alpha * (self.n_permutations + 1) < 1 - 1e-12:
            raise ValueError(
                f"n_permutations={self.n_permutations} can never reach alpha={self.alpha:g}. "
                f"Use at least {math.ceil(1 / self.alpha) - 1}."
            )
        if self.from_events and self.max_conditions is not None:
            raise ValueError("generate_from='events' belongs to the complete search. Pass max_conditions=None.")
        if self.from_events and self.correction not in ("split", PRINTED):
            raise ValueError(
                f"generate_from='events' makes the family depend on the outcome, which voids "
                f"correction={self.correction!r}. Use correction='split', or {PRINTED!r} to run the paper as printed."
            )
        if self.max_preselected is not None and not self.cutoffs:
            raise ValueError("max_preselected needs a measure to rank by. Name one in preselection.")


def smallest_size(name: str, size: Any, n_patients: int) -> int:
    """Return a number of patients, given one or a share of them."""
    if isinstance(size, Integral):
        return check_integer(name, size, 1)
    return math.ceil(check_probability(name, size) * n_patients - 1e-9)


def read_cut_points(cut_points: Any, features: Sequence[Feature]) -> dict[Any, Floats]:
    """Return the sorted cut-points of each numeric column that has some."""
    if not isinstance(cut_points, Mapping | None):
        raise TypeError(f"cut_points must be a dict such as {{'age': [6, 11]}}, got {cut_points!r}.")
    numeric, checked = [feature.name for feature in features if feature.categories is None], {}
    for name, points in (cut_points or {}).items():
        if name not in numeric:
            raise ValueError(f"cut_points has {name!r}, which is not a numeric column of X.")
        checked[name] = np.unique([check_number(f"cut_points[{name!r}]", point) for point in np.ravel(points)])
    return checked


def _optional(check: Any, name: str, value: Any, *bounds: float) -> Any:
    return None if value is None else check(name, value, *bounds)


def _cutoffs(preselection: Any, cutoff: Any) -> dict[str, float | None]:
    measures = [] if preselection is None else np.ravel(preselection).tolist()
    for measure in measures:
        check_choice("preselection", measure, MEASURES)
    if cutoff is not None and not isinstance(cutoff, Mapping):
        if len(measures) != 1:
            raise ValueError("One cutoff needs one measure in preselection. For several, pass a dict by measure.")
        cutoff = {measures[0]: cutoff}
    for measure in cutoff or {}:
        check_choice("a key of cutoff", measure, measures)
    return {measure: _optional(check_number, "cutoff", (cutoff or {}).get(measure), 0) for measure in measures}
