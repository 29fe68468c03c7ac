"""Conformal p-values for single coefficients: a patient's rank among reference patients."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from ..._core.types import Floats
from ...cohort import Draws
from .._coefficients import Coefficients
from ._base import TIE
from ._pooled import PooledNull


@dataclass(frozen=True)
class ConformalNull(PooledNull):
    """Coefficients on the log scale are ranked against those of the reference patients.

    Ranks saturate, and the references would be ranked among themselves. So the combined score still comes from the
    pooled p-values, which order each coefficient alike, and is ranked once, as under every other null.
    """

    name: ClassVar[str] = "conformal"
    #: By word: the sorted statistics of the reference patients.
    statistics: dict[str, Floats]

    @classmethod
    def of(cls, pooled: PooledNull, groups: Sequence[Coefficients], references: Draws) -> Self:
        """Note the statistics of the reference patients who have draws enough."""
        null = cls(pooled.simulation, pooled.floor, pooled.variance, {})
        for group in groups:
            columns = zip(null._statistics(group, references).T, group.informative(references).T, strict=True)
            null.statistics.update({word: np.sort(z[ok]) for word, (z, ok) in zip(group.words, columns, strict=True)})
        return null

    def log_ranks(self, coefficients: Coefficients, draws: Draws) -> Floats:
        """Return patients × coefficients: the log of the share of references at least as high, the patient included."""
        observed = self._statistics(coefficients, draws)
        references = [self.statistics[word] for word in coefficients.words]
        ranks = [1 - np.searchsorted(r, z - TIE) / (len(r) + 1) for r, z in zip(references, observed.T, strict=True)]
        # If the references were all falling, a steady patient would outrank them without having risen.
        return np.log(np.where(observed > TIE, np.transpose(ranks), 1))

    def sample(self, coefficients: Coefficients, draws: Draws, rng: np.random.Generator) -> Floats:
        pools = [self.statistics[word] if len(self.statistics[word]) else [np.nan] for word in coefficients.words]
        drawn: Floats = np.column_stack([rng.choice(pool, len(draws)) for pool in pools])
        return drawn * coefficients.spreads(draws) * np.sqrt(self.variance) if coefficients.linear else drawn

    def _statistics(self, coefficients: Coefficients, draws: Draws) -> Floats:
        return self.standardised(coefficients, draws) if coefficients.linear else coefficients.values(self.path(draws))
