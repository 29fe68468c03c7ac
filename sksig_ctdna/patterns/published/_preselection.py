"""Korepanova and Kuznetsov's pre-selection by the difference in final incidence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import entr

from ..._core.types import Bits, Bools, Floats, Ints
from ...stats import CENSORED, divide, final_differences
from .._sample import Sample
from .._workers import Workers
from ..search import Family, unpack

MEASURES = ("difference", "entropy", "standardised")


@dataclass(frozen=True, eq=False)
class PreselectionCurve:
    """One measure over the whole family.

    Attributes
    ----------
    values : array
        From the largest down.
    cutoff : float
        Descriptions at or above it pass.
    """

    values: Floats
    cutoff: float


def preselect(
    family: Family,
    nodes: Ints,
    sample: Sample,
    cutoffs: Mapping[str, float | None],
    most: int | None,
    workers: Workers,
) -> tuple[Bools, dict[str, PreselectionCurve]]:
    """Return which nodes pass every measure, and the curves. A cut-off of None is set at the knee."""
    event_times = np.unique(sample.duration[sample.status != CENSORED])
    rows = np.searchsorted(event_times, sample.duration, side="right")  # row 0 holds those censored before any event
    tasks = ((extents, sample.status, rows, list(cutoffs)) for extents in family.stream(nodes))
    measured = np.hstack(workers.map("Pre-selection", _measure, tasks, len(family.chunks(nodes))))

    passed, curves = np.ones(len(nodes), bool), {}
    for (measure, cutoff), values in zip(cutoffs.items(), measured, strict=True):
        descending = -np.sort(-values)
        curves[measure] = PreselectionCurve(descending, knee(descending) if cutoff is None else cutoff)
        passed &= values >= curves[measure].cutoff
    if most is not None:
        survivors = np.flatnonzero(passed)
        passed[survivors[np.argsort(-measured[0, survivors], kind="stable")[most:]]] = False
    return passed, curves


def knee(descending: Floats) -> float:
    """Return the value that lies furthest below the chord from the first to the last."""
    return float(descending[np.argmax(np.linspace(descending[0], descending[-1], len(descending)) - descending)])


def _measure(extents: Bits, status: Ints, rows: Ints, measures: Sequence[str]) -> Floats:
    members = unpack(extents, len(status))
    (difference, variance), share = final_differences(members, status, rows, rows.max() + 1), members.mean(axis=1)
    factors = 1.0, (entr(share) + entr(1 - share)) / np.log(2), divide(np.ones(len(share)), np.sqrt(variance))
    return np.array([np.abs(difference) * factors[MEASURES.index(measure)] for measure in measures])
