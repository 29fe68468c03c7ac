"""The Aalen-Johansen estimate and Aalen's variance, for one group or for the two sides of many splits."""

import numpy as np

from .._core.compilation import kernel
from .._core.types import Bools, Floats, Ints
from ._gray_kernel import tie_factor


@kernel
def aalen_johansen(at_risk: Floats, events: Floats, competing: Floats) -> tuple[Floats, Floats]:
    """Return the cumulative incidence and its variance at each row of a life table."""
    estimates, variances = np.empty(len(at_risk)), np.empty(len(at_risk))
    survival, incidence = 1.0, 0.0
    # Each term of the variance is mass × (intercept - slope × F)², so three running sums hold them all.
    constant = linear = quadratic = 0.0
    for row in range(len(at_risk)):
        if events[row] + competing[row]:
            weight = survival / at_risk[row]
            survival *= 1 - (events[row] + competing[row]) / at_risk[row]
            incidence = min(incidence + weight * events[row], 1.0)
            slope = 1 / survival if survival else 0.0
            for count, own in ((events[row], 1.0), (competing[row], 0.0)):
                mass = weight**2 * count * tie_factor(count, at_risk[row])
                intercept = own + incidence * slope
                constant += mass * intercept**2
                linear += mass * intercept * slope
                quadratic += mass * slope**2
        estimates[row] = incidence
        variances[row] = max(constant - 2 * incidence * linear + incidence**2 * quadratic, 0.0)
    return estimates, variances


@kernel
def final_differences(members: Bools, status: Ints, rows: Ints, n_rows: int) -> tuple[Floats, Floats]:
    """Return, for each set of members, its last incidence less that of the rest, and the variance of that."""
    differences, variances = np.zeros(len(members)), np.zeros(len(members))
    for split in range(len(members)):
        counts, at_risk = np.zeros((2, 3, n_rows)), np.zeros(n_rows)
        for patient in range(len(status)):
            counts[int(members[split, patient]), status[patient], rows[patient]] += 1
        for side in range(2):
            followed = 0.0
            for row in range(n_rows - 1, -1, -1):
                followed += counts[side, 0, row] + counts[side, 1, row] + counts[side, 2, row]
                at_risk[row] = followed
            estimate, variance = aalen_johansen(at_risk, counts[side, 1], counts[side, 2])
            differences[split] += estimate[-1] if side else -estimate[-1]
            variances[split] += variance[-1]
    return differences, variances
