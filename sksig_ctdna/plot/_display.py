"""What every Display shares: a palette, labels as plain text, and the axes."""

from abc import ABC, abstractmethod
from typing import Any, Self

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter

from .._core.types import Floats
from ..cohort import Draws, show_some

#: Okabe and Ito's colours, which stay apart for colour-blind readers.
BLUE, ORANGE, RED, GREEN, PURPLE, SKY, GREY = (
    "#0072B2",
    "#E69F00",
    "#D55E00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#777777",
)
SERIES = (BLUE, ORANGE, RED, GREEN, PURPLE, SKY, GREY)
#: Used with the colours, so that a figure survives printing in grey.
DASHES = ("-", "--", "-.", ":")
# Levels that span a decade go on a log scale. Under two decades it needs labels between the powers of ten.
_WIDE_RANGE, _TWO_DECADES = 10, 100


class Display(ABC):
    """A figure that can be drawn again, on any axes, without computing anything."""

    _size = (6.0, 4.0)

    def plot(self, ax: Axes | None = None) -> Self:
        """Draw on these axes, or on a new figure. Afterwards they are `ax_` and `figure_`."""
        if ax is None:
            ax = plt.subplots(figsize=self._size, layout="constrained")[1]
        self.ax_, self.figure_ = ax, ax.figure
        ax.spines[["top", "right"]].set_visible(False)
        self._draw(ax)
        return self

    @abstractmethod
    def _draw(self, ax: Axes) -> None:
        """Draw the content."""


def plain(label: Any) -> str:
    """Escape a user's label, which Matplotlib would read as mathematics between dollar signs."""
    return str(label).replace("$", r"\$")


def with_unit(label: str, unit: str | None) -> str:
    """Return an axis label, with its unit if that is known."""
    return f"{label} ({unit})" if unit else label


def time_label(draws: Draws) -> str:
    """Return the label of the axis on which these draws are timed."""
    return "Date" if draws.is_calendar else with_unit("Time", draws.time_unit)


def level_label(draws: Draws, place: int) -> str:
    """Return the label of the axis of one marker's levels."""
    return with_unit(
        draws.markers[place], draws.units[place] or ("per unit of exposure" if draws.exposed[place] else None)
    )


def scale_levels(ax: Axes, levels: Floats) -> None:
    """Put levels of a wide range on a log scale, which is linear below the least positive one if there are zeros."""
    positive = levels[levels > 0]
    if len(positive) and positive.max() > _WIDE_RANGE * positive.min():
        if len(positive) == len(levels):
            ax.set_yscale("log")
            if positive.max() < _TWO_DECADES * positive.min():
                ax.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            ax.yaxis.set_minor_formatter(NullFormatter())
        else:
            ax.set_yscale("symlog", linthresh=10 ** np.floor(np.log10(positive.min())))
            ax.autoscale_view()
        ax.yaxis.set_major_formatter("{x:g}")


def choose(name: str, value: Any, choices: Any) -> int:
    """Return the place of a value among the choices, or 0 if none was given."""
    if value is not None and value not in list(choices):
        raise ValueError(f"{name}={value!r} is not one of {show_some(choices)}.")
    return 0 if value is None else list(choices).index(value)
