"""The folder of results: it gets all of a run's files or none, and loses nothing that was there."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from uuid import uuid4

from ..io import write
from ._csv import write_csv
from ._document import Figure, Locked, PatientCard, Report
from ._figures import render
from ._html import as_html

REPORT = "report.html"
# It lists a run's files, so that the next run leaves none of them to be taken for its own.
_CONTENTS = ".contents"


class ResultsFolder:
    """Writes nothing until the work is done, so that a run that is killed leaves no patient's data behind."""

    def __init__(self, path: Path, inputs: Sequence[Path] = ()) -> None:
        self.path = path
        self.inputs = inputs
        with self._draft():  # so that a bad path fails before the work
            pass

    def publish(self, report: Report) -> Path | None:
        """Write the report and its files. Return the folder that now has any earlier results."""
        images, figure_files = _draw(report)
        with self._draft() as draft:
            checksums = _write_files(report, draft)
            for name, image in figure_files.items():
                (draft / name).write_bytes(image)
            names = sorted([*os.listdir(draft), REPORT])
            (draft / REPORT).write_text(as_html(report, images, names, checksums), encoding="utf-8", errors="replace")
            (draft / _CONTENTS).write_text("\n".join(names), encoding="utf-8")
            return self._move_into_place(draft, [*names, _CONTENTS])

    @contextmanager
    def _draft(self) -> Iterator[Path]:
        """Yield a hidden folder. A temporary one would do, but on Windows only its owner could read its files."""
        if self.path.is_file():
            raise ValueError(f"--out must be a folder, but {self.path} is a file.")
        draft = self.path / f".draft-{uuid4().hex}"
        with ExitStack() as cleanup:
            for folder in reversed([draft, *draft.parents]):
                if not folder.exists():
                    folder.mkdir()
                    cleanup.callback(_remove_if_empty, folder)
            cleanup.callback(shutil.rmtree, draft)
            yield draft

    def _move_into_place(self, draft: Path, names: list[str]) -> Path | None:
        in_the_way = self._in_the_way(names)
        earlier = next(path for n in count(1) if not os.path.lexists(path := self.path / f"earlier-{n}"))
        moves = [(self.path / name, earlier / name) for name in in_the_way]
        with ExitStack() as undo:
            if in_the_way:
                earlier.mkdir()
                undo.callback(earlier.rmdir)
            for source, target in [*moves, *((draft / name, self.path / name) for name in names)]:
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


def _draw(report: Report) -> tuple[dict[int, tuple[str, bytes]], dict[str, bytes]]:
    """Return the page's pictures, by the `id` of their blocks, and the figures' files, by name."""
    images, files = {}, dict[str, bytes]()
    for block in (block for section in report.sections for block in section.blocks):
        if isinstance(block, Figure):
            rendered = render(block.draw, "png", "pdf")
            images[id(block)] = "image/png", rendered["png"]
            files |= {f"{block.name}.{suffix}": image for suffix, image in rendered.items()}
        elif isinstance(block, PatientCard):
            images[id(block)] = "image/svg+xml", block.picture
    return images, files


def _write_files(report: Report, folder: Path) -> dict[str, str]:
    """Write the tables, the texts and the models. Return the checksum of each model."""
    checksums = {}
    for name, content in (file for section in report.sections for file in section.files.items()):
        if isinstance(content, Locked):
            checksums[name] = write(content.model, folder / name, content.protocol)
        elif isinstance(content, str):
            (folder / name).write_text(f"{content}\n", encoding="utf-8")
        else:
            write_csv(content, folder / name)
    return checksums


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
