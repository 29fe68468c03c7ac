"""Sets of patients as rows of bits."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from ..._core.types import Bits, Bools, Ints


def pack(members: Bools) -> Bits:
    """Turn ... × patients of booleans into ... × words."""
    packed = np.zeros((*members.shape[:-1], -(-members.shape[-1] // 64) * 8), np.uint8)
    packed[..., : -(-members.shape[-1] // 8)] = np.packbits(members, axis=-1, bitorder="little")
    return packed.view(np.uint64)


def unpack(sets: Bits, n_patients: int) -> Bools:
    """Undo `pack`."""
    return np.unpackbits(sets.view(np.uint8), axis=-1, count=n_patients, bitorder="little").view(np.bool_)


def sizes(sets: Bits) -> Ints:
    """Count the patients in each set."""
    counts: Ints = np.bitwise_count(sets).sum(axis=-1, dtype=np.int64)
    return counts


@intrinsic  # type: ignore[untyped-decorator]
def popcount(_typing: Any, word: Any) -> Any:
    """In a kernel: count the bits that are set."""
    return types.int64(types.uint64), lambda _context, builder, _signature, words: builder.ctpop(words[0])


@intrinsic  # type: ignore[untyped-decorator]
def lowest_bit(_typing: Any, word: Any) -> Any:
    """In a kernel: return the place of the lowest bit that is set, in a word that is not zero."""

    def emit(context: Any, builder: Any, _signature: Any, words: Any) -> Any:
        return builder.cttz(words[0], context.get_constant(types.boolean, True))

    return types.int64(types.uint64), emit
