"""Numbers such as 999 and -9999, which registries and statistical programs write for a missing value."""

import numpy as np

from .._core.types import Bools, Floats

# Nines, with the neighbours that surveys use for "not applicable" and "refused": 98, 997, 888, 7777, 999.9.
_ENDINGS = "9", "8", "7", "9.9", "9.99"
_MAGNITUDES = [9.0] + [float("9" * length + ending) for length in range(1, 10) for ending in _ENDINGS]
_MAGNITUDES += [float(digit * length) for length in range(2, 11) for digit in "78"]
_CODES = np.sort([*_MAGNITUDES, *np.negative(_MAGNITUDES)])


def codes_outside(values: Floats, low: float, high: float) -> Bools:
    """Return which values look like a code, and are implausible for a measurement that runs from `low` to `high`.

    Implausible means further from that range than it is wide, or negative where no measurement is. So an age of 99 is
    a measurement, and an age of 999 is not.
    """
    width = high - low if high > low else np.inf
    is_code: Bools = (values > high + width) | (values < (0 if low >= 0 else low - width))
    is_code[is_code] = _look_like_codes(values[is_code])
    return is_code


def codes_among(values: Floats) -> Bools:
    """Return which values are codes, judged by the range of the others."""
    suspects = _look_like_codes(values)
    if not suspects.any() or not len(others := values[~suspects & ~np.isnan(values)]):
        return np.zeros(len(values), bool)
    return codes_outside(values, others.min(), others.max())


def _look_like_codes(values: Floats) -> Bools:
    return np.asarray(_CODES.take(np.searchsorted(_CODES, values), mode="clip") == values)
