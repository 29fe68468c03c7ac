"""Trajectories as sktime's panel containers."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from .._core.parameters import check_choice
from ..cohort import to_cohort


def to_panel(X: Any, mtype: str = "pd-multiindex") -> Any:
    """Convert series to one of sktime's panel containers. `as_trajectories` goes the other way.

    A panel has no place for an exposure, so it holds levels: values per unit of exposure.

    Parameters
    ----------
    X : series in any form that `as_trajectories` takes
    mtype : {"pd-multiindex", "nested_univ", "df-list", "numpy3D"}
        The last drops the times, so it needs every patient to have the same, evenly spaced, schedule.

    Returns
    -------
    panel

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, _ = sg.datasets.make_ctdna(10, random_state=0)
    >>> sg.sktime.to_panel(X, "numpy3D").shape
    (10, 1, 7)
    """
    check_choice("mtype", mtype, ("pd-multiindex", "nested_univ", "df-list", "numpy3D"))
    cohort = to_cohort(X)
    draws = cohort.draws
    if mtype == "numpy3D":
        steps = np.diff(draws.times)[np.diff(draws.owners) == 0]
        if np.ptp(draws.lengths) or not np.allclose(steps, steps[:1], rtol=1e-9, atol=0):
            raise ValueError(
                "numpy3D cannot hold uneven schedules. Use 'pd-multiindex', or evaluation.GridTransformer."
            )
        return draws.levels.reshape(len(draws), -1, len(draws.markers)).transpose(0, 2, 1).copy()
    times = draws.shown(draws.times)
    if not draws.is_calendar:
        if (fractional := times != np.rint(times)).any():
            raise ValueError(
                f"sktime needs whole-number times or dates, but patient {cohort.index[draws.owners[fractional][0]]!r} "
                f"has a draw at {times[fractional][0]:g}. Use a finer unit, or round the times."
            )
        times = times.astype(np.int64)
    names = [cohort.index.name or "patient", "time"]
    index = pd.MultiIndex.from_arrays([cohort.index.take(draws.owners), times], names=names)
    panel = pd.DataFrame(draws.levels, index=index, columns=list(draws.markers), copy=True)
    if mtype == "pd-multiindex":
        return panel
    by_time = panel.droplevel(0)
    frames = [by_time.iloc[start:stop] for start, stop in pairwise(draws.offsets)]
    if mtype == "df-list":
        return frames
    cells = {name: np.fromiter((frame[name] for frame in frames), object, len(frames)) for name in draws.markers}
    return pd.DataFrame(cells, index=cohort.index)
