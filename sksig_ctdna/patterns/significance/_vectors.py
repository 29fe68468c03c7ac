"""Adding rows of 16-bit numbers to running sums, as vector operations.

A plain loop takes several times the instructions, because numba widens every term to 64 bits first.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

#: The columns that one call adds.
WIDTH = 32
#: The rows that one call adds. Their sum must fit in 16 bits.
ROWS = 4


@intrinsic  # type: ignore[untyped-decorator]
def add_rows(_typing: Any, running: Any, table: Any, starts: Any, column: Any, sign: Any) -> Any:
    """In a kernel: for each of `starts`, ``running[column:][:WIDTH] += sign * table.flat[start + column:][:WIDTH]``."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def vector_at(array: int, offset: Any, bits: int) -> Any:
            data = context.make_array(signature.args[array])(context, builder, arguments[array]).data
            return builder.bitcast(builder.gep(data, [offset]), ir.VectorType(ir.IntType(bits), WIDTH).as_pointer())

        _, _, offsets, first, factor = arguments
        total = ir.Constant(ir.VectorType(ir.IntType(16), WIDTH), None)
        for row in range(ROWS):
            terms = vector_at(1, builder.add(builder.extract_value(offsets, row), first), 16)
            total = builder.add(total, builder.load(terms, align=2))
        signed = builder.select(
            builder.icmp_signed("<", factor, factor.type(0)), builder.sub(total.type(None), total), total
        )
        sums = vector_at(0, first, 32)
        builder.store(
            builder.add(builder.load(sums, align=4), builder.sext(signed, ir.VectorType(ir.IntType(32), WIDTH))),
            sums,
            align=4,
        )

    return types.void(running, table, starts, types.int64, types.int64), emit
