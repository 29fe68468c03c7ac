"""The order in which ways of learning the noise are tried."""

from dataclasses import dataclass

import numpy as np

from ..._core.types import Bools, Floats
from ...cohort import Draws
from .model import NoiseModel, fit_blocks
from .outliers import covering_excursions
from .steady import fit_on_all_steps, fit_on_quiet_pairs, not_falling, telling


@dataclass(frozen=True)
class Noise:
    """A model's parameter, by marker. Repeated looks reach further into the tail, and may need a larger one."""

    single: Floats
    monitored: Floats

    def for_monitoring(self) -> "Noise":
        """Return the noise that each of many looks is tested with."""
        return Noise(self.monitored, self.monitored)


def learn_noise(model: NoiseModel, draws: Draws, benign: Bools | None, alpha: float) -> tuple[float, float] | None:
    """Return one marker's parameter for a single test and for monitoring, or None if there is too little data."""
    parameter = None
    if benign is not None:
        steady = telling(draws.take(np.flatnonzero(benign)))
        parameter = fit_blocks(model, not_falling(steady))
    if parameter is None:
        steady = telling(draws)
        parameter = fit_on_quiet_pairs(model, steady)
    if parameter is None and (parameter := fit_on_all_steps(model, steady)) is None:
        return None
    return covering_excursions(model, steady, parameter, alpha)
