"""The distribution of a patient's own draws in a random order."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import permutations
from typing import ClassVar

import numpy as np
from scipy.special import gammaln

from ..._core.compilation import kernel
from ..._core.types import Floats, Ints
from ...cohort import Draws
from .._coefficients import Coefficients
from ._base import TIE, SimulatedNull


@dataclass(frozen=True)
class PermutationNull(SimulatedNull):
    """Every order of a steady patient's levels is equally likely. Nothing is learned, and the test is weak."""

    name: ClassVar[str] = "permutation"

    def linear_log_p(self, coefficients: Coefficients, draws: Draws) -> Floats:
        weights = coefficients.weights(draws)
        return self._log_shares(draws, weights, np.broadcast_to(draws.levels[:, 0], weights.shape))

    def least_log_p(self, coefficients: Coefficients, draws: Draws) -> Floats:
        if not coefficients.linear:  # one over the number of orders tried
            least: Floats = -np.minimum(gammaln(draws.lengths + 1), np.log1p(self.simulation.size))[:, None]
            return least
        weights = coefficients.weights(draws)
        return self._log_shares(draws, weights, weights)  # levels shaped like the weights are the best case

    def redraw(self, draws: Draws, rng: np.random.Generator) -> Draws:
        path = self.path(draws)
        return replace(path, values=path.values[np.argsort(path.owners + rng.random(len(path.times)))])

    def _log_shares(self, draws: Draws, weights: Floats, levels: Floats) -> Floats:
        shares, lengths = np.empty((len(draws), len(weights))), draws.lengths
        for length in np.unique(lengths):
            patients = np.flatnonzero(lengths == length)
            rows = draws.offsets[patients, None] + np.arange(length)
            orders = _orders(int(length), self.simulation.size, self.simulation.seed)
            weighing, weighed = (np.ascontiguousarray(part[:, rows].reshape(-1, length)) for part in (weights, levels))
            shares[patients] = _shares_at_least(weighing, weighed, orders).reshape(len(weights), -1).T
        return np.log(shares)


@lru_cache(maxsize=32)
def _orders(length: int, n_simulations: int, seed: int) -> Ints:
    """Return draws × orders, the observed order first: all of them if they are few enough, else a random sample."""
    if length < 20 and math.factorial(length) <= n_simulations + 1:
        orders = np.array(list(permutations(range(length))), np.uint32)
    else:
        orders = np.tile(np.arange(length, dtype=np.uint32), (n_simulations + 1, 1))
        orders[1:] = np.random.default_rng(seed).permuted(orders[1:], axis=1)
    return np.ascontiguousarray(orders.T)


@kernel
def _shares_at_least(weights: Floats, levels: Floats, orders: Ints) -> Floats:
    shares, sums = np.empty(len(weights)), np.empty(orders.shape[1])
    terms = np.empty(len(orders))
    for case in range(len(weights)):
        sums[:], scale = 0, 0.0
        for draw in range(len(orders)):
            for source in range(len(orders)):
                terms[source] = weights[case, draw] * (levels[case, source] - levels[case, 0])
                scale = max(scale, abs(terms[source]))
            for order in range(len(sums)):
                sums[order] += terms[orders[draw, order]]
        bar, reached = sums[0] - TIE * scale, 0
        for order in range(len(sums)):
            reached += sums[order] >= bar
        shares[case] = reached / len(sums)
    return shares
