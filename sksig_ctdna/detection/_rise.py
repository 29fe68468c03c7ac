"""The test for a rise in one marker: signature coefficients against a null distribution, and their correction."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtri, ndtri_exp

from .._core.types import Floats
from ..cohort import Draws
from ..stats import smallest_adjusted
from ._coefficients import Coefficients, grouped
from ._looks import BATCH, latest
from .nulls import ConformalNull, Null

Measure = Callable[[Coefficients, Draws], Floats | float]

#: The last level minus the mean level: the strongest single test for a late rise.
_RECENT = Coefficients(("12",))


@dataclass(frozen=True)
class RiseTest:
    """Tests each patient alone. Its methods take the draws of its markers, and return one row per patient."""

    #: In the letters 1 for time and 2, 3, ... for its markers.
    words: tuple[str, ...]
    null: Null
    #: Word 12 is also tested on each of these numbers of latest draws, so that a rebound from a nadir counts.
    windows: tuple[int, ...]
    correction: str
    #: The most draws of any reference patient, or None if the score is not calibrated. Drift grows with time, so a
    #: longer series is not comparable with theirs, and the score takes only that many of the latest draws.
    longest_reference: int | None

    def values(self, draws: Draws) -> Floats:
        """Return the coefficients on the scale of the null, NaN where the draws are too few."""
        return self._collect(lambda group, part: group.values(self.null.path(part)), draws, np.nan)

    def null_values(self, draws: Draws, rng: np.random.Generator) -> Floats:
        """Return coefficients drawn from the null, for the same patients."""
        return self._collect(lambda group, part: self.null.sample(group, part, rng), draws, np.nan)

    def log_p(self, draws: Draws) -> Floats:
        """Return the log of each coefficient's own p-value."""
        null = self.null
        return self._collect(self._one_sided(null.log_ranks if isinstance(null, ConformalNull) else null.log_p), draws)

    def score(self, draws: Draws) -> Floats:
        """Return minus the log of the smallest corrected p-value, over the coefficients and the windows."""
        return self.evidence(draws)[0]

    def evidence(self, draws: Draws) -> tuple[Floats, Floats]:
        """Return `score`, and the log of the smallest p-value before correction."""
        log_p = self.null.log_p if self.longest_reference is None else self.null.rough_log_p
        return self._combine(self._one_sided(log_p), draws)

    def best_score(self, draws: Draws) -> Floats:
        """Return the highest score that any values at these visits could give."""
        return self._combine(self.null.least_log_p, draws)[0]

    def detectable_levels(self, draws: Draws, score: float, limit: float, power: float) -> tuple[Floats, Floats]:
        """Return the mean level before the last draw, and a last level that would be flagged with this power.

        This is the normal approximation to the power of word 12. Its p-value must be about half the corrected one,
        since about half of the tests rise with the last draw. A draw above `limit` is flagged by its level alone.
        """
        usual, detectable = np.full((2, len(draws)), np.nan)
        draws = self._comparable(draws).take(testable := np.flatnonzero(draws.lengths > 1))
        last, values, exposure = draws.offsets[1:] - 1, draws.values[:, 0], draws.exposure_or_ones[:, 0]
        earlier = draws.ranks < np.repeat(draws.lengths - 1, draws.lengths)
        usual[testable] = draws.sum_by_patient(values * earlier) / draws.sum_by_patient(exposure * earlier)
        weights = _RECENT.weights(draws)[0]
        spread = np.sqrt(draws.sum_by_patient(weights**2)) / weights[last]
        deviations = (ndtri(power) - ndtri_exp(-score - np.log(2))) * spread
        with np.errstate(over="ignore", invalid="ignore"):  # too few references can leave no level high enough
            by_rise = self.null.raised(usual[testable], exposure[last], deviations)
            by_level = self.null.raised(np.full(len(last), limit), exposure[last], np.full(len(last), ndtri(power)))
        detectable[testable] = np.minimum(by_rise, np.maximum(by_level, usual[testable]))
        return usual, detectable

    @cached_property
    def _groups(self) -> list[tuple[list[int], Coefficients]]:
        return grouped(self.words)

    def _comparable(self, draws: Draws) -> Draws:
        most = self.longest_reference
        return draws if most is None or draws.lengths.max(initial=0) <= most else latest(draws, most)

    def _one_sided(self, log_p: Measure) -> Measure:
        def measure(group: Coefficients, part: Draws) -> Floats | float:
            if not self.null.ignores_falls or group is _RECENT:
                return log_p(group, part)
            return np.where(group.opposed(self.null.path(part)), 0, log_p(group, part))

        return measure

    def _combine(self, measure: Measure, draws: Draws) -> tuple[Floats, Floats]:
        scores = np.empty((2, len(draws)))
        for patients, batch in self._comparable(draws).batches(BATCH):
            whole = self._collect(measure, batch, np.nan)
            recent = [_measured(measure, _RECENT, latest(batch, n_draws), np.nan) for n_draws in self.windows]
            log_p = np.hstack([whole, *recent])
            combined = -smallest_adjusted(np.fmin(log_p, 0), self.correction)
            least = np.fmin.reduce(log_p, axis=1)
            scores[:, patients] = np.where(np.isnan(least), np.nan, combined), least
        return scores[0], scores[1]

    def _collect(self, measure: Measure, draws: Draws, otherwise: float = 0.0) -> Floats:
        result = np.empty((len(draws), len(self.words)))
        for patients, batch in draws.batches(BATCH):
            for places, group in self._groups:
                result[patients, places] = _measured(measure, group, batch, otherwise)
        return result


def _measured(measure: Measure, group: Coefficients, draws: Draws, otherwise: float) -> Floats | float:
    """Return patients × coefficients, with `otherwise` where the draws are too few."""
    informative = group.informative(draws)
    if informative.all():
        return np.broadcast_to(measure(group, draws), informative.shape)
    measured = np.full(informative.shape, otherwise)
    if len(usable := np.flatnonzero(informative.any(axis=1))):
        measured[usable] = np.where(informative[usable], measure(group, draws.take(usable)), otherwise)
    return measured
