"""Gray's test of equal cumulative incidence."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from .._core.parameters import check_number
from .._core.types import Floats, Ints
from ..cohort import (
    as_pandas,
    check_same_length,
    check_same_patients,
    decoded,
    index_of,
    owner_in,
    read_ids,
    read_outcome,
    refuse,
    show_some,
    to_offsets,
)
from ._gray_kernel import gray_scores
from ._risk_table import OF_INTEREST, to_status

MAX_GROUPS = 50
# A variance this small, against the largest or against a thousandth of an event's, is rounding error.
_SINGULAR, _LEAST_SCALE = 1e-10, 1e-3


class UndefinedTestError(ValueError):
    """The data admit no test. The message says why."""


@dataclass(frozen=True)
class GrayTest:
    """The result of `gray_test`.

    Attributes
    ----------
    statistic : float
    df : int
        The number of groups, less one.
    pvalue : float
        From the chi-squared distribution.
    """

    statistic: float
    df: int
    pvalue: float


def gray_test(y: Any, group: Any, *, strata: Any = None, event_of_interest: int = 1, rho: float = 0) -> GrayTest:
    """Test whether groups share one cumulative incidence of a cause (Gray, 1988).

    Parameters
    ----------
    y : outcome
    group : array-like
        Each patient's group. There may be 2 to 50.
    strata : array-like, optional
        Groups are compared within these.
    event_of_interest : int
    rho : float
        Times are weighted by (1 - pooled incidence) ** rho, so a positive value stresses early differences.

    Returns
    -------
    GrayTest

    Raises
    ------
    UndefinedTestError
        A ValueError that says why no test exists, as when nobody has the event.

    References
    ----------
    Gray (1988). A class of K-sample tests for comparing the cumulative incidence of a competing risk. Annals of
    Statistics 16:1141-1154.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.load_pbcseq()
    >>> round(sg.stats.gray_test(y, X["sex"], event_of_interest=2).pvalue, 3)
    0.005
    """
    event, duration = read_outcome(y)
    status, rho = to_status(event, event_of_interest), check_number("rho", rho)
    codes, labels = read_groups("group", group, y)
    strata_codes = None
    if strata is not None:
        check_same_patients(index_of(group), strata, "group", "strata")
        strata_codes, _ = read_groups("strata", strata, y)
    if len(labels) < 2:
        raise UndefinedTestError(f"Gray's test needs two groups or more, but group has only {show_some(labels)}.")
    if len(labels) > MAX_GROUPS:
        raise ValueError(f"group has {len(labels):,} different values, over the limit of {MAX_GROUPS} groups.")

    sample = SortedSample.of(status, duration, strata_codes)
    statistic = float(sample.statistics(codes[None], len(labels), rho)[0])
    if math.isnan(statistic):
        if not (status == OF_INTEREST).any():
            raise UndefinedTestError(f"Gray's test does not exist: nobody has event_of_interest={event_of_interest}.")
        raise UndefinedTestError(f"Gray's test does not exist: {_why_singular(sample, codes, labels)}.")
    return GrayTest(statistic, len(labels) - 1, float(chdtrc(len(labels) - 1, statistic)))


def read_groups(name: str, column: Any, y: Any) -> tuple[Ints, Any]:
    """Return each patient's code, and the labels that the codes stand for."""
    if np.ndim(column := as_pandas(column)) != 1:
        raise ValueError(f"{name} must be one column, with a value for each patient.")
    check_same_length(len(y), len(column), "y", name)
    check_same_patients(index_of(y), column, "y", name)
    cells = column if isinstance(column, np.ndarray | pd.Series) else pd.Series(column)
    if isinstance(cells.dtype, np.dtypes.BoolDType) and 0 < np.count_nonzero(cells) < len(cells):
        return np.asarray(cells).view(np.uint8), np.array([False, True])
    codes, labels = pd.factorize(cells)
    if any(map(_needs_tidying, np.asarray(labels))):
        codes, labels = read_ids(decoded(pd.Series(cells)))
    if codes.min() < 0:
        refuse(codes < 0, cells, name, owner_in(index_of(column)), "drop the patient, or give them a label.")
    return codes, labels


def _needs_tidying(label: Any) -> bool:
    return isinstance(label, bytes) or (isinstance(label, str) and (not label or label != label.strip()))


@dataclass(frozen=True)
class SortedSample:
    """An outcome in the order that the kernel reads, ready to test many groupings."""

    order: Ints
    duration: Floats
    status: Ints
    strata_offsets: list[int]

    @classmethod
    def of(cls, status: Ints, duration: Floats, strata: Ints | None) -> Self:
        """Sort patients by stratum and time."""
        order, offsets = duration.argsort(), [0, len(duration)]
        if strata is not None:
            order, offsets = order[np.argsort(strata[order], kind="stable")], to_offsets(np.bincount(strata)).tolist()
        return cls(order, duration.take(order), status.take(order), offsets)

    def scores(self, groupings: Any, n_groups: int, rho: float = 0.0) -> tuple[Floats, Floats]:
        """Return the scores of all groups but the last, and the lower triangle of their covariance, by row."""
        groups = np.ascontiguousarray(groupings.astype(np.uint8, copy=False).take(self.order, axis=1))
        return gray_scores(self.duration, self.status, groups, self.strata_offsets, n_groups, rho)

    def statistics(self, groupings: Any, n_groups: int, rho: float = 0.0) -> Floats:
        """Return Gray's statistic for each row of group codes, and NaN where it does not exist."""
        scores, covariances = self.scores(groupings, n_groups, rho)
        if n_groups == 2:
            variances = covariances[:, 0, 0]
            return np.square(scores[:, 0]) / np.where(variances > _SINGULAR * _LEAST_SCALE, variances, np.nan)
        variances, axes = np.linalg.eigh(np.where(np.isfinite(covariances), covariances, 0))
        scores = np.einsum("ri,rij->rj", scores, axes)
        sound = variances > _SINGULAR * np.maximum(variances[:, -1:], _LEAST_SCALE)
        statistics: Floats = (scores**2 / np.where(sound, variances, np.nan)).sum(axis=1)
        return statistics


def _why_singular(sample: SortedSample, codes: Ints, labels: Any) -> str:
    groups, compared = codes[sample.order], np.zeros(len(labels), bool)
    for start, stop in zip(sample.strata_offsets[:-1], sample.strata_offsets[1:], strict=True):
        duration = sample.duration[start:stop]
        first_event = duration[sample.status[start:stop] == OF_INTEREST].min(initial=np.inf)
        present = np.unique(groups[start:stop][duration >= first_event])
        compared[present] |= len(present) > 1
    if compared.all():
        return "the scores have no variance, as when everyone at risk has the event at one time"
    within = " in the same stratum" if len(sample.strata_offsets) > 2 else ""
    return f"group {show_some(labels[~compared])} is never at risk beside another group{within} when an event occurs"
