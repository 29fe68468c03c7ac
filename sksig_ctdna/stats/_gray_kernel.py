"""Gray's scores and their covariance, in one pass over patients sorted by stratum and time."""

from itertools import pairwise

import numpy as np

from .._core.compilation import kernel
from .._core.types import Floats, Ints
from ._risk_table import COMPETING, OF_INTEREST


def gray_scores(
    duration: Floats, status: Ints, groups: Ints, strata_offsets: list[int], n_groups: int, rho: float
) -> tuple[Floats, Floats]:
    """Return the scores of all groups but the last, and the lower triangle of their covariance, by row of `groups`."""
    scores = np.zeros((len(groups), n_groups - 1))
    covariances = np.zeros((len(groups), n_groups - 1, n_groups - 1))
    # Made here, since a kernel that allocates takes far longer to compile.
    workspace = np.zeros((8, n_groups)), np.zeros((2, n_groups, n_groups))
    for first, end in pairwise(strata_offsets):
        _add_stratum(duration, status, groups, first, end, rho, scores, covariances, *workspace)
    return scores, covariances


@kernel
def _add_stratum(
    duration: Floats,
    status: Ints,
    groups: Ints,
    first: int,
    end: int,
    rho: float,
    scores: Floats,
    covariances: Floats,
    by_group: Floats,
    by_pair: Floats,
) -> None:
    """Add the terms of the patients from `first` to `end`.

    Gray's covariance needs c, a sum over later times. Writing it as its final total less the running sum `past`
    gives terms (term + lean * total), whose products are gathered in `covariances`, `cross` and `square`.
    """
    n_scores, n_groups = scores.shape[1], by_group.shape[1]
    at_risk, events, competing, size = by_group[0], by_group[1], by_group[2], by_group[3]
    survival, incidence, square, term = by_group[4], by_group[5], by_group[6], by_group[7]
    past, cross = by_pair[0], by_pair[1]
    for row in range(len(groups)):
        for k in range(n_groups):
            survival[k], incidence[k], square[k] = 1.0, 0.0, 0.0
        for patient in range(first, end):
            at_risk[groups[row, np.uint64(patient)]] += 1

        start, all_events, all_competing, pooled = first, 0, 0, 0.0
        for patient in range(np.uint64(first), np.uint64(end)):
            if status[patient] == OF_INTEREST:
                events[groups[row, patient]] += 1
                all_events += 1
            elif status[patient] == COMPETING:
                competing[groups[row, patient]] += 1
                all_competing += 1
            stop = int(np.int64(patient)) + 1
            if stop < end and duration[stop] == duration[patient]:
                continue

            if all_events + all_competing:
                total_size = total_exposed = 0.0
                for k in range(n_groups):
                    size[k] = _ratio(at_risk[k], survival[k])
                    total_size += size[k]
                    total_exposed += size[k] * (1 - incidence[k])
                jump, weight = all_events / total_size, 1.0 if rho == 0 else (1 - pooled) ** rho
                hazard = _ratio(jump, 1 - pooled)
                pooled += jump

                for k in range(n_groups):
                    if not at_risk[k]:
                        continue
                    after = survival[k] * (1 - (events[k] + competing[k]) / at_risk[k])
                    lean = _ratio(1 - pooled, after)
                    # The masses of the events of interest and of the competing ones.
                    own = tie_factor(float(all_events), total_size * survival[k]) * jump / size[k]
                    other = tie_factor(competing[k], at_risk[k]) * competing[k] * (lean / size[k]) * (lean / size[k])
                    square[k] += own * (1 - lean) * (1 - lean) + other
                    for i in range(n_scores):
                        contrast = _times(weight, size[i] * ((i == k) - size[k] / total_size)) if all_events else 0.0
                        past[k, i] += contrast * hazard
                        term[i] = contrast - (1 - lean) * past[k, i]
                        cross[k, i] += own * (1 - lean) * term[i] - other * past[k, i]
                        for j in range(i + 1):
                            covariances[row, i, j] += own * term[i] * term[j] + other * past[k, i] * past[k, j]
                    if k < n_scores:
                        expected = _ratio(all_events * size[k] * (1 - incidence[k]), total_exposed)
                        scores[row, k] += _times(weight, events[k] - expected)
                    incidence[k] += events[k] / size[k]
                    survival[k], events[k], competing[k] = after, 0.0, 0.0

            for leaving in range(start, stop):
                at_risk[groups[row, np.uint64(leaving)]] -= 1
            start, all_events, all_competing = stop, 0, 0

        for k in range(n_groups):
            for i in range(n_scores - 1, -1, -1):
                for j in range(i + 1):
                    mixed = past[k, i] * cross[k, j] + cross[k, i] * past[k, j]
                    covariances[row, i, j] += mixed + square[k] * past[k, i] * past[k, j]
                past[k, i] = cross[k, i] = 0.0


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
    return 1 - (count - 1) / (at_risk - 1) if count > 1 and at_risk != 1 else 1.0
