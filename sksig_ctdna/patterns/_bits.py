"""Sets of patients as rows of bits."""

import numpy as np

from .._core.compilation import inlined
from .._core.types import Bits, Bools, Ints

_ONES, _PAIRS, _NIBBLES, _BYTES = (np.uint64(2**64 // divisor) for divisor in (3, 5, 17, 255))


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


@inlined
def popcount(word: np.uint64) -> int:
    """Count the bits that are set. The compiler knows this idiom, and emits one instruction."""
    pairs = word - ((word >> np.uint64(1)) & _ONES)
    nibbles = (pairs & _PAIRS) + ((pairs >> np.uint64(2)) & _PAIRS)
    return int(np.int64((((nibbles + (nibbles >> np.uint64(4))) & _NIBBLES) * _BYTES) >> np.uint64(56)))
