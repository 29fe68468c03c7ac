"""Gray's test of equal cumulative incidence."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import chdtrc

from .._core.parameters import check_number
from .._core.types import Floats, Ints
from ..cohort import read_outcome, show_some, to_offsets
from ._gray_kernel import gray_scores
from ._groups import read_comparison
from ._partial_likelihood import in_time_order
from ._risk_table import OF_INTEREST, to_status
from ._undefined import UndefinedTestError, require_events

# A variance this small, against the largest or against a thousandth of an event's, is rounding error.
_SINGULAR, _LEAST_SCALE = 1e-10, 1e-3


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
    codes, labels, strata_codes = read_comparison("Gray's test", y, "group", group, strata)
    sample = SortedSample.of(status, duration, strata_codes)
    statistic = float(sample.statistics(codes[None], len(labels), rho)[0])
    if math.isnan(statistic):
        require_events("Gray's test does not exist", status, event_of_interest)
        raise UndefinedTestError(f"Gray's test does not exist: {_why_singular(sample, codes, labels)}.")
    return GrayTest(statistic, len(labels) - 1, float(chdtrc(len(labels) - 1, statistic)))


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
        order = in_time_order(duration, strata)
        offsets = [0, len(duration)] if strata is None else to_offsets(np.bincount(strata)).tolist()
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
