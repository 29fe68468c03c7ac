"""Choosing a few descriptions, each for what it adds to the others, and giving them points."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .._core.types import Floats, Ints
from ._bits import unpack
from ._event_model import EventModel, fit_events, fit_smooth
from ._family import Family
from ._features import Feature
from ._sample import Sample
from ._set_sums import DAMPING, set_sums
from ._significance import Candidates

# What a description must add to the model's chi-squared: Akaike's 2, and more for each condition after the first.
_PRICE, _PRICE_PER_CONDITION = 2.0, 6.0
_MOST_POINTS = 5
# Keeps a set with no events from taking all the points.
_RIDGE = 4.0
_PULL = 0.5


def choose_by_points(
    features: Sequence[Feature], family: Family, candidates: Candidates, sample: Sample, max_rules: int
) -> tuple[Ints, Ints, Floats]:
    """Return the places of the chosen candidates, their points, and the events that they were fitted to.

    Where risk varies smoothly, the best of thousands of like descriptions is mostly the luckiest. So if a smooth model
    explains the events better than any few rules do, the events are pulled halfway towards it and the rules chosen
    again. Significance never uses that model.
    """
    selection = _Selection(family, candidates, sample.observed, sample.expected, noise=1.0)
    chosen, smooth = selection.forward(max_rules), fit_smooth(features, sample)
    if smooth.evidence > selection.best_evidence(chosen):
        pulled = (1 - _PULL) * sample.observed + _PULL * smooth.fitted
        selection = _Selection(family, candidates, pulled, sample.expected, noise=1 - _PULL)
        chosen = selection.forward(max_rules)
    return *selection.with_points(chosen), selection.observed


@dataclass(frozen=True)
class _Selection:
    family: Family
    candidates: Candidates
    observed: Floats
    expected: Floats
    #: The share of the events' noise left in `observed`, by which prices are scaled.
    noise: float

    def forward(self, max_rules: int) -> Ints:
        """Add the best candidate while it is worth its price. The first has proved itself already."""
        chosen = np.empty(0, np.int64)
        while len(chosen) < max_rules:
            gains = self._gains(chosen)
            if gains.max() <= (0 if len(chosen) else -np.inf):
                break
            chosen = np.append(chosen, np.argmax(gains))
        return chosen

    def best_evidence(self, chosen: Ints) -> float:
        """Return the evidence for the first few rules, however many do best, after paying for their search."""
        costs = self.family.costs[self.family.lengths[self.candidates.nodes[chosen]]]
        return max(float(self._fit(chosen[:n]).evidence - costs[:n].sum()) for n in range(len(chosen) + 1))

    def with_points(self, chosen: Ints) -> tuple[Ints, Ints]:
        """Give points in proportion to log hazard ratios, dropping any rule that gets none or the wrong sign."""
        while len(chosen):
            effects = self._fit(chosen).effects[1:]
            points = np.rint(effects / max(np.abs(effects).max(), 1e-12) * _MOST_POINTS).astype(np.int64)
            if (agreeing := points * self.candidates.directions[chosen] > 0).all():
                return chosen, points // np.gcd.reduce(points)
            chosen = np.delete(chosen, np.argmin(agreeing))
        return chosen, chosen

    def _fit(self, chosen: Ints) -> EventModel:
        members = unpack(self.family.extents(self.candidates.nodes[chosen]), len(self.observed))
        return fit_events(members, self.observed, self.expected, _RIDGE)

    def _gains(self, chosen: Ints) -> Floats:
        """Return each candidate's score statistic given those chosen, less its price."""
        model, nodes = self._fit(chosen), self.candidates.nodes
        columns = np.column_stack([self.observed - model.fitted, model.design * model.fitted[:, None]])
        inverse, scores, variances = np.linalg.inv(model.information), [], []
        for extents in self.family.stream(nodes):
            sums = set_sums(extents, columns)
            scores.append(sums[:, 0].copy())
            variances.append(sums[:, 1] - np.einsum("ij,ij->i", sums[:, 1:] @ inverse, sums[:, 1:]))
        score = np.concatenate(scores)
        gains: Floats = score**2 / (np.concatenate(variances) + DAMPING)
        gains -= self.noise * (_PRICE + _PRICE_PER_CONDITION * (self.family.lengths[nodes] - 1))
        gains[score * self.candidates.directions <= 0] = gains[chosen] = -np.inf
        return np.round(gains, 6)  # so that rounding error does not choose between equals
