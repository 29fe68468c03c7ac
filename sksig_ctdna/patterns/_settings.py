"""The grouper's parameters, checked and made concrete."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from inspect import signature
from numbers import Integral
from typing import Any, Self

import numpy as np

from .._core.parameters import check_choice, check_flags, check_integer, check_number, check_probability
from .._core.types import Floats
from ..cohort import Covariate, read_span
from ._workers import Workers
from .published import PublishedProcedure
from .significance import CORRECTIONS, MAX_PERMUTATIONS

MAX_GROUPS = 10
# The grouper's parameters that a method has its own values for.
_OF_THE_SEARCH = ("correction", "max_conditions", "n_bins", "min_size")


@dataclass(frozen=True)
class Settings:
    """See `PatternRiskGrouper` for the meaning of each."""

    n_groups: int
    alpha: float
    #: None to stop once the decision is clear.
    n_permutations: int | None
    holdout: float | None
    horizon: float | None
    correction: str
    max_conditions: int | None
    n_bins: int | str | None
    min_size: float
    method: PublishedProcedure | None
    workers: Workers

    @classmethod
    def of(cls, grouper: Any) -> Self:
        """Check the parameters that do not depend on the data."""
        search, alpha = _owner_of_search(grouper), check_probability("alpha", grouper.alpha)
        check_flags(progress=grouper.progress)
        _optional(check_integer, "n_jobs", grouper.n_jobs, -(2**16))
        _optional(check_integer, "max_conditions", search.max_conditions, 1)
        if search.n_bins != "auto":
            _optional(check_integer, "n_bins", search.n_bins, 2)
        n_permutations = None
        if grouper.n_permutations != "auto":
            n_permutations = check_integer("n_permutations", grouper.n_permutations, 1, MAX_PERMUTATIONS)
        if search.correction == "permutation" and alpha < 1 / (1 + (n_permutations or MAX_PERMUTATIONS)):
            raise ValueError(
                f"n_permutations={grouper.n_permutations} can never reach alpha={alpha:g}, which takes at least "
                f"{math.ceil(1 / alpha) - 1}."
            )
        holdout = 0.5 if grouper.holdout is None and search.correction == "split" else grouper.holdout
        return cls(
            n_groups=check_integer("n_groups", grouper.n_groups, 2, MAX_GROUPS),
            alpha=alpha,
            n_permutations=n_permutations,
            holdout=_optional(check_probability, "holdout", holdout),
            horizon=_optional(check_number, "horizon", _optional(read_span, "horizon", grouper.horizon), 0),
            correction=search.correction,
            max_conditions=search.max_conditions,
            n_bins=search.n_bins,
            min_size=search.min_size,
            method=grouper.method,
            workers=Workers(grouper.n_jobs, grouper.progress),
        )


def smallest_size(name: str, size: Any, n_patients: int) -> int:
    """Return a number of patients, given one or a share of them."""
    if isinstance(size, Integral):
        return check_integer(name, size, 1)
    return max(math.ceil(check_probability(name, size) * n_patients - 1e-9), 1)


def read_cut_points(cut_points: Any, features: Sequence[Covariate]) -> dict[Any, Floats]:
    """Return the sorted cut-points of each numeric column that has some."""
    if not isinstance(cut_points, Mapping | None):
        raise TypeError(f"cut_points must be a dict such as {{'age': [6, 11]}}, got {cut_points!r}.")
    numeric, checked = [feature.name for feature in features if feature.categories is None], {}
    for name, points in (cut_points or {}).items():
        if name not in numeric:
            raise ValueError(f"cut_points has {name!r}, which is not a numeric column of X.")
        checked[name] = np.unique([check_number(f"cut_points[{name!r}]", point) for point in np.ravel(points)])
    return checked


def _owner_of_search(grouper: Any) -> Any:
    """Return the grouper, or else its method, which has its own settings for the search."""
    if grouper.method is None:
        check_choice("correction", grouper.correction, CORRECTIONS)
        return grouper
    if not isinstance(grouper.method, PublishedProcedure):
        raise TypeError(f"method must be None or a patterns.PublishedProcedure, got {grouper.method!r}.")
    defaults = signature(type(grouper)).parameters
    if changed := [name for name in _OF_THE_SEARCH if getattr(grouper, name) != defaults[name].default]:
        raise ValueError(f"The method has its own {changed[0]}. Pass it as PublishedProcedure({changed[0]}=...).")
    return grouper.method


def _optional(check: Any, name: str, value: Any, *bounds: float) -> Any:
    return None if value is None else check(name, value, *bounds)
