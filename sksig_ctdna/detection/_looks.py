"""A cohort as it stood after each draw."""

from collections.abc import Iterator

import numpy as np

from .._core.types import Ints
from ..cohort import Draws


def looks(draws: Draws, basepoint: bool) -> Iterator[tuple[int, Ints, Draws]]:
    """Yield a number of draws, the patients who have that many, and their series up to then.

    A change needs two draws. With a basepoint, the first draw can be tested alone.
    """
    patients = np.arange(len(draws))
    for n_draws in range(1 if basepoint else 2, draws.lengths.max(initial=0) + 1):
        patients = patients[draws.offsets[patients + 1] - draws.offsets[patients] >= n_draws]
        yield n_draws, patients, draws.take(patients, at_most=n_draws)
