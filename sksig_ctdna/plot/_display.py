"""What every Display shares: a palette, plain text, and the axes."""

from abc import ABC, abstractmethod
from typing import Any, Self

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

from ..cohort import show_some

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


def choose(name: str, value: Any, choices: Any) -> int:
    """Return the place of a value among the choices, or 0 if none was given."""
    if value is not None and value not in list(choices):
        raise ValueError(f"{name}={value!r} is not one of {show_some(choices)}.")
    return 0 if value is None else list(choices).index(value)
