"""A vector of one number per patient, which kernels can keep in registers.

A plain loop over patients is several times slower: the compiler cannot prove that the rows do not overlap.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

from .._core.types import Floats

#: Two of the widest registers, so that two chains of multiply-adds overlap.
LANES = 16
ROW_BYTES = 8 * LANES
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))
_LANES = _Lanes()


def aligned_rows(n_rows: int) -> Floats:
    """Return a workspace of rows × lanes in which no row straddles a cache line."""
    buffer = np.empty((n_rows + 1) * LANES)
    skipped = -buffer.ctypes.data % ROW_BYTES // 8
    return buffer[skipped : skipped + n_rows * LANES].reshape(n_rows, LANES)


def _row(builder: ir.IRBuilder, address: Any, index: Any) -> Any:
    return builder.gep(builder.inttoptr(address, _VECTOR.as_pointer()), [index])


def _load(_: Any, address: Any, row: Any) -> Any:
    """Return ``rows[row]``, given the address of `aligned_rows`."""

    def generate(_context: Any, builder: ir.IRBuilder, _signature: Any, arguments: Any) -> Any:
        return builder.load(_row(builder, *arguments), align=8)

    return _LANES(types.uintp, types.int64), generate


def _store(_: Any, address: Any, row: Any, lanes: Any) -> Any:
    """Set ``rows[row] = lanes``."""

    def generate(_context: Any, builder: ir.IRBuilder, _signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _row(builder, *arguments[:2]), align=8)

    return types.void(types.uintp, types.int64, _LANES), generate


def _multiply_add(_: Any, base: Any, left: Any, right: Any) -> Any:
    """Return ``base + left * right``."""

    def generate(_context: Any, builder: ir.IRBuilder, _signature: Any, arguments: Any) -> Any:
        return builder.fadd(arguments[0], builder.fmul(*arguments[1:], flags=["contract"]), flags=["contract"])

    return _LANES(_LANES, _LANES, _LANES), generate


def _multiply(_: Any, left: Any, right: Any) -> Any:
    def generate(_context: Any, builder: ir.IRBuilder, _signature: Any, arguments: Any) -> Any:
        return builder.fmul(*arguments)

    return _LANES(_LANES, _LANES), generate


def _prefetch(_: Any, address: Any) -> Any:
    """Ask for the cache line at an address, without waiting for it. Any address is safe."""

    def generate(_context: Any, builder: ir.IRBuilder, _signature: Any, arguments: Any) -> None:
        pointer, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        builder.call(function, [builder.inttoptr(arguments[0], pointer), flag(0), flag(2), flag(1)])

    return types.void(types.int64), generate


load, store, multiply_add, multiply, prefetch = map(intrinsic, (_load, _store, _multiply_add, _multiply, _prefetch))
