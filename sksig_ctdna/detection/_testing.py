"""A fitted test: coefficients, their null law and the correction that joins them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .._core.types import Bools, Floats
from ..cohort import Draws
from ..stats import smallest_adjusted
from ._coefficients import Coefficients
from ._laws.base import NullLaw

# Patients per batch: bounds the memory, keeps work in cache, and lets Ctrl-C through.
_BATCH = 4096
# A p-value equal to alpha rejects, rounding or not.
_SLACK = 1e-12

Measure = Callable[[NullLaw, Coefficients, Draws], Floats | float]


@dataclass(frozen=True)
class RiseTest:
    """Tests each patient alone for a rise. Every method returns one row per patient."""

    names: list[str]
    groups: list[Coefficients]
    law: NullLaw
    correction: str
    #: For the markers that were too sparse for `law` to learn their noise.
    fallback: NullLaw

    def values(self, draws: Draws) -> Floats:
        """Return the coefficients on the scale of the law, NaN where the draws are too few."""
        return self._collect(draws, lambda law, group, part: group.values(law.path(group, part)), np.nan)

    def null_values(self, draws: Draws, rng: np.random.Generator) -> Floats:
        """Return coefficients drawn from the law, for the same patients."""
        return self._collect(draws, lambda law, group, part: law.sample(group, part, rng), np.nan)

    def log_p(self, draws: Draws) -> Floats:
        """Return the log of the raw p-values."""

        def measure(law: NullLaw, group: Coefficients, part: Draws) -> Floats:
            log_p = law.log_p(group, part)
            if law.ignores_falls:
                log_p = np.where(group.opposed(law.path(group, part)), 0, log_p)
            return log_p

        return self._collect(draws, measure, 0.0)

    def combine(self, log_p: Floats) -> Floats:
        """Return the log of each patient's smallest adjusted p-value."""
        return smallest_adjusted(log_p, self.correction)

    def margin(self, log_p: Floats, alpha: float) -> Floats:
        """Return log(alpha / adjusted p-value), which is positive for a call."""
        margin: Floats = np.log(alpha) + _SLACK - self.combine(log_p)
        return margin

    def testable(self, draws: Draws, alpha: float) -> Bools:
        """Return whether any values at these visits could have led to a call."""
        least = self._collect(draws, lambda law, group, part: law.least_log_p(group, part), 0.0)
        return self.margin(least, alpha) > 0

    def _collect(self, draws: Draws, measure: Measure, otherwise: float) -> Floats:
        result = np.empty((len(draws), len(self.names)))
        for patients, batch in draws.batches(_BATCH):
            for group in self.groups:
                law = self.law if self.law.covers(group) else self.fallback
                part = batch.select(group.markers)
                informative = group.informative(part)
                if informative.all():
                    measured = measure(law, group, part)
                else:
                    measured = np.full(informative.shape, otherwise)
                    if len(usable := np.flatnonzero(informative.any(axis=1))):
                        values = measure(law, group, part.take(usable))
                        measured[usable] = np.where(informative[usable], values, otherwise)
                result[patients, group.columns] = measured
        return result
