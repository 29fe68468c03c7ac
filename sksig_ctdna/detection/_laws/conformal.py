"""Conformal p-values: a patient's rank among benign patients."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from ..._core.types import Floats
from ...cohort import Draws
from ...signature import on_log_scale
from .._coefficients import Coefficients
from .._looks import looks
from .base import TIE, NullLaw


@dataclass(frozen=True)
class ConformalLaw(NullLaw):
    """Coefficients on the scale log(1 + level / floor) are ranked against those of benign patients."""

    name: ClassVar[str] = "conformal"
    floors: Floats
    #: By coefficient: the sorted scores of the benign patients' whole series.
    scores: dict[int, Floats]
    #: By coefficient: the sorted highest scores that they reached at any look.
    peaks: dict[int, Floats]
    typical_looks: int

    @classmethod
    def calibrate(cls, groups: Sequence[Coefficients], benign: Draws, floors: Floats) -> Self:
        """Score the benign patients, after each of their draws."""
        law, basepoint = cls(floors, {}, {}, 1), groups[0].basepoint
        for coefficients in groups:
            latest = np.full((len(benign), len(coefficients.words)), np.nan)
            highest = latest.copy()
            for _, patients, so_far in looks(benign, basepoint):
                draws = so_far.select(coefficients.markers)
                informative = coefficients.informative(draws)
                usable = np.flatnonzero(informative.any(axis=1))
                scores = law._score(coefficients, draws.take(usable))
                latest[patients[usable]] = np.where(informative[usable], scores, np.nan)
                highest = np.fmax(highest, latest)
            for place, column in enumerate(coefficients.columns):
                scored = ~np.isnan(latest[:, place])
                law.scores[column], law.peaks[column] = np.sort(latest[scored, place]), np.sort(highest[scored, place])
        n_looks = benign.lengths - (not basepoint)
        return replace(law, typical_looks=int(n_looks.sum()) // max(int(np.count_nonzero(n_looks)), 1) or 1)

    def path(self, coefficients: Coefficients, draws: Draws) -> Draws:
        return on_log_scale(draws, self.floors[list(coefficients.markers)])

    def log_p(self, coefficients: Coefficients, draws: Draws) -> Floats:
        scores = self._score(coefficients, draws)
        p = np.empty_like(scores)
        for place, column in enumerate(coefficients.columns):
            benign, order = self.scores[column], np.argsort(scores[:, place])  # sorted searches stay in cache
            p[order, place] = (1 + len(benign) - np.searchsorted(benign, scores[order, place] - TIE)) / (
                1 + len(benign)
            )
        # If the benign patients were all falling, a steady one would outrank them without having risen.
        return np.log(np.where(scores > TIE, p, 1))

    def least_log_p(self, coefficients: Coefficients, draws: Draws) -> Floats:
        least: Floats = -np.log1p([len(self.scores[column]) for column in coefficients.columns])
        return least

    def sample(self, coefficients: Coefficients, draws: Draws, rng: np.random.Generator) -> Floats:
        pools = [self.scores[column] if len(self.scores[column]) else [np.nan] for column in coefficients.columns]
        scores: Floats = np.column_stack([rng.choice(pool, len(draws)) for pool in pools])
        return scores * _scale(coefficients, draws)

    def for_monitoring(self) -> tuple[Self, int]:
        # Ranks are too coarse to share alpha among single looks, so a run of looks is ranked against benign peaks.
        return replace(self, scores=self.peaks), self.typical_looks

    def _score(self, coefficients: Coefficients, draws: Draws) -> Floats:
        path = self.path(coefficients, draws)
        scores = coefficients.values(path) / _scale(coefficients, draws)
        return np.where(coefficients.opposed(path), np.minimum(scores, 0), scores)


def _scale(coefficients: Coefficients, draws: Draws) -> Floats | float:
    """Return what makes changes comparable between schedules. Levels are comparable as they stand."""
    if coefficients.basepoint or not coefficients.linear or not len(draws):
        return 1.0
    return np.maximum(coefficients.spreads(draws), 1e-300)
