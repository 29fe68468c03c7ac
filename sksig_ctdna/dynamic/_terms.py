"""The columns of the regression, before they are put on one scale."""

from typing import Literal, NamedTuple

from .._core.types import Array

#: Terms of one kind and one source share a prior.
Kind = Literal["level", "history", "time", "covariate"]


class Term(NamedTuple):
    """One column. Booleans are indicators, and NaN is a value that is not known."""

    #: The marker or covariate that it comes from.
    source: str
    kind: Kind
    #: What `explain` calls it. Terms that mean something only together share a name.
    part: str
    values: Array
