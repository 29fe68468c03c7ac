"""Columns that must never be searched: copies of the outcome, and patient ids."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from .._core.types import Bools, Floats
from ..cohort import show
from ..stats import CENSORED, COMPETING, OF_INTEREST
from ._features import Feature
from ._sample import Sample

# With fewer patients than this on either side, a perfect match could be chance.
_ENOUGH = 20
# No marker ranks the times of events this well, while follow-up rounded to whole years does. With only
# a few distinct ranks, a marker could.
_SAME_RANKS, _FEWEST_RANKS = 0.95, 5
# A copy of the status has few codes, and disagrees with it in at most this share of the rarer side.
_MOST_CODES, _SLIPS = 10, 0.02
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|mrn|u?subjid|patid)$)|[a-z]I[Dd]$")


def refuse_leaks(features: Sequence[Feature], sample: Sample) -> None:
    """Raise an error that names the first such column."""
    for feature, column in zip(features, sample.values, strict=True):
        name = f"Column {show(feature.name)}"
        if feature.categories is None and _is_id(feature, column[~np.isnan(column)]):
            raise ValueError(
                f"{name} gives each patient a whole number of their own, like an id. Drop it, or make it the index."
            )
        copied = "status" if _copies_status(column, sample) else None
        if feature.ordered and _copies_times(column, sample):
            copied = "time"
        if copied:
            raise ValueError(
                f"{name} copies the {copied} of the outcome, so it is not known at baseline. Drop it from X."
            )


def _is_id(feature: Feature, known: Floats) -> bool:
    """Whether the numbers are whole and all differ, though they lie so close that a measurement would have ties."""
    if len(known) < _ENOUGH or (known % 1).any() or not (gaps := np.diff(np.sort(known))).all():
        return False
    expected_ties = np.sum(1 / gaps) / 2
    return bool(expected_ties > _ENOUGH or _ID_NAME.search(str(feature.name)))


def _copies_times(column: Floats, sample: Sample) -> bool:
    cases = (sample.status == OF_INTEREST) & ~np.isnan(column)
    values, times = column[cases], sample.duration[cases]
    if len(times) < _ENOUGH or min(len(np.unique(values)), len(np.unique(times))) < _FEWEST_RANKS:
        return False
    return bool(abs(np.corrcoef(rankdata([values, times], axis=1))[0, 1]) >= _SAME_RANKS)


def _copies_status(column: Floats, sample: Sample) -> bool:
    codes, distinct = pd.factorize(column, use_na_sentinel=False)
    if len(distinct) > _MOST_CODES:  # a value such as the date of relapse gives the status away by being there
        codes = np.isnan(column).astype(np.int64)

    def is_copied(marked: Bools) -> bool:
        inside, everyone = np.bincount(codes, marked), np.bincount(codes)
        rarer = min(inside.sum(), len(marked) - inside.sum())
        return bool(rarer >= _ENOUGH and np.minimum(inside, everyone - inside).sum() <= _SLIPS * rarer)

    return any(is_copied(sample.status == status) for status in (CENSORED, OF_INTEREST, COMPETING))
