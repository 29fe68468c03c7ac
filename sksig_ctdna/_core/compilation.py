"""The one way that kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first call, serial and without the GIL, so that joblib's threads run side by side."""
    return _jit(function, inline="never")


def inlined(function: Function) -> Function:
    """Compile a small helper into the kernels that call it, which spares reference counting in hot loops."""
    return _jit(function, inline="always")


def _jit(function: Function, inline: str) -> Function:
    options = {"nogil": True, "error_model": "numpy", "inline": inline}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # numba found no folder that it may write to
        return cast(Function, numba.njit(**options)(function))
