"""Checks of parameters, with errors that name the parameter."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np

from .types import Seed


def check_integer(name: str, value: Any, low: int, high: float = math.inf) -> int:
    """Return a whole number from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be a whole number, got {value!r}.")
    if not low <= int(value) <= high:
        allowed = f"at least {low}" if high == math.inf else f"from {low} to {high:,}"
        raise ValueError(f"{name} must be {allowed}, got {value}.")
    return int(value)


def check_number(name: str, value: Any, low: float = -math.inf, high: float = math.inf, ends: str = "[]") -> float:
    """Return a finite number in an interval whose `ends` are closed, "[]", or open, "()"."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, got {value!r}.")
    number = float(value)
    above = number >= low if ends[0] == "[" else number > low
    below = number <= high if ends[1] == "]" else number < high
    if not (above and below and math.isfinite(number)):
        raise ValueError(f"{name} must be a finite number in {ends[0]}{low:g}, {high:g}{ends[1]}, got {value}.")
    return number


def check_positive(name: str, value: Any) -> float:
    """Return a finite number above zero."""
    return check_number(name, value, 0, ends="()")


def check_probability(name: str, value: Any) -> float:
    """Return a number strictly between 0 and 1."""
    return check_number(name, value, 0, 1, ends="()")


def check_choice(name: str, value: Any, choices: Collection[str | None]) -> None:
    """Refuse a value that is none of `choices`."""
    if not (value is None or isinstance(value, str)) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}.")


def check_flags(**flags: Any) -> None:
    """Refuse anything but True and False: the text "False" would count as true."""
    for name, value in flags.items():
        if not isinstance(value, bool | np.bool_):
            raise TypeError(f"{name} must be True or False, got {value!r}.")


def make_rng(random_state: Seed) -> np.random.Generator:
    """Return a generator for any of the seeds that scikit-learn and NumPy users pass."""
    if isinstance(random_state, np.random.RandomState):
        return np.random.default_rng(random_state.randint(2**31 - 1))
    if random_state is not None and not isinstance(random_state, np.random.Generator):
        check_integer("random_state", random_state, 0)
    return np.random.default_rng(random_state)
