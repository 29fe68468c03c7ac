"""The one partial likelihood behind Cox's model, Fine and Gray's, and the scorecard."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np

from .._core.types import Bools, Floats, Ints
from ..cohort import to_offsets
from ._regression import fit_ridge
from ._risk_sets import RiskSets
from ._risk_table import CENSORED, RiskTable

#: The log-likelihood, its gradient and the information.
Derivatives = tuple[float, Floats, Floats]


@dataclass(frozen=True)
class PartialLikelihood:
    """The partial likelihood of rows that are sorted by stratum and duration. Designs are columns × rows."""

    #: Each stratum's rows, and its risk sets.
    strata: Sequence[tuple[slice, RiskSets]]

    @classmethod
    def cox(
        cls,
        has_event: Bools,
        duration: Floats,
        strata: Ints | None = None,
        *,
        entry: Floats | None = None,
        ties: Literal["efron", "breslow"] = "efron",
    ) -> Self:
        """Prepare Cox's likelihood. With `entry`, a row is at risk in the interval (entry, duration]."""
        status = has_event.view(np.int8)
        return cls(
            [
                (rows, RiskSets(status[rows], duration[rows], None if entry is None else entry[rows], ties))
                for rows in _slices(strata, len(status))
            ]
        )

    @classmethod
    def fine_gray(cls, status: Ints, duration: Floats, strata: Ints | None = None) -> Self:
        """Prepare Fine and Gray's likelihood, with Breslow's ties."""
        return cls([(rows, RiskSets(status[rows], duration[rows])) for rows in _slices(strata, len(status))])

    def fit(self, design: Floats, penalty: Floats, *options: Any) -> tuple[Floats, Floats]:
        """Return the coefficients and the information. The penalty and the options are those of `fit_ridge`."""
        return fit_ridge(lambda coefficients: self.evaluate(design, coefficients), penalty, *options)

    def evaluate(self, design: Floats, coefficients: Floats) -> Derivatives:
        """Return the log-likelihood, its gradient and the information."""
        value, gradient, information = 0.0, np.zeros(len(design)), np.zeros((len(design), len(design)))
        for rows, sets in self.strata:
            columns = design[:, rows]
            risks, totals, means = _at_events(sets, columns, coefficients)
            observed = columns @ sets.has_event
            value += coefficients @ observed - np.log(totals).sum()
            gradient += observed - means.sum(axis=1)
            information += (columns * (risks * sets.over_time_at_risk(1 / totals))) @ columns.T - means @ means.T
        return float(value), gradient, information

    def expected(self, log_risks: Floats) -> Floats:
        """Return the events expected of each row."""
        expected = np.exp(log_risks)
        for rows, sets in self.strata:
            expected[rows] *= sets.over_time_at_risk(1 / sets.over_risk_sets(expected[None, rows])[0])
        return expected

    def baseline_hazard(self, log_risks: Floats) -> tuple[Floats, Floats]:
        """Return the times with events, and the hazard at each for a log risk of 0. There must be no strata."""
        ((_, sets),) = self.strata
        times, places = np.unique(sets.event_times, return_inverse=True)
        return times, np.bincount(places, 1 / sets.over_risk_sets(np.exp(log_risks)[None])[0]).astype(np.float64)

    def trend_in_time(
        self, design: Floats, coefficients: Floats, times: Floats, trend: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """Return what a score test needs for adding each column × g(t), where g is `trend` at the sorted `times`.

        That is the new columns' gradient, their information with the old columns, and their own information.
        """
        gradient, informations = np.zeros(len(design)), np.zeros((2, len(design), len(design)))
        for rows, sets in self.strata:
            columns, weights = design[:, rows], trend[times.searchsorted(sets.event_times)]
            risks, totals, means = _at_events(sets, columns, coefficients)
            gradient += (columns[:, sets.event_rows] - means) @ weights
            for information, weight in zip(informations, (weights, weights**2), strict=True):
                expected = risks * sets.over_time_at_risk(weight / totals)
                information += (columns * expected) @ columns.T - (means * weight) @ means.T
        return gradient, informations[0], informations[1]

    def score_residuals(self, design: Floats, coefficients: Floats) -> Floats:
        """Return columns × patients: what each adds to Fine and Gray's gradient, through the weights too."""
        return np.hstack([_score_residuals(sets, design[:, rows], coefficients) for rows, sets in self.strata])


def in_time_order(duration: Floats, strata: Ints | None) -> Ints:
    """Return the order that sorts rows by stratum and duration."""
    order = duration.argsort()
    return order if strata is None else order[strata[order].argsort(kind="stable")]


def _slices(strata: Ints | None, n_rows: int) -> Iterator[slice]:
    offsets = [0, n_rows] if strata is None else np.unique(to_offsets(np.bincount(strata))).tolist()
    return map(slice, offsets, offsets[1:])


def _at_events(sets: RiskSets, design: Floats, coefficients: Floats) -> tuple[Floats, Floats, Floats]:
    """Return each row's relative risk, and for each event the total risk and the mean columns of its risk set."""
    weighted = np.empty((len(design) + 1, design.shape[1]))
    risks = np.exp(coefficients @ design, out=weighted[0])
    np.multiply(design, risks, out=weighted[1:])
    sums = sets.over_risk_sets(weighted)
    return risks, sums[0], sums[1:] / sums[0]


def _score_residuals(sets: RiskSets, design: Floats, coefficients: Floats) -> Floats:
    risks, totals, means = _at_events(sets, design, coefficients)
    passed_means = np.array([sets.over_time_at_risk(mean / totals) for mean in means]).reshape(design.shape)
    own = risks * (passed_means - design * sets.over_time_at_risk(1 / totals))
    own[:, sets.event_rows] += design[:, sets.event_rows] - means
    if not len(sets.competing_weights):
        return own

    # A censoring lowers the weights of earlier competing events at later times: Fine and Gray's q(u).
    table = RiskTable.of(sets.status, sets.duration)
    weighted, jumps = risks * sets.competing_weights, sets.followed / totals
    earlier, later = sets.duration.searchsorted(table.times), sets.event_times.searchsorted(table.times)
    pull = _sums_before(design * weighted)[:, earlier] * _sums_after(jumps)[later]
    pull -= _sums_before(weighted)[earlier] * _sums_after(means * jumps)[:, later]
    pull /= table.at_risk
    compensator = np.cumsum(pull * table.censored / table.at_risk, axis=1)
    rows = table.row_of_patient
    residuals: Floats = own + pull[:, rows] * (sets.status == CENSORED) - compensator[:, rows]
    return residuals


def _sums_before(values: Floats) -> Floats:
    """Return the sums of ``values[..., :k]``, for k from 0 to their number."""
    sums = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
    values.cumsum(axis=-1, out=sums[..., 1:])
    return sums


def _sums_after(values: Floats) -> Floats:
    """Return the sums of ``values[..., k:]``, for k from 0 to their number."""
    return _sums_before(values[..., ::-1])[..., ::-1]
