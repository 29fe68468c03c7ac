"""One patient's path, with its Lévy area."""

from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes

from .._core.types import Floats
from ..signature import LevyAreaTransformer, on_log_scale, without_gaps
from ._display import BLUE, GREY, ORANGE, Display, choose, level_label, plain, with_unit


class LevyAreaDisplay(Display):
    """The area between a path and its chord: positive where the path runs below, negative where above.

    Parameters
    ----------
    times, levels : array
        The points of the path.
    area : float
    time_label, level_label, title : str

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X = [[10, 14, 9, 30]]
    >>> sg.plot.LevyAreaDisplay.from_estimator(sg.LevyAreaTransformer().fit(X), X, patient=0).area
    5.66...
    """

    def __init__(
        self, times: Floats, levels: Floats, area: float, *, time_label: str, level_label: str, title: str
    ) -> None:
        self.times = times
        self.levels = levels
        self.area = area
        self.time_label = time_label
        self.level_label = level_label
        self.title = title

    @classmethod
    def from_estimator(
        cls,
        transformer: LevyAreaTransformer,
        X: Any,
        *,
        patient: Any,
        marker: str | None = None,
        ax: Axes | None = None,
    ) -> Self:
        """Plot the path that a fitted transformer builds for one patient's marker, by default the first."""
        cohort = transformer._check_input(X)
        row, place = choose("patient", patient, cohort.index), choose("marker", marker, transformer.markers_)
        draws, label = cohort.draws.take(np.array([row])), level_label(cohort.draws, place)
        if transformer.floor_ is not None:
            draws, label = on_log_scale(draws, transformer.floor_), f"log {label}"
        times, levels = draws.times - draws.times[0], without_gaps(draws)[0].values[:, place]
        if transformer.scale_time and len(times) > 1:
            times = times / times[-1]
        if transformer.basepoint:
            times, levels = np.append(0, times), np.append(0, levels)
        area = float(np.asarray(transformer.transform(X))[row, place])
        if np.isnan(area):
            raise ValueError(f"Patient {patient!r} has no draws of {transformer.markers_[place]!r}.")
        time_label = with_unit("Time since first draw", "days" if draws.is_calendar else draws.time_unit)
        if transformer.scale_time:
            time_label = "Share of follow-up"
        return cls(times, levels, area, time_label=time_label, level_label=label, title=f"Patient {patient}").plot(ax)

    def _draw(self, ax: Axes) -> None:
        times, levels = self.times, self.levels
        chord = np.interp(times, times[[0, -1]], levels[[0, -1]], left=levels[0])
        for side, colour, hatch, label in (
            (1, ORANGE, "", "counts as positive"),
            (-1, BLUE, "//", "counts as negative"),
        ):
            where = (side * (chord - levels) >= 0).tolist()
            style: dict[str, Any] = {"facecolor": colour, "edgecolor": "white", "alpha": 0.5, "hatch": hatch, "lw": 0}
            ax.fill_between(times, levels, chord, where=where, interpolate=True, label=label, **style)
        ax.plot(times, chord, color=GREY, linestyle="--", label="chord")
        ax.plot(times, levels, "k.-", label="path")
        ax.set(xlabel=plain(self.time_label), ylabel=plain(self.level_label))
        area = f"{self.area:.3g}".replace("-", "−")
        ax.set_title(f"{plain(self.title)}: Lévy area {area}", loc="left", fontsize="medium")
        ax.legend(frameon=False, fontsize="small")
