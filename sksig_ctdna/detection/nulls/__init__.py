"""Null distributions: what a signature coefficient would be if the patient's level were steady."""

from ._base import MAX_SIMULATIONS, Null, Simulation, are_counts, require_counts
from ._conditional import MAX_DISPERSION, ConditionalNull
from ._conformal import ConformalNull
from ._learning import NULLS, NullSettings, learn_null
from ._permutation import PermutationNull
from ._pooled import PooledNull, learn_floor, log_levels, upper_variance
from ._skellam import SkellamNull
from ._state import null_from_state, null_state

__all__ = [
    "MAX_DISPERSION",
    "MAX_SIMULATIONS",
    "NULLS",
    "ConditionalNull",
    "ConformalNull",
    "Null",
    "NullSettings",
    "PermutationNull",
    "PooledNull",
    "Simulation",
    "SkellamNull",
    "are_counts",
    "learn_floor",
    "learn_null",
    "log_levels",
    "null_from_state",
    "null_state",
    "require_counts",
    "upper_variance",
]
