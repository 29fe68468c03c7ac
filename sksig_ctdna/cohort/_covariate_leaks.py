"""Columns that cannot be baseline covariates: copies of the outcome, and patient ids."""

import re
from collections.abc import Sequence
from math import lgamma, log

import numpy as np
import pandas as pd

from .._core.types import Bools, Floats, Ints
from ._columns import show
from ._covariates import Covariate

# A match is taken for a copy only if chance would give it less often than this.
_CHANCE = 1e-6
# No marker ranks the times of events this well, while follow-up rounded to whole years does. The date of enrolment
# can rank the follow-up of a whole cohort nearly as well, so there the match must be closer.
_SAME_RANKS_OF_EVENTS, _SAME_RANKS_OF_ALL = 0.95, 0.995
# Ten values fall in order by chance once in two million times, but not if most of them are tied.
_FEWEST_TIMES, _FEWEST_RANKS = 10, 5
# A copy of the status has few codes, and disagrees with it in at most this share of the rarer side.
_MOST_CODES, _SLIPS = 10, 0.02
# Whole numbers that all differ are ids if the name says so, or if a measurement would have had this many ties.
_MANY_TIES = 20
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|mrn|u?subjid|patid)$)|[a-z]I[Dd]$")


def refuse_leaks(covariates: Sequence[Covariate], values: Floats, event: Ints, duration: Floats) -> None:
    """Raise an error that names the first such column. `values` is covariates × patients."""
    statuses = [event == code for code in np.unique(event)]
    with_event = [np.flatnonzero(event == code) for code in np.unique(event[event > 0])]
    if len(with_event) > 1:
        with_event.append(np.flatnonzero(event))
    for covariate, column in zip(covariates, values, strict=True):
        name = f"Column {show(covariate.name)}"
        only_with_event = any(_is_filled_only_for(rows, ~np.isnan(column)) for rows in with_event)
        copied = "status" if only_with_event or _copies_status(column, statuses) else None
        if covariate.ordered and (
            _same_ranks(column, duration, _SAME_RANKS_OF_ALL)
            or any(_same_ranks(column[rows], duration[rows], _SAME_RANKS_OF_EVENTS) for rows in with_event)
        ):
            copied = "time"
        if copied:
            raise ValueError(f"{name} copies the {copied} of the outcome, so it is not known at baseline. Drop it.")
        if covariate.categories is None and _is_id(covariate, column[~np.isnan(column)]):
            raise ValueError(
                f"{name} gives each patient a whole number of their own, like an id. Drop it, or make it the index."
            )


def _is_id(covariate: Covariate, known: Floats) -> bool:
    if len(known) < _MANY_TIES or (known % 1).any() or not (gaps := np.diff(np.sort(known))).all():
        return False
    expected_ties = np.sum(1 / gaps) / 2
    return bool(expected_ties > _MANY_TIES or _ID_NAME.search(str(covariate.name)))


def _same_ranks(column: Floats, duration: Floats, least_correlation: float) -> bool:
    """Whether the cells that are filled rank the patients as their durations do, in either direction."""
    known = ~np.isnan(column)
    if np.count_nonzero(known) < _FEWEST_TIMES:
        return False
    ranks = []
    for numbers in (column[known], duration[known]):
        _, places, counts = np.unique(numbers, return_inverse=True, return_counts=True)
        if len(counts) < _FEWEST_RANKS:
            return False
        ranks.append((np.cumsum(counts) - counts / 2)[places])
    correlation = abs(np.asarray(np.corrcoef(ranks))[0, 1])
    # Few patients reach a high correlation by chance, so they must be in nearly perfect order.
    needed = least_correlation if len(ranks[0]) >= 2 * _FEWEST_TIMES else _SAME_RANKS_OF_ALL
    return bool(correlation >= needed)


def _copies_status(column: Floats, statuses: Sequence[Bools]) -> bool:
    """Whether a status can be read from the values, from those that are filled in, or from which are filled in."""
    known = ~np.isnan(column)
    codes, distinct = pd.factorize(column)
    readings: list[tuple[Ints, Bools | slice]] = []
    if len(distinct) <= _MOST_CODES:
        readings.append((codes + 1, slice(None)))
    if not known.all():
        readings.append((known.astype(np.int64), slice(None)))
        if 1 < len(distinct) <= _MOST_CODES:
            readings.append((codes, known))
    return any(_tells_apart(reading[rows], status[rows]) for reading, rows in readings for status in statuses)


def _tells_apart(codes: Ints, marked: Bools) -> bool:
    inside, everyone = np.bincount(codes, marked), np.bincount(codes)
    n_marked, n_others = inside.sum(), len(marked) - inside.sum()
    if np.minimum(inside, everyone - inside).sum() > _SLIPS * min(n_marked, n_others):
        return False
    # Of all the ways to mark this many patients, at most 2 ** codes agree with the codes.
    return len(everyone) * log(2) - _log_ways(len(marked), n_marked) < log(_CHANCE)


def _is_filled_only_for(patients: Ints, is_filled: Bools) -> bool:
    """Whether a column is filled in for most of these patients and for nobody else, as the site of a relapse is."""
    n_filled = int(is_filled.sum())
    if np.count_nonzero(is_filled[patients]) < n_filled or 2 * n_filled <= len(patients):
        return False
    return _log_ways(len(patients), n_filled) - _log_ways(len(is_filled), n_filled) < log(_CHANCE)


def _log_ways(n: float, chosen: float) -> float:
    """Return the logarithm of the binomial coefficient."""
    return lgamma(n + 1) - lgamma(chosen + 1) - lgamma(n - chosen + 1)
