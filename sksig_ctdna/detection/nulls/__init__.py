"""Null distributions: what a signature coefficient would be if the patient's level were steady."""

from ._base import Null, are_counts, require_counts
from ._conditional import MAX_DISPERSION, ConditionalNull
from ._conformal import ConformalNull
from ._learning import NULLS, NullSettings, learn_null
from ._permutation import PermutationNull
from ._pooled import PooledNull, learn_floor, log_levels, upper_variance
from ._skellam import SkellamNull

__all__ = [
    "MAX_DISPERSION",
    "NULLS",
    "ConditionalNull",
    "ConformalNull",
    "Null",
    "NullSettings",
    "PermutationNull",
    "PooledNull",
    "SkellamNull",
    "are_counts",
    "learn_floor",
    "learn_null",
    "log_levels",
    "require_counts",
    "upper_variance",
]
