"""Short names for the array types that the package passes around."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
#: Sets of patients, 64 to a word along the last axis.
Bits: TypeAlias = NDArray[np.uint64]
Seed: TypeAlias = int | np.random.RandomState | np.random.Generator | None
