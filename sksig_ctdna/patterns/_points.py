"""Choosing a few descriptions, each for what it adds to the others, and giving them points."""

import numpy as np

from .._typing import Floats, Ints
from ._bits import unpack
from ._family import Family
from ._sample import Sample
from ._set_sums import DAMPING, set_sums
from ._significance import Candidates

# What a description must add to the model's chi-squared: Akaike's 2, and more for each condition after the first,
# which had many chances to fit noise.
_PRICE, _PRICE_PER_CONDITION = 2.0, 5.0
_MOST_POINTS = 5
# A normal prior on each log hazard ratio, with variance 1 / _RIDGE, keeps a set with no events from taking all points.
_RIDGE = 4.0


def choose_by_points(family: Family, candidates: Candidates, sample: Sample, max_rules: int) -> tuple[Ints, Ints]:
    """Return the places of the chosen candidates, and their points.

    The model is a Poisson regression of each patient's events on the descriptions, where Gray's residual is the
    events observed less those expected.
    """
    search = _Search(family, candidates, sample)
    chosen: list[int] = []
    while len(chosen) < max_rules:
        gains = search.gains(chosen)
        if not np.isfinite(gains.max()) or (chosen and gains.max() <= 0):  # the first has proved itself already
            break
        chosen.append(int(np.argmax(gains)))
    places = np.array(chosen, np.int64)
    while len(places):
        effects = search.fit(places.tolist())[0][1:]
        points = np.rint(effects / max(np.abs(effects).max(), 1e-12) * _MOST_POINTS).astype(np.int64)
        if (agreeing := points * candidates.directions[places] > 0).all():
            return places, points // np.gcd.reduce(points)
        places = np.delete(places, np.argmin(agreeing))
    return places, places


class _Search:
    def __init__(self, family: Family, candidates: Candidates, sample: Sample) -> None:
        self.family, self.candidates = family, candidates
        self.expected, self.observed = sample.expected, sample.expected + sample.residuals[:, 0]

    def fit(self, chosen: list[int]) -> tuple[Floats, Floats, Floats, Floats]:
        """Return the intercept and effects, the design, the fitted events and the information matrix."""
        members = unpack(self.family.extents(self.candidates.nodes[chosen]), len(self.observed))
        design = np.column_stack([np.ones(len(self.observed)), members.T])
        effects, ridge = np.zeros(design.shape[1]), np.append(1e-9, np.full(len(chosen), _RIDGE))
        for _ in range(50):
            fitted = self.expected * np.exp(design @ effects)
            information = design.T @ (design * fitted[:, None]) + np.diag(ridge)
            step = np.linalg.solve(information, design.T @ (self.observed - fitted) - ridge * effects)
            effects += step / max(np.abs(step).max(), 1)
            if np.abs(step).max() < 1e-6:
                break
        return effects, design, fitted, information

    def gains(self, chosen: list[int]) -> Floats:
        """Return each candidate's score statistic given those chosen, less its price."""
        _, design, fitted, information = self.fit(chosen)
        columns, inverse = (
            np.column_stack([self.observed - fitted, design * fitted[:, None]]),
            np.linalg.inv(information),
        )
        scores, variances = [], []
        for extents in self.family.stream(self.candidates.nodes):
            sums = set_sums(extents, columns)
            scores.append(sums[:, 0].copy())
            variances.append(sums[:, 1] - np.einsum("ij,ij->i", sums[:, 1:] @ inverse, sums[:, 1:]))
        score = np.concatenate(scores)
        gains = score**2 / (np.concatenate(variances) + DAMPING)
        gains -= _PRICE + _PRICE_PER_CONDITION * (self.family.lengths[self.candidates.nodes] - 1)
        gains[score * self.candidates.directions <= 0] = -np.inf
        gains[chosen] = -np.inf
        return np.round(gains, 6)  # so that rounding error does not choose between equals
