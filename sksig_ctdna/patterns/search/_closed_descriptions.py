"""Counting and listing the closed descriptions of a table."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..._core.parameters import check_integer
from ..._core.types import Floats
from ...cohort import Covariate, as_table, learn_covariates
from ._bits import unpack
from ._close_by_one import close_by_one
from ._scaling import SearchTooLargeError, scale


@dataclass(frozen=True, eq=False)
class ClosedDescription:
    """The tightest description of some patients, which no other patient meets.

    Attributes
    ----------
    patients : Index
    description : dict
        By column: a pair (lowest, highest) for numbers and ordered categories, and a frozenset for nominal values.
        A column is left out if one of the patients has no value in it.
    """

    patients: pd.Index
    description: dict[Any, Any]


def count_closed_descriptions(X: Any, *, limit: int = 100_000_000) -> int:
    """Count the closed descriptions that have at least one patient, with every distinct value a bound.

    Parameters
    ----------
    X : DataFrame or 2-D array
    limit : int
        The count grows exponentially with the columns. Past this it is refused.

    Returns
    -------
    int

    References
    ----------
    Korepanova and Kuznetsov (2017). Pattern structures for risk group identification. CEUR Workshop Proceedings 1921.

    Examples
    --------
    >>> import pandas as pd, sksig_ctdna as sg
    >>> sg.patterns.count_closed_descriptions(pd.DataFrame({"age": [40, 50, 60]}))
    6
    """
    check_integer("limit", limit, 1)
    scaling, count = scale(*learn_covariates(as_table(X)), None, {}), 1
    for parents, _, _ in close_by_one(scaling, scaling.everyone, 1):
        if (count := count + len(parents)) > limit:
            raise SearchTooLargeError(f"X has over limit={limit:,} closed descriptions. Raise limit, or bin X.")
    return count


def iter_closed_descriptions(X: Any) -> Iterator[ClosedDescription]:
    """Yield, lazily and in bounded memory, the descriptions that `count_closed_descriptions` counts.

    Parameters
    ----------
    X : DataFrame or 2-D array

    Yields
    ------
    ClosedDescription

    References
    ----------
    Korepanova and Kuznetsov (2017). Pattern structures for risk group identification. CEUR Workshop Proceedings 1921.

    Examples
    --------
    >>> import pandas as pd, sksig_ctdna as sg
    >>> table = pd.DataFrame({"age": [40, 60], "sex": ["f", "f"]})
    >>> next(sg.patterns.iter_closed_descriptions(table)).description
    {'age': (40.0, 60.0), 'sex': frozenset({'f'})}
    """
    table = as_table(X)
    features, values = learn_covariates(table)
    scaling = scale(features, values, None, {})
    yield ClosedDescription(table.index, _describe(features, values))
    for _, _, extents in close_by_one(scaling, scaling.everyone, 1):
        for members in unpack(extents, len(table)):
            yield ClosedDescription(table.index[members], _describe(features, values[:, members]))


def _describe(features: list[Covariate], values: Floats) -> dict[Any, Any]:
    description: dict[Any, Any] = {}
    for feature, column, *ends in zip(features, values, values.min(axis=1), values.max(axis=1), strict=True):
        if np.isnan(ends[0]):
            continue
        if feature.categories is None:
            description[feature.name] = tuple(map(float, ends))
        elif feature.ordered:
            description[feature.name] = tuple(feature.categories[int(end)] for end in ends)
        else:
            description[feature.name] = frozenset(feature.categories[int(code)] for code in set(column))
    return description
