"""Which descriptions there are. Nothing here looks at the outcome."""

from ._bits import lowest_bit as lowest_bit, pack as pack, popcount as popcount, unpack as unpack
from ._bounds import finest_bins as finest_bins
from ._closed_descriptions import ClosedDescription, count_closed_descriptions, iter_closed_descriptions
from ._conditions import (
    Condition as Condition,
    describe as describe,
    meets as meets,
    without_uninformative as without_uninformative,
    write_categories as write_categories,
    write_interval as write_interval,
)
from ._family import Family as Family, search as search
from ._scaling import bounds_of as bounds_of, scale as scale

__all__ = ["ClosedDescription", "count_closed_descriptions", "iter_closed_descriptions"]
