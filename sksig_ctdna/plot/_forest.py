"""Estimates with their intervals, a row for each."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from .._core.types import Floats
from ._display import BLUE, GREY, plain


def forest_size(n_rows: int) -> tuple[float, float]:
    """Return the size of a figure with this many rows."""
    return 7.0, 1.0 + 0.35 * n_rows


def draw_forest(ax: Axes, estimates: Floats, names: Iterable[Any], texts: Sequence[str], baseline: float) -> None:
    """Draw rows of an estimate and its limits, with names to their left and texts to their right."""
    estimate, lower, upper = estimates.T
    rows = np.arange(len(estimate))
    ax.axvline(baseline, color=GREY, linestyle="--", linewidth=1)
    ax.hlines(rows, lower, upper, color=BLUE)
    ax.plot(estimate, rows, "s", color=BLUE, markersize=5)
    for row, text in enumerate(texts):
        ax.text(1.02, row, plain(text), transform=ax.get_yaxis_transform(), va="center", fontsize="small")
    ax.set_yticks(rows, [plain(name) for name in names])
    ax.set_ylim(len(rows) - 0.4, -0.6)
    ax.spines["left"].set_visible(False)
    ax.tick_params(left=False)
