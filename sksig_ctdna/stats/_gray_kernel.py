"""Gray's scores and their covariance, in one pass over patients sorted by stratum and time."""

import numpy as np

from .._core.compilation import inlined, kernel
from .._core.types import Floats, Ints
from ._risk_table import COMPETING, OF_INTEREST


@kernel
def gray_scores(
    duration: Floats, status: Ints, groups: Ints, strata_offsets: Ints, n_groups: int, rho: float
) -> tuple[Floats, Floats]:
    """Return the scores of all groups but the last, and their covariance, for each row of `groups`."""
    scores = np.zeros((len(groups), n_groups - 1))
    covariances = np.zeros((len(groups), n_groups - 1, n_groups - 1))
    for row in range(len(groups)):
        for stratum in range(len(strata_offsets) - 1):
            part = slice(strata_offsets[stratum], strata_offsets[stratum + 1])
            _add_stratum(duration[part], status[part], groups[row, part], rho, scores[row], covariances[row])
    return scores, covariances


@kernel
def _add_stratum(duration: Floats, status: Ints, group: Ints, rho: float, score: Floats, covariance: Floats) -> None:
    """Add one stratum's terms.

    Gray's covariance needs c, a sum over later times. Writing it as its final total less the running sum `past`
    gives terms (term + lean * total), whose products are gathered in `covariance`, `cross` and `square`.
    """
    n_scores = len(score)
    n_groups = n_scores + 1
    at_risk, events, competing = np.zeros(n_groups), np.zeros(n_groups), np.zeros(n_groups)
    survival, incidence, size = np.ones(n_groups), np.zeros(n_groups), np.zeros(n_groups)
    past, cross = np.zeros((n_groups, n_scores)), np.zeros((n_groups, n_scores))
    term, square, pooled = np.zeros(n_scores), np.zeros(n_groups), 0.0
    for patient in range(len(group)):
        at_risk[group[patient]] += 1

    stop = 0
    while stop < len(duration):
        start, all_events, all_competing = stop, 0, 0
        while stop < len(duration) and duration[stop] == duration[start]:
            if status[stop] == OF_INTEREST:
                events[group[stop]] += 1
                all_events += 1
            elif status[stop] == COMPETING:
                competing[group[stop]] += 1
                all_competing += 1
            stop += 1

        if all_events + all_competing:
            total_size = total_exposed = 0.0
            for k in range(n_groups):
                size[k] = at_risk[k] / survival[k] if at_risk[k] else 0.0
                total_size += size[k]
                total_exposed += size[k] * (1 - incidence[k])
            jump, event_free = all_events / total_size, 1 - pooled
            weight = 1.0 if rho == 0 else event_free**rho
            hazard = _ratio(jump, event_free)
            pooled += jump

            for k in range(n_groups):
                if not at_risk[k]:
                    continue
                after = survival[k] * (1 - (events[k] + competing[k]) / at_risk[k])
                lean = _ratio(1 - pooled, after)
                if all_events:
                    for j in range(n_scores):
                        contrast = _times(weight, size[j] * ((j == k) - size[k] / total_size))
                        past[k, j] += contrast * hazard
                        term[j] = contrast - (1 - lean) * past[k, j]
                    mass = tie_factor(all_events, total_size * survival[k]) * jump / size[k]
                    _gather(mass, term, 1 - lean, k, covariance, cross, square)
                    if k < n_scores:
                        expected = _ratio(all_events * size[k] * (1 - incidence[k]), total_exposed)
                        score[k] += _times(weight, events[k] - expected)
                if competing[k]:
                    for j in range(n_scores):
                        term[j] = -lean * past[k, j]
                    mass = tie_factor(competing[k], at_risk[k]) * competing[k] / size[k] ** 2
                    _gather(mass, term, lean, k, covariance, cross, square)
                incidence[k] += events[k] / size[k]
                survival[k], events[k], competing[k] = after, 0, 0

        for patient in range(start, stop):
            at_risk[group[patient]] -= 1

    for k in range(n_groups):
        for i in range(n_scores):
            for j in range(n_scores):
                mixed = past[k, i] * cross[k, j] + cross[k, i] * past[k, j]
                covariance[i, j] += mixed + square[k] * past[k, i] * past[k, j]


@inlined
def _gather(mass: float, term: Floats, lean: float, k: int, covariance: Floats, cross: Floats, square: Floats) -> None:
    square[k] += mass * lean * lean
    for i in range(len(term)):
        cross[k, i] += mass * lean * term[i]
        for j in range(len(term)):
            covariance[i, j] += mass * term[i] * term[j]


@kernel
def _ratio(numerator: float, denominator: float) -> float:
    return numerator / denominator if denominator else 0.0


@kernel
def _times(weight: float, value: float) -> float:
    """Multiply, with zero winning over an infinite weight."""
    return weight * value if value else 0.0


@kernel
def tie_factor(count: float, at_risk: float) -> float:
    """Return what tied events shrink a variance by."""
    return 1 - _ratio(count - 1, at_risk - 1) if count > 1 else 1.0
