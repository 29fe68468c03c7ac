"""One patient's draws, and the text that stands for them in a saved table."""

import json
import re
from functools import total_ordering
from typing import Any, Self

import numpy as np
import pandas as pd

from .._core.types import Floats
from ._draws import Draws

_TEXT_START = '{"times":'


@total_ordering
class Trajectory:
    """One patient's draws: what a cell of a trajectory column holds.

    ``str`` gives all of it as JSON, so a table saved with ``to_csv`` keeps its draws. Trajectories sort by their
    number of draws, and then in a fixed order with no meaning, so that pandas can group and count them.
    """

    def __init__(self, draws: Draws) -> None:
        self.draws = draws

    def to_frame(self) -> pd.DataFrame:
        """Return the level of each marker, indexed by time."""
        times = pd.Index(self.draws.shown(self.draws.times), name="time")
        return pd.DataFrame(self.draws.levels, index=times, columns=list(self.draws.markers), copy=True)

    @classmethod
    def from_text(cls, text: str) -> Self:
        """Read back what ``str`` wrote."""
        try:
            return cls(_checked(json.loads(text)))
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise ValueError(
                f"{text[:40]!r} does not hold a trajectory's draws. Build it again with to_trajectories."
            ) from error

    def __str__(self) -> str:
        draws = self.draws
        values = np.where(np.isnan(draws.values), np.array(None), draws.values).T.tolist()
        content = {"times": draws.times.tolist(), "values": dict(zip(draws.markers, values, strict=True))}
        optional = {
            "exposure" if draws.has_exposure else "pooled": draws.exposure is not None and draws.exposure.T.tolist(),
            "unexposed": draws.has_exposure and draws.unexposed,
            "unquantified": draws.unquantified_or_false.any() and draws.unquantified_or_false.T.tolist(),
            "units": any(draws.units) and draws.units,
            "time_unit": draws.time_unit,
            "since_1970": draws.is_calendar,
        }
        return json.dumps(content | {key: value for key, value in optional.items() if value}, separators=(",", ":"))

    def __repr__(self) -> str:
        count = len(self.draws.times)
        return f"<{count} draw{'s' * (count != 1)}>"

    def __eq__(self, other: object) -> bool:
        return self._content() == other._content() if isinstance(other, Trajectory) else NotImplemented

    def __lt__(self, other: object) -> bool:
        return self._content() < other._content() if isinstance(other, Trajectory) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._content())

    def _content(self) -> tuple[Any, ...]:
        draws = self.draws
        buffers = (
            draws.times,
            np.nan_to_num(draws.values, nan=np.inf),
            draws.exposure_or_ones,
            draws.unquantified_or_false,
        )
        return len(draws.times), *(tuple(buffer.flat) for buffer in buffers), draws.markers


def is_trajectory(cell: Any) -> bool:
    """Whether a cell is a trajectory, or the text of one."""
    if isinstance(cell, str):
        return cell.startswith(_TEXT_START) or bool(re.fullmatch(r"<\d+ draws?>", cell))
    return isinstance(cell, Trajectory)


def _checked(content: dict[str, Any]) -> Draws:
    """Build draws from text that may have been edited, since kernels trust their shapes."""
    times, markers = np.array(content["times"], np.float64), tuple(content["values"])
    values = np.array(list(content["values"].values()), np.float64).T
    weights = content.get("exposure", content.get("pooled"))
    exposure: Floats = np.ones_like(values) if weights is None else np.array(weights, np.float64).T
    units = tuple(content.get("units", (None,) * len(markers)))
    is_shaped = times.ndim == 1 and values.shape == exposure.shape == (len(times), len(markers))
    if not (is_shaped and len(units) == len(markers) and np.isfinite(times).all() and (np.diff(times) > 0).all()):
        raise ValueError("The times must be in order, with a value of each marker for each.")
    if np.isinf(values).any() or not (np.isfinite(exposure) & (exposure > 0)).all():
        raise ValueError("Values must be finite, and exposures above zero.")
    return Draws(
        np.array([0, len(times)]),
        times,
        values,
        markers,
        None if weights is None else exposure,
        has_exposure="exposure" in content,
        is_calendar=bool(content.get("since_1970")),
        unexposed=tuple(content.get("unexposed", ())),
        unquantified=np.array(called, bool).T.reshape(values.shape)
        if (called := content.get("unquantified"))
        else None,
        units=units,
        time_unit="days" if content.get("time_unit") else None,
    ).without_empty_rows()
