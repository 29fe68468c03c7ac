"""Gray's score as a sum of one residual per patient, which lets one search serve every permutation."""

import numpy as np

from .._core.types import Floats, Ints
from ._aalen_johansen import aalen_johansen
from ._risk_table import COMPETING, OF_INTEREST, RiskTable, divide, just_before


def gray_residuals(status: Ints, duration: Floats, strata: Ints) -> tuple[Floats, Floats]:
    """Return each patient's residual and its variance, under one cumulative incidence per stratum.

    The sum of the residuals over a group is close to that group's score in Gray's test. Unlike Fine-Gray martingale
    residuals, they stay unbiased when follow-up differs between patients. The variances are meant to be summed over
    a group too; a single one can be slightly negative.
    """
    residuals, variances = np.zeros(len(status)), np.zeros(len(status))
    for stratum in np.unique(strata):
        patients = strata == stratum
        residuals[patients], variances[patients] = _within_stratum(status[patients], duration[patients])
    return residuals, variances


def _within_stratum(status: Ints, duration: Floats) -> tuple[Floats, Floats]:
    table = RiskTable.of(status, duration)
    incidence, rows = aalen_johansen(table.at_risk, table.events, table.competing)[0], table.row_of_patient
    exposed = divide(table.events, 1 - just_before(incidence, 0))
    lean, per_patient = divide(1 - incidence, table.survival), just_before(table.survival, 1) / table.at_risk

    def influence(weights: Floats) -> tuple[Floats, Floats, Floats]:
        """Return what an event and a competing event add to a weighted score, and each patient's residual in it."""
        later = (np.cumsum((weights * exposed)[::-1])[::-1] - weights * exposed) * per_patient
        on_event, on_competing = weights + (1 - lean) * later, -lean * later
        own = np.select([status == OF_INTEREST, status == COMPETING], [on_event[rows], on_competing[rows]])
        expected = np.cumsum((on_event * table.events + on_competing * table.competing) / table.at_risk)
        return on_event, on_competing, own - expected[rows]

    on_event, on_competing, residuals = influence(np.ones(len(incidence)))
    # A group's variance is its sum of squared jumps. Competing events count as observed, since the hypothesis leaves
    # them free. Events of interest count as expected under it: observed, less their own residual.
    squares = np.select([status == OF_INTEREST, status == COMPETING], [on_event[rows] ** 2, on_competing[rows] ** 2])
    return residuals, squares - influence(on_event**2)[2]
