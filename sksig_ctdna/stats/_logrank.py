"""The log-rank test of equal hazards."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._core.types import Bools, Floats, Ints
from ..cohort import read_outcome
from ._estimates import chi_squared_test
from ._groups import read_comparison
from ._risk_table import OF_INTEREST, to_status
from ._undefined import UndefinedTestError, require_events


@dataclass(frozen=True)
class LogrankTest:
    """The result of `logrank_test`.

    Attributes
    ----------
    statistic : float
    df : int
        The number of groups, less one. A group that is never at risk beside another at an event does not count.
    pvalue : float
        From the chi-squared distribution.
    """

    statistic: float
    df: int
    pvalue: float


def logrank_test(y: Any, groups: Any, *, strata: Any = None, event_of_interest: int = 1) -> LogrankTest:
    """Test whether groups share one hazard of a cause, as ``survdiff`` does in R.

    Other causes count as censoring. To compare the probabilities of a cause where others compete, use `gray_test`.

    Parameters
    ----------
    y : outcome
    groups : array-like
        Each patient's group. There may be 2 to 50.
    strata : array-like, optional
        Groups are compared within these.
    event_of_interest : int

    Returns
    -------
    LogrankTest

    Raises
    ------
    UndefinedTestError
        A ValueError that says why no test exists, as when nobody has the event.

    References
    ----------
    Mantel (1966). Evaluation of survival data and two new rank order statistics arising in its consideration. Cancer
    Chemotherapy Reports 50:163-170.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.load_pbcseq()
    >>> round(sg.stats.logrank_test(y, X["sex"], event_of_interest=2).pvalue, 3)
    0.002
    """
    event, duration = read_outcome(y)
    status = to_status(event, event_of_interest)
    codes, labels, strata_codes = read_comparison("The log-rank test", y, "groups", groups, strata)
    require_events("The log-rank test does not exist", status, event_of_interest)

    scores, covariance = np.zeros(len(labels)), np.zeros((len(labels), len(labels)))
    parts = [slice(None)] if strata_codes is None else [strata_codes == code for code in np.unique(strata_codes)]
    for part in parts:
        score, variance = _within_stratum(status[part] == OF_INTEREST, duration[part], codes[part], len(labels))
        scores += score
        covariance += variance
    test = LogrankTest(*chi_squared_test(scores[1:], covariance[1:, 1:]))
    if not test.df:
        raise UndefinedTestError(
            "The log-rank test does not exist: at no event are two groups at risk together, with somebody event-free."
        )
    return test


def _within_stratum(has_event: Bools, duration: Floats, groups: Ints, n_groups: int) -> tuple[Floats, Floats]:
    """Return each group's observed less expected events, and their hypergeometric covariance."""
    order = duration.argsort()
    has_event, duration, groups = has_event[order], duration[order], groups[order]
    times, events = np.unique(duration[has_event], return_counts=True)
    n_left_before = np.searchsorted(duration, times)
    at_risk = len(duration) - n_left_before
    members = [np.flatnonzero(groups == group) for group in range(n_groups)]
    shares = np.array([len(rows) - np.searchsorted(rows, n_left_before) for rows in members]) / at_risk
    weights = events * (at_risk - events) / np.maximum(at_risk - 1, 1)
    observed = np.bincount(groups[has_event], minlength=n_groups)
    return observed - shares @ events, np.diag(shares @ weights) - (shares * weights) @ shares.T
