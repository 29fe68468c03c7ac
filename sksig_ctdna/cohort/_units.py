"""The guard against a change of unit between `fit` and new data, for levels, times and covariates.

Disease and the mix of patients stretch one end of a range. A change of unit multiplies all of it.
"""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._core.types import Floats

#: The 5th, 50th and 95th percentiles of the sizes of some numbers, leaving out zeros.
Range = tuple[float, float, float]

#: Fewer patients than this may all be truly extreme.
FEWEST_PATIENTS = 5


@dataclass(frozen=True)
class Tolerance:
    """By what factor all three percentiles must move, one way, to suggest another unit."""

    factor: float
    #: The smaller factor that is enough where the new median lies outside the old range.
    factor_if_apart: float


#: Percent is a factor of 100, which leaves 4 for the sampling error of a small cohort. g/L against g/dL is 10.
LEVELS = Tolerance(25, 5)
#: The closest two units in use, days and weeks, are a factor of 7 apart. Monthly against quarterly draws is only 3.
TIMES = Tolerance(5, 5)
#: Months against years is a factor of 12, and pounds against kilograms 2.2.
COVARIATES = Tolerance(5, 1.5)


def usual_range(numbers: Floats) -> Range | None:
    """Return the `Range` of some numbers, or None if all are zero or missing."""
    sizes = np.abs(numbers)
    sizes = np.sort(sizes[sizes > 0])
    if not len(sizes):
        return None
    low, median, high = (float(sizes[int(share * len(sizes))]) for share in (0.05, 0.5, 0.95))
    return low, median, high


def stored_range(percentiles: Any) -> Range | None:
    """Return a `Range` that a locked model held."""
    if percentiles is None:
        return None
    low, median, high = map(float, percentiles)
    if not 0 < low <= median <= high:
        raise ValueError(f"{percentiles} are not the percentiles of positive numbers.")
    return low, median, high


def question_unit(name: str, fitted: Range | None, numbers: Floats) -> None:
    """Warn if a covariate, with one number for each patient, is plainly in another unit than it was in `fit`."""
    is_few = np.count_nonzero(np.abs(numbers) > 0) < FEWEST_PATIENTS
    tolerance = Tolerance(COVARIATES.factor, COVARIATES.factor) if is_few else COVARIATES
    warn_if_rescaled(f"Column {name!r}", fitted, usual_range(numbers), tolerance, "convert the column.")


def warn_if_rescaled(what: str, fitted: Range | None, given: Range | None, tolerance: Tolerance, advice: str) -> None:
    """Warn if the whole range has moved by more than the tolerance."""
    if fitted is None or given is None:
        return
    lower, upper = sorted((fitted, given), key=lambda percentiles: percentiles[1])
    shift = min(high / low for low, high in zip(lower, upper, strict=True))
    are_apart = not fitted[0] <= given[1] <= fitted[2]
    if shift > (tolerance.factor_if_apart if are_apart else tolerance.factor):
        warnings.warn(
            f"{what} seems to be in another unit than the model was fitted on: it is mostly {_span(given)}, and in fit "
            f"it was {_span(fitted)}. If so the results are wrong: " + advice,
            stacklevel=5,
        )


def _span(percentiles: Range) -> str:
    return f"{percentiles[0]:.3g} to {percentiles[2]:.3g}"
