"""One multiply-add across all lanes, as a single vector operation.

A plain loop is three to eight times slower here: the compiler cannot prove that the rows do not overlap.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from .._core.types import Floats

LANES = 32
_ROW_BYTES = 8 * LANES


def aligned_rows(n_rows: int) -> Floats:
    """Return a workspace of rows × lanes in which no row straddles a cache line."""
    buffer = np.empty((n_rows + 1) * LANES)
    skipped = -buffer.ctypes.data % _ROW_BYTES // 8
    return buffer[skipped : skipped + n_rows * LANES].reshape(n_rows, LANES)


def _multiply_add(_: Any, workspace: Any, target: Any, base: Any, left: Any, right: Any) -> Any:
    """Set ``rows[target] = rows[base] + rows[left] * rows[right]``, given the address of `aligned_rows`."""

    def generate(_context: Any, builder: ir.IRBuilder, _signature: Any, arguments: Any) -> None:
        row = ir.VectorType(ir.DoubleType(), LANES)
        rows = builder.inttoptr(arguments[0], row.as_pointer())
        result, *operands = (builder.gep(rows, [index]) for index in arguments[1:])
        addend, factor, other = (builder.load(operand, align=8) for operand in operands)
        product = builder.fmul(factor, other, flags=["contract"])
        builder.store(builder.fadd(addend, product, flags=["contract"]), result, align=8)

    return types.void(types.uintp, *[types.int64] * 4), generate


multiply_add = intrinsic(_multiply_add)
