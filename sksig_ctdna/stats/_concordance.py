"""Concordance under competing risks."""

from typing import Any

import numpy as np
from sklearn.utils import check_array

from .._core.compilation import kernel
from .._core.parameters import check_flags, check_number
from .._core.types import Floats, Ints
from ..cohort import as_pandas, read_outcome_of, read_span
from ._risk_table import CENSORED, COMPETING, OF_INTEREST, RiskTable, to_status
from ._undefined import undefined


def concordance(y: Any, risk: Any, *, event_of_interest: int = 1, horizon: Any = None, weighted: bool = False) -> float:
    """Return how often a patient with the event is ranked above one who fared better (Wolbers' concordance).

    A patient fares better by being event-free for longer, or by having a competing event. Tied risks count a half.

    Parameters
    ----------
    y : outcome
    risk : array-like
        Higher means more likely to have the event.
    event_of_interest : int
    horizon : float or timedelta, optional
        Count only the events up to this time.
    weighted : bool
        Weight pairs by the inverse probability of staying in follow-up, so that the result does not depend on
        censoring. Late events get large weights, so give a `horizon` with it.

    Returns
    -------
    float
        NaN, with a warning, if no pair can be compared.

    References
    ----------
    Wolbers, Blanche, Koller, Witteman and Gerds (2014). Concordance for prognostic models with competing risks.
    Biostatistics 15:526-539.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> sg.stats.concordance(sg.to_outcome([1, 2, 1, 0], [1, 2, 3, 4]), [9, 1, 5, 7])
    0.8
    """
    check_flags(weighted=weighted)
    horizon = np.inf if horizon is None else check_number("horizon", read_span("horizon", horizon), 0)
    event, duration = read_outcome_of(risk := as_pandas(risk), y)
    risk = check_array(risk, ensure_2d=False, dtype=np.float64, input_name="risk")
    if risk.ndim != 1:
        raise ValueError(f"risk must hold one number per patient, got shape {risk.shape}.")
    status, ranks = to_status(event, event_of_interest), np.unique(risk, return_inverse=True)[1]
    weights = np.ones(len(status))
    if weighted:
        weights = 1 / RiskTable.of(status, duration).uncensored_until_own_time
    order = np.argsort(duration)
    case_weights = np.where((status == OF_INTEREST) & (duration <= horizon), weights, 0)
    agreeing, compared = _count_pairs(duration[order], status[order], ranks[order], case_weights[order], weights[order])
    if not compared:
        return undefined(
            f"Concordance is undefined: no patient with event {event_of_interest} can be compared with another."
        )
    return agreeing / compared


@kernel
def _count_pairs(
    duration: Floats, status: Ints, ranks: Ints, case_weights: Floats, weights: Floats
) -> tuple[float, float]:
    """Sweep through time, with two Fenwick trees over the ranks: those still followed, and past competing events."""
    followed, competed = np.zeros(ranks.max() + 2), np.zeros(ranks.max() + 2)
    for rank in ranks:
        _add(followed, rank, 1.0)
    agreeing = compared = 0.0
    top, stop = len(followed) - 1, 0
    while stop < len(duration):
        start = stop
        while stop < len(duration) and duration[stop] == duration[start]:
            if status[stop] != CENSORED:
                _add(followed, ranks[stop], -1.0)
            if status[stop] == COMPETING:
                _add(competed, ranks[stop], weights[stop])
            stop += 1
        for case in range(start, stop):
            if case_weights[case]:
                for tree, weight in ((followed, case_weights[case] * weights[case]), (competed, case_weights[case])):
                    agreeing += weight * (_below(tree, ranks[case]) + _below(tree, ranks[case] + 1)) / 2
                    compared += weight * _below(tree, top)
        for patient in range(start, stop):
            if status[patient] == CENSORED:
                _add(followed, ranks[patient], -1.0)
    return agreeing, compared


@kernel
def _add(tree: Floats, rank: int, amount: float) -> None:
    node = rank + 1
    while node < len(tree):
        tree[node] += amount
        node += node & -node


@kernel
def _below(tree: Floats, rank: int) -> float:
    total = 0.0
    while rank > 0:
        total += tree[rank]
        rank -= rank & -rank
    return total
