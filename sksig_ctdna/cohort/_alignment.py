"""Checks that two inputs are about the same patients."""

from typing import Any

import numpy as np
import pandas as pd

from ._columns import show


def check_same_patients(ids: pd.Index | None, other: Any, name: str = "X", other_name: str = "y") -> None:
    """Refuse a pandas object whose index disagrees with `ids`. Arrays are matched by position."""
    if ids is None or not isinstance(other, pd.Series | pd.DataFrame) or ids.equals(other.index):
        return
    check_same_length(len(ids), len(other), name, other_name)
    differ = ids.to_numpy(object) != other.index.to_numpy(object)
    if differ.any():
        row = int(np.argmax(differ))
        raise ValueError(
            f"The indexes of {name} and {other_name} disagree: row {row} is patient {show(ids[row])} in {name} and "
            f"{show(other.index[row])} in {other_name}. Index both by patient id, in the same order."
        )


def check_same_length(length: int, other_length: int, name: str = "X", other_name: str = "y") -> None:
    """Refuse two inputs with different numbers of patients."""
    if length != other_length:
        hint = " If X has one row per draw, see to_trajectories." if name == "X" and length > other_length else ""
        raise ValueError(
            f"{name} and {other_name} have inconsistent numbers of patients: {length:,} and {other_length:,}.{hint}"
        )


def index_of(data: Any) -> pd.Index | None:
    """Return the index of a pandas object, and None for anything else."""
    return data.index if isinstance(data, pd.Series | pd.DataFrame) else None
