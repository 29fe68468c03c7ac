"""Figures as the bytes of their files."""

from collections.abc import Callable
from io import BytesIO
from typing import Any

# Journals ask for TrueType fonts in a PDF, and for 300 dots an inch.
_STYLE: dict[Any, Any] = {"pdf.fonttype": 42, "figure.dpi": 300}
# Compressing a PNG as far as Pillow would by default takes as long as drawing it.
_OPTIONS: dict[str, dict[str, Any]] = {"png": {"pil_kwargs": {"compress_level": 3}}}


def render(draw: Callable[[], Any], *formats: str) -> dict[str, bytes]:
    """Draw a Display, and return it in each format."""
    import matplotlib.pyplot as plt

    plt.switch_backend("agg")
    files = {suffix: BytesIO() for suffix in formats}
    with plt.style.context(["default", _STYLE]):
        figure = draw().figure_
        # While a figure has a layout engine, even "none", each save starts with a trial drawing.
        figure.get_layout_engine().execute(figure)
        figure.set_layout_engine(None)
        for suffix, file in files.items():
            figure.savefig(file, format=suffix, **_OPTIONS.get(suffix, {}))
    plt.close(figure)
    return {suffix: file.getvalue() for suffix, file in files.items()}
