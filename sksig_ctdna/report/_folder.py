"""The folder of results: it gets all of a run's files or none, and loses nothing that was there."""

import os
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import pandas as pd

from ..io import save
from ._csv import write_csv
from ._document import Figure, Locked, PatientCard, Report, Section
from ._figures import render
from ._html import as_html

REPORT = "report.html"
# It lists a run's files, so that the next run leaves none of them to be taken for its own.
_CONTENTS = ".contents"


class ResultsFolder:
    """Gathers files in a hidden draft, which is made on entry so that a bad path fails before the work is done."""

    def __init__(self, path: Path, inputs: Sequence[Path] = ()) -> None:
        self.path = path
        self.inputs = inputs
        self._images: dict[int, tuple[str, bytes]] = {}

    def __enter__(self) -> Self:
        if self.path.is_file():
            raise ValueError(f"--out must be a folder, but {self.path} is a file.")
        with ExitStack() as cleanup:
            for folder in reversed([self.path, *self.path.parents]):
                if not folder.exists():
                    folder.mkdir()
                    cleanup.callback(_remove_if_empty, folder)
            self._draft = Path(cleanup.enter_context(TemporaryDirectory(prefix=".draft-", dir=self.path)))
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *exception: Any) -> None:
        self._cleanup.close()

    def add(self, section: Section) -> None:
        """Put a section's tables, models and figures in the draft."""
        for name, content in section.files.items():
            _write(content, self._draft / name)
        for block in section.blocks:
            if isinstance(block, Figure):
                images = render(block.draw, "png", "pdf")
                self._images[id(block)] = "image/png", images["png"]
                for suffix, image in images.items():
                    (self._draft / f"{block.name}.{suffix}").write_bytes(image)
            elif isinstance(block, PatientCard) and block.draw:
                self._images[id(block)] = "image/svg+xml", render(block.draw, "svg")["svg"]

    def publish(self, report: Report) -> Path | None:
        """Add the report, and move the draft into place. Return the folder that now has any earlier results."""
        names = sorted([*os.listdir(self._draft), REPORT])
        (self._draft / REPORT).write_text(as_html(report, self._images, names), encoding="utf-8", errors="replace")
        (self._draft / _CONTENTS).write_text("\n".join(names), encoding="utf-8")
        names.append(_CONTENTS)
        in_the_way = self._in_the_way(names)
        earlier = next(path for n in count(1) if not os.path.lexists(path := self.path / f"earlier-{n}"))
        moves = [(self.path / name, earlier / name) for name in in_the_way]
        with ExitStack() as undo:
            if in_the_way:
                earlier.mkdir()
                undo.callback(earlier.rmdir)
            for source, target in [*moves, *((self._draft / name, self.path / name) for name in names)]:
                source.rename(target)
                undo.callback(target.rename, source)
            undo.pop_all()
        return earlier if in_the_way else None

    def _in_the_way(self, names: list[str]) -> list[str]:
        """Return the files that have the new names, and the rest of the last run unless this one read them."""
        contents = self.path / _CONTENTS
        last_run = set(contents.read_text("utf-8").splitlines() if contents.is_file() else ())
        found = []
        for name in {*names, *last_run.intersection(os.listdir(self.path))}:
            is_input = (path := self.path / name).exists() and any(map(path.samefile, self.inputs))
            if is_input and name in names:
                raise ValueError(f"The results would replace the input {path}. Choose another folder with --out.")
            if os.path.lexists(path) and not is_input:
                found.append(name)
        return found


def _write(content: Locked | str | pd.DataFrame, path: Path) -> None:
    if isinstance(content, Locked):
        save(content.model, path, notes=content.notes)
    elif isinstance(content, str):
        path.write_text(f"{content}\n", encoding="utf-8")
    else:
        write_csv(content, path)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
