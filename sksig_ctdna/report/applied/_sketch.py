"""A small picture of one patient's levels, as SVG.

A report may hold hundreds. Matplotlib would take a tenth of a second for each, and longer to import than `apply` runs.
"""

from collections.abc import Sequence
from html import escape

import numpy as np

from ..._core.types import Floats
from ..._core.words import number

_LEFT, _RIGHT, _TOP, _BOTTOM = 60, 320, 26, 130


def sketch(title: str, times: Floats, levels: Floats, time_labels: Sequence[str], alarm: int | None) -> bytes:
    """Draw the measured levels against time, with a mark under the draw at position `alarm`.

    The height is log(1 + level / the least level above zero), which shows zeros and a wide range alike.
    """
    known = np.flatnonzero(~np.isnan(levels))
    heights = np.log1p(levels / np.min(levels, where=levels > 0, initial=np.inf))
    x = np.interp(times, times[[0, -1]], (_LEFT, _RIGHT))
    y = np.interp(heights, (0, np.max(heights[known], initial=0) or 1), (_BOTTOM, _TOP))
    points = " ".join(f"{x[row]:.1f},{y[row]:.1f}" for row in known)
    shapes = [
        f'<path d="M{_LEFT - 8} {_TOP - 6}V{_BOTTOM + 6}H{_RIGHT + 8}" fill="none" stroke="#777"/>',
        f'<polyline points="{points}" fill="none" stroke="#d55e00" stroke-width="1.5"/>',
        *(f'<circle cx="{x[row]:.1f}" cy="{y[row]:.1f}" r="2.5" fill="#d55e00"/>' for row in known),
        _text("0", _LEFT - 12, _BOTTOM + 4, "end"),
        _text(number(float(np.max(levels[known], initial=0))), _LEFT - 12, _TOP + 4, "end"),
        _text(f"{title}, on a log scale", _LEFT - 8, 12, "start"),
        _text(time_labels[0], _LEFT - 8, _BOTTOM + 34, "start"),
        _text(time_labels[-1], _RIGHT + 8, _BOTTOM + 34, "end"),
        "" if alarm is None else f'<path d="M{x[alarm]:.1f} {_BOTTOM + 9}l5 9h-10z"/>',
    ]
    frame = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 336 170" font-family="sans-serif" font-size="10">'
    return f"{frame}{''.join(shapes)}</svg>".encode(errors="replace")


def _text(text: str, x: float, y: float, anchor: str) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(text)}</text>'
