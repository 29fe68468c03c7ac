"""Fitting the null distribution that was asked for, or choosing the one that suits a marker."""

from collections.abc import Sequence
from typing import NamedTuple

from ...cohort import Draws, show_some
from .._coefficients import Coefficients
from ._base import Null, Simulation, are_counts
from ._conditional import ConditionalNull, upper_dispersion
from ._conformal import ConformalNull
from ._permutation import PermutationNull
from ._pooled import PooledNull, learn_floor, variance_within_patients
from ._skellam import DISCOUNTS, SkellamNull

NULLS = ("auto", "skellam", "conditional", "conformal", "pooled", "permutation")

# At this dispersion a patient's mean varies as chi-squared on one degree of freedom. Beyond it one draw so often holds
# nearly the whole total that shares of the total cannot tell 3 from 3,000, and the log scale can.
_MOST_USEFUL_DISPERSION = 2.0


class NullSettings(NamedTuple):
    """What the user asked for."""

    name: str
    dispersion: float | None
    simulation: Simulation


def learn_null(settings: NullSettings, groups: Sequence[Coefficients], everyone: Draws, steady: Draws) -> Null:
    """Return the null of some coefficients, given their markers' draws in the cohort and in its steady series."""
    name, simulation = settings.name, settings.simulation
    if name == "skellam":
        if others := [word for group in groups for word in group.words if word not in DISCOUNTS]:
            raise ValueError(
                f"null='skellam' covers {show_some(list(DISCOUNTS))} only, but coefficients has {show_some(others)}. "
                "Use null='auto'."
            )
        return SkellamNull()
    # Shuffling whole visits keeps the noise that markers share.
    if name == "permutation" or len(steady.markers) > 1:
        return PermutationNull(simulation)
    if settings.dispersion is not None:
        return ConditionalNull(simulation, settings.dispersion)
    if not len(steady):
        if name == "auto":
            return PermutationNull(simulation)
        advice = "Give dispersion (0 for Poisson counts), or use" if name == "conditional" else "Use"
        raise ValueError(
            f"No patient has two steady draws of {show_some(steady.markers)} to learn the noise from. "
            f"{advice} null='auto'."
        )
    if name == "conditional" or (name == "auto" and are_counts(everyone)):
        dispersion = upper_dispersion(steady)
        if name == "conditional" or dispersion <= _MOST_USEFUL_DISPERSION:
            return ConditionalNull(simulation, dispersion)
    floor = learn_floor(steady.levels[:, 0])
    pooled = PooledNull(simulation, floor, variance_within_patients(steady, floor))
    return ConformalNull.of(pooled, groups, steady) if name == "conformal" else pooled
