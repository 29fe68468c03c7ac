"""A report as one self-contained HTML page."""

import platform
from base64 import b64encode
from collections.abc import Mapping, Sequence
from datetime import date
from importlib.metadata import version
from importlib.resources import files

from .. import __version__
from .._core.words import listed
from ._checklists import checklist_tables
from ._document import Report
from ._references import cited_in

_LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn", "numba", "matplotlib")


def as_html(
    report: Report, images: Mapping[int, tuple[str, bytes]], file_names: Sequence[str], locked: Mapping[str, str]
) -> str:
    """Return the page. `images` has the media type and the content of each block's picture, by the block's `id`.

    `locked` has the checksum of each model that was written.
    """
    from jinja2 import Environment, StrictUndefined

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    sources = {key: f"data:{media};base64,{b64encode(image).decode()}" for key, (media, image) in images.items()}
    methods = [section.methods for section in report.sections if section.methods]
    checklists = list(checklist_tables(report.sections))
    libraries = listed(f"{name} {version(name)}" for name in _LIBRARIES)
    software = f"sksig_ctdna {__version__} on Python {platform.python_version()}, with {libraries}"
    return environment.from_string((files(__package__) / "report.html.j2").read_text("utf-8")).render(
        report=report,
        today=date.today().isoformat(),
        kind=lambda block: type(block).__name__,
        source=lambda block: sources.get(id(block)),
        methods=[*methods, f"The software was {software}."],
        references=cited_in(" ".join([*methods, *(table.caption for table in checklists)])),
        checklists=checklists,
        locked=locked,
        file_names=file_names,
    )
