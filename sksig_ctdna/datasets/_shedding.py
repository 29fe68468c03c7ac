"""The stochastic model of tumour growth and DNA shedding, drawn one interval at a time."""

import math
from dataclasses import dataclass

import numpy as np

from .._core.types import Floats, Ints

#: About ten kilograms. Growth stops here, which also keeps every count exact in a float.
MAX_CELLS = 1e13
# Fragments older than this many half-lives are a negligible share of those in the blood.
_MEMORY = 12
# The chance that a cell divides or dies within one step, over which a tumour is taken to grow smoothly.
_TURNOVER_PER_STEP = 0.1
_MAX_STEPS = 200


@dataclass(frozen=True)
class Shedding:
    """Rates per day, one per patient where they are arrays."""

    birth: Floats
    death: Floats
    shedding_probability: float
    half_life: float

    @property
    def clearance(self) -> float:
        """The rate at which a fragment leaves the blood."""
        return math.log(2) / self.half_life

    def fragments_per_cell(self, days: Floats | float = np.inf) -> Floats:
        """Return the mean number of fragments still in the blood from the last so many days, per cell alive now."""
        fading = self.clearance + self.birth - self.death
        fragments: Floats = self.death * self.shedding_probability * -np.expm1(-fading * days) / fading
        return fragments

    def advance(self, cells: Ints, days: Floats, rng: np.random.Generator) -> tuple[Ints, Floats]:
        """Return the tumours some days later, and the mean number of fragments left from those days.

        Given the tumour's history, shedding is a Poisson process. Only the last few half-lives of that history
        matter, so they are walked in short steps, and all before them in one.
        """
        window = np.minimum(days, _MEMORY * self.half_life)
        turnover = float(np.max(window * (self.birth + self.death), initial=0))
        n_steps = min(max(math.ceil(turnover / _TURNOVER_PER_STEP), 1), _MAX_STEPS)
        shed = np.zeros(len(cells))
        for step in range(n_steps):
            length = window / n_steps if step else days - window * (1 - 1 / n_steps)
            cells = grow(cells, self.birth, self.death, length, rng)
            shed = shed * self.remaining(length) + cells * self.fragments_per_cell(length)
        return cells, shed

    def remaining(self, days: Floats) -> Floats:
        """Return the chance that a fragment is still in the blood."""
        chance: Floats = np.exp(-self.clearance * days)
        return chance

    def turn_over(self, fragments: Ints, new: Floats, days: Floats, rng: np.random.Generator) -> Ints:
        """Return the fragments some days later: those that remain, and a Poisson number with mean `new`."""
        return rng.binomial(fragments, self.remaining(days)) + rng.poisson(new)


def grow(cells: Ints, birth: Floats, death: Floats, days: Floats, rng: np.random.Generator) -> Ints:
    """Draw from the exact distribution of a linear birth-death process.

    Each cell's family either dies out or has a geometric size, so the total is negative binomial.
    """
    rate = birth - death
    exponent = np.minimum(rate * days, 600)
    span = np.where(rate == 0, days, np.expm1(exponent) / np.where(rate == 0, 1, rate))
    families = rng.binomial(cells, np.minimum(np.exp(exponent) / (1 + birth * span), 1))
    offspring = rng.poisson(np.minimum(rng.standard_gamma(families) * birth * span, 2 * MAX_CELLS))
    grown: Ints = np.minimum(families + offspring, int(MAX_CELLS))
    return grown
