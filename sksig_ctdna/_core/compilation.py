"""The one way that kernels are compiled."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.extending import intrinsic, register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first call, serial and without the GIL, so that joblib's threads run side by side."""
    return _jit(function, inline="never")


def inlined(function: Function) -> Function:
    """Compile a small helper into the kernels that call it, which spares reference counting in hot loops."""
    return _jit(function, inline="always")


def subroutine(function: Function) -> Function:
    """Let kernels call a function. It compiles sooner than a kernel, since Python gets no way in."""
    return cast(Function, register_jitable(error_model="numpy")(function))


@cache
def _source_digest() -> str:
    """Return a name for this exact version of the package's source."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()[:12]


def _jit(function: Function, inline: str) -> Function:
    # numba names a kernel's cache files after it, and checks only the kernel's own source file. It would miss a change
    # to a callee or a constant elsewhere, and pip leaves the files behind on an upgrade.
    function.__qualname__ += f"_{_source_digest()}"
    options = {"nogil": True, "error_model": "numpy", "inline": inline}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # numba found no folder that it may write to
        return cast(Function, numba.njit(**options)(function))


def _as_pointer(_: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(signature.return_type))

    return numba.types.voidptr(numba.types.uintp), generate


_pointer = intrinsic(_as_pointer)


@inlined
def borrowed(array: Any) -> Any:
    """Return a view of a kernel's contiguous argument, which calls can pass on without counting references."""
    return numba.carray(_pointer(array.ctypes.data), array.shape, array.dtype)
