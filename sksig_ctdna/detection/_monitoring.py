"""Testing again after every draw, with alpha holding over the whole follow-up."""

from dataclasses import replace

import numpy as np

from .._core.types import Bools, Ints
from ..cohort import Draws
from ._looks import looks
from ._testing import RiseTest

#: Half of alpha is spent by this many looks.
_HALF_SPENT = 4


def first_alarms(test: RiseTest, draws: Draws, alpha: float) -> tuple[Ints, Bools]:
    """Return the number of draws at each patient's first alarm, 0 for none, and whether any look could raise one."""
    law, run = test.law.for_monitoring()
    test = replace(test, law=law)
    alarms, testable = np.zeros(len(draws), np.int64), np.zeros(len(draws), bool)
    for look, (n_draws, patients, so_far) in enumerate(looks(draws, test.groups[0].basepoint)):
        done = look // run * run
        share = alpha * (_spent(done + run) - _spent(done))
        waiting = np.flatnonzero(alarms[patients] == 0)
        raised = test.margin(test.log_p(so_far.take(waiting)), share) > 0
        alarms[patients[waiting[raised]]] = n_draws
        doubtful = np.flatnonzero(~testable[patients])
        testable[patients[doubtful]] = test.testable(so_far.take(doubtful), share)
    return alarms, testable | (alarms > 0)


def _spent(n_looks: int) -> float:
    """Return the part of alpha used up. It is fixed in advance, and never reaches 1."""
    return n_looks / (n_looks + _HALF_SPENT)
