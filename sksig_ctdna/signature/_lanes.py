"""A vector of one number per patient, which kernels can keep in registers.

A plain loop over patients is several times slower: the compiler cannot prove that the rows do not overlap.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

from .._core.types import Floats

#: A cache line, which is one register of AVX-512 and two of AVX2.
LANES = 8
ROW_BYTES = 8 * LANES
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_INT32, _INT64 = ir.IntType(32), ir.IntType(64)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))
_LANES = _Lanes()
_SQUARE = types.UniTuple(types.int64, 3)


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


def _load_between(_: Any, address: Any, first: Any, stop: Any) -> Any:
    """Return consecutive numbers from an address. Positions outside ``range(first, stop)`` are zero, and not read."""

    def generate(_context: Any, builder: ir.IRBuilder, _signature: Any, arguments: Any) -> Any:
        integers = ir.VectorType(_INT64, LANES)
        positions, everywhere = integers(list(range(LANES))), ir.VectorType(_INT32, LANES)(None)
        first, stop = (
            builder.shuffle_vector(builder.insert_element(positions, bound, _INT32(0)), positions, everywhere)
            for bound in arguments[1:]
        )
        mask = builder.and_(builder.icmp_signed(">=", positions, first), builder.icmp_signed("<", positions, stop))
        operands = [builder.inttoptr(arguments[0], _VECTOR.as_pointer()), _INT32(8), mask, _VECTOR(None)]
        kind = ir.FunctionType(_VECTOR, [operand.type for operand in operands])
        return builder.call(builder.module.declare_intrinsic(f"llvm.masked.load.v{LANES}f64.p0", (), kind), operands)

    return _LANES(types.int64, types.int64, types.int64), generate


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


def _subtract(_: Any, left: Any, right: Any) -> Any:
    def generate(_context: Any, builder: ir.IRBuilder, _signature: Any, arguments: Any) -> Any:
        return builder.fsub(*arguments)

    return _LANES(_LANES, _LANES), generate


def _transpose(_: Any, source: Any, target: Any) -> Any:
    """Copy a square, so that its rows become columns.

    A square is the address of its first column in row 0, the bytes in a row, and the address of its LANES row numbers.
    """

    def generate(_context: Any, builder: ir.IRBuilder, _signature: Any, arguments: Any) -> None:
        def rows(square: Any) -> Iterator[Any]:
            address, row_bytes, numbers = (builder.extract_value(square, k) for k in range(3))
            for k in range(LANES):
                number = builder.load(builder.gep(builder.inttoptr(numbers, _INT64.as_pointer()), [_INT64(k)]))
                start = builder.add(address, builder.mul(number, row_bytes))
                yield builder.inttoptr(start, _VECTOR.as_pointer())

        woven = [position + side for position in range(LANES) for side in (0, LANES)]
        halves = [ir.VectorType(_INT32, LANES)(half) for half in (woven[:LANES], woven[LANES:])]
        square = [builder.load(row, align=8) for row in rows(arguments[0])]
        for _ in range(LANES.bit_length() - 1):  # each perfect shuffle swaps one bit of the row and of the column
            pairs = zip(square[: LANES // 2], square[LANES // 2 :], strict=True)
            square = [builder.shuffle_vector(*pair, half) for pair in pairs for half in halves]
        for values, row in zip(square, rows(arguments[1]), strict=True):
            builder.store(values, row, align=8)

    return types.void(_SQUARE, _SQUARE), generate


def _prefetch(_: Any, address: Any) -> Any:
    """Ask for the cache line at an address, without waiting for it. Any address is safe."""

    def generate(_context: Any, builder: ir.IRBuilder, _signature: Any, arguments: Any) -> None:
        pointer = ir.IntType(8).as_pointer()
        kind = ir.FunctionType(ir.VoidType(), [pointer, _INT32, _INT32, _INT32])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        builder.call(function, [builder.inttoptr(arguments[0], pointer), _INT32(0), _INT32(2), _INT32(1)])

    return types.void(types.int64), generate


load, load_between, store, transpose, prefetch = map(intrinsic, (_load, _load_between, _store, _transpose, _prefetch))
multiply_add, multiply, subtract = map(intrinsic, (_multiply_add, _multiply, _subtract))
