"""Gray's score as a sum of one residual per patient, which lets one search serve every permutation."""

import numpy as np

from .._typing import Floats, Ints
from ._aalen_johansen import aalen_johansen
from ._risk_table import COMPETING, OF_INTEREST, RiskTable, divide, just_before


def gray_residuals(status: Ints, duration: Floats, strata: Ints) -> tuple[Floats, Floats]:
    """Return each patient's residual and its variance, under one cumulative incidence per stratum.

    The sum of the residuals over a group is close to that group's score in Gray's test. Unlike Fine-Gray martingale
    residuals, they stay unbiased when follow-up differs between patients.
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
    later = (np.cumsum(exposed[::-1])[::-1] - exposed) * just_before(table.survival, 1) / table.at_risk
    lean = divide(1 - incidence, table.survival)
    on_event, on_competing = 1 + (1 - lean) * later, -lean * later

    own = np.select([status == OF_INTEREST, status == COMPETING], [on_event[rows], on_competing[rows]])
    expected, variance = (
        np.cumsum((on_event**power * table.events + on_competing**power * table.competing) / table.at_risk)
        for power in (1, 2)
    )
    return own - expected[rows], variance[rows]
