"""Changing the draws in X, and handing them back in the container that they came in."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from ..cohort import Draws, as_pandas, as_trajectories, to_series, trajectory_columns


def draws_in(X: Any) -> dict[Any, Draws]:
    """Return the draws of each column of trajectories, by its label. If X is itself the series, the label is None."""
    if isinstance(X := as_pandas(X), pd.DataFrame) and (labels := trajectory_columns(X)):
        return {label: X[label].array.draws for label in labels}
    return {None: as_trajectories(X).array.draws}


def with_draws(X: Any, change: Callable[[Any, Draws], Draws]) -> Any:
    """Return X with other draws. `change` takes a label and its draws. A frame of other series becomes trajectories."""
    X = as_pandas(X)
    if isinstance(X, pd.DataFrame) and trajectory_columns(X):
        table = X.copy()
        for label, draws in draws_in(X).items():
            table[label] = to_series(change(label, draws), None, None).array
        return table
    series = as_trajectories(X)
    draws = change(None, series.array.draws)
    if draws is series.array.draws:
        return X
    if isinstance(X, np.ndarray) and X.dtype.kind in "fiu":
        grid = np.full((len(X), len(draws.markers), X.shape[-1]), np.nan)
        grid[draws.owners, :, draws.times.astype(np.int64)] = draws.values
        return grid.reshape(X.shape)
    return to_series(draws, series.index, series.name)


def has_trajectories(X: Any) -> bool:
    """Whether X is a column of trajectories, or a frame that holds one."""
    table = X.to_frame() if isinstance(X, pd.Series) else X
    return isinstance(table, pd.DataFrame) and bool(trajectory_columns(table))
