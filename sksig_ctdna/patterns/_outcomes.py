"""What happened to the patients of each group: the paper's table, and the curves behind it."""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtri

from .._core.types import Floats, Ints
from ..stats import COMPETING, OF_INTEREST, CumulativeIncidence, fit_fine_gray, incidence_of
from ._sample import Sample

# A curve with more steps than this is kept on a grid of its quantiles, so that a fitted model stays small.
_MOST_STEPS = 2000
_Z_95 = ndtri(0.975)


@dataclass(frozen=True, eq=False)
class GroupOutcomes:
    """Arrays by group, from the lowest risk up."""

    patients: Ints
    events: Ints
    competing: Ints
    #: Subdistribution hazards against group 0, and the standard errors of their logs. NaN where none exists.
    log_hazard_ratios: Floats
    standard_errors: Floats
    #: None for a group without patients.
    curves: tuple[CumulativeIncidence | None, ...]
    #: Gray's, for each of `comparisons`. NaN where no test exists.
    statistics: Floats
    #: Whether these patients defined the groups.
    optimistic: bool

    @classmethod
    def of(cls, groups: Ints, n_groups: int, sample: Sample, exact_at: Any, optimistic: bool) -> Self:
        """Tabulate a sample. The curves are exact at least at the times `exact_at`."""
        members = groups == np.arange(n_groups)[:, None]
        patients, events, competing = (
            np.bincount(groups[kept], minlength=n_groups)
            for kept in (slice(None), sample.status == OF_INTEREST, sample.status == COMPETING)
        )
        ratios, errors = np.full((2, n_groups), np.nan)
        ratios[0], compared = 0, np.flatnonzero(events[1:]) + 1
        if events[0] and len(compared):  # in the limit, a group with no events leaves the risk sets
            kept = sample.take(with_events := events[groups] > 0)
            marks = members[compared][:, with_events]
            estimates = fit_fine_gray(marks, kept.status, kept.duration, kept.strata)
            ratios[compared], errors[compared] = estimates.coefficients, estimates.sandwich_errors()
        curves = tuple(_curve(sample.status[row], sample.duration[row], exact_at) for row in members)
        statistics = np.array([sample.gray_statistic(groups, pair) for pair in comparisons(n_groups).values()])
        return cls(patients, events, competing, ratios, errors, curves, statistics, optimistic)

    def counts(self) -> dict[str, Ints]:
        """Return the columns that count patients."""
        return {"patients": self.patients, "events": self.events, "competing": self.competing}

    def incidence(self, time: float) -> dict[str, Floats]:
        """Return the columns for the incidence at one time, with its 95% interval."""
        rows = [(c.evaluate(time), *c.confidence_interval(time)) if c else [np.nan] * 3 for c in self.curves]
        incidence, lower, upper = np.array(rows).T
        # The log-log interval does not exist at 0 or 1. Wilson's does, for the patients whose outcome is known by then.
        known = np.where(
            incidence == 0, [int(curve.at_risk(time)) if curve else 0 for curve in self.curves], self.events
        )
        reach = _Z_95**2 / (known + _Z_95**2)
        return {
            "incidence": incidence,
            "lower": np.where(np.isnan(lower), np.maximum(incidence - reach, 0), lower),
            "upper": np.where(np.isnan(upper), np.minimum(incidence + reach, 1), upper),
        }

    def hazard_ratios(self) -> dict[str, Any]:
        """Return the columns for the subdistribution hazard ratio, with its 95% interval."""
        margins = _Z_95 * self.standard_errors
        return {
            "hazard_ratio": np.exp(self.log_hazard_ratios),
            "hazard_ratio_lower": np.exp(self.log_hazard_ratios - margins),
            "hazard_ratio_upper": np.exp(self.log_hazard_ratios + margins),
            "optimistic": self.optimistic,
        }

    def tests(self) -> pd.DataFrame:
        """Return Gray's test of all groups, and of each pair."""
        compared = comparisons(len(self.patients))
        degrees = np.array([len(groups) - 1 for groups in compared.values()], np.int64)
        # The name keeps a p-value from the patients who defined the groups from passing for a valid one.
        name = "optimistic_pvalue" if self.optimistic else "pvalue"
        columns = {"statistic": self.statistics, "df": degrees, name: chdtrc(degrees, self.statistics)}
        return pd.DataFrame(columns, index=pd.Index(compared, name="comparison"))

    def predicted(self, times: Any) -> Floats:
        """Return groups × times: each group's incidence, continued for as long as any group is followed.

        Past the end of its own follow-up, a group takes the subdistribution hazard of the group that is followed
        longest, times their hazard ratio, or times 1 if none exists. A group that had no events gets none.
        """
        curves = [curve for curve in self.curves if curve]
        incidence = np.array([curve.evaluate(times) for curve in curves]).reshape(len(curves), -1)
        ends = np.array([curve.times[-1] for curve in curves])
        longest = int(ends.argmax())
        for group in np.flatnonzero(np.isnan(incidence).any(axis=1)):
            own, guide = (1 - curves[place].evaluate(ends[group]) for place in (group, longest))
            ratio = np.exp(np.nan_to_num(self.log_hazard_ratios[group] - self.log_hazard_ratios[longest])) * (own < 1)
            continued = 1 - own * ((1 - incidence[longest]) / max(guide, np.finfo(float).tiny)) ** ratio
            late = np.isnan(incidence[group]) & ~np.isnan(incidence[longest])
            incidence[group, late] = continued[late]
        return incidence


def comparisons(n_groups: int) -> dict[str, tuple[int, ...]]:
    """Return the groups that each of Gray's tests compares."""
    pairs = {f"{low} vs {high}": (low, high) for low, high in combinations(range(n_groups), 2) if n_groups > 2}
    return {"all groups": tuple(range(n_groups)), **pairs} if n_groups > 1 else {}


def _curve(status: Ints, duration: Floats, exact_at: Any) -> CumulativeIncidence | None:
    if not len(status):
        return None
    curve = incidence_of(status, duration)
    if len(curve.times) <= _MOST_STEPS:
        return curve
    rows = np.linspace(0, len(curve.times) - 1, _MOST_STEPS).round().astype(np.int64)
    rows = np.union1d(rows, np.maximum(np.searchsorted(curve.times, exact_at, side="right") - 1, 0))
    arrays: dict[str, Any] = {name: value[rows] for name, value in vars(curve).items() if isinstance(value, np.ndarray)}
    return replace(curve, **arrays)
