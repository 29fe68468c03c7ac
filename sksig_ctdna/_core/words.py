"""Numbers as a paper writes them."""

from collections.abc import Iterable
from typing import Any

import numpy as np

UNKNOWN = "–"


def count(number: int, noun: str) -> str:
    """Write "1 patient" or "1,200 patients"."""
    return f"{number:,} {noun}{'s' * int(number != 1)}"


def listed(items: Iterable[Any]) -> str:
    """Write "a, b and c"."""
    *others, last = map(str, items)
    return f"{', '.join(others)} and {last}" if others else last


def number(value: float, digits: int = 3) -> str:
    """Write a measurement to some significant digits, but keep every digit before the point."""
    if np.isnan(value):
        return UNKNOWN
    return (f"{value:,.0f}" if abs(value) >= 10 ** (digits - 1) else f"{value:.{digits}g}").replace("-", "−")


def percent(share: float) -> str:
    """Write a whole percentage, which is 0 or 100 only if it is exactly so."""
    if np.isnan(share):
        return UNKNOWN
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def decimal(value: float, places: int = 2) -> str:
    """Write a ratio or a score."""
    return UNKNOWN if np.isnan(value) else f"{value:z.{places}f}".replace("-", "−")


def score(value: float) -> str:
    """Write a score to the three places at which models differ."""
    return decimal(value, 3)


def interval(estimate_and_limits: Iterable[float], write: Any = decimal, name: str = "") -> str:
    """Write an estimate, with its limits if it has any. In a sentence, `name` them."""
    estimate, lower, upper = estimate_and_limits
    limits = "" if np.isnan([estimate, lower, upper]).any() else f" ({name} {write(lower)} to {write(upper)})"
    return str(write(estimate)) + limits.replace("( ", "(")


def pvalue(p: float) -> str:
    """Write a p-value for a table."""
    return UNKNOWN if np.isnan(p) else "<0.001" if p < 0.001 else f"{p:.2g}"


def p_equals(p: float) -> str:
    """Write a p-value for a sentence."""
    return "p < 0.001" if p < 0.001 else f"p = {pvalue(p)}"


def with_units(markers: Iterable[str], units: Iterable[str | None]) -> list[str]:
    """Name each marker, with its unit if that is known."""
    return [f"{marker} ({unit})" if unit else marker for marker, unit in zip(markers, units, strict=True)]
