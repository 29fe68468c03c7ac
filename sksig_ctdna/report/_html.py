"""A report as one self-contained HTML page."""

import platform
from base64 import b64encode
from collections.abc import Mapping, Sequence
from datetime import date
from importlib.metadata import version
from importlib.resources import files

from .._core.words import listed
from ._document import Report
from ._references import cited_in

_LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn", "scikit-survival", "numba", "matplotlib")


def as_html(report: Report, images: Mapping[int, tuple[str, bytes]], file_names: Sequence[str]) -> str:
    """Return the page. `images` has the media type and the content of each block's picture, by the block's `id`."""
    from jinja2 import Environment, StrictUndefined

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    sources = {key: f"data:{media};base64,{b64encode(image).decode()}" for key, (media, image) in images.items()}
    methods = [section.methods for section in report.sections if section.methods]
    libraries = listed(f"{name} {version(name)}" for name in _LIBRARIES)
    software = f"sksig_ctdna {version('sksig_ctdna')} on Python {platform.python_version()}, with {libraries}"
    return environment.from_string((files(__package__) / "report.html.j2").read_text("utf-8")).render(
        report=report,
        today=date.today().isoformat(),
        kind=lambda block: type(block).__name__,
        source=lambda block: sources.get(id(block)),
        methods=[*methods, f"The software was {software}."],
        references=cited_in(" ".join(methods)),
        file_names=file_names,
    )
