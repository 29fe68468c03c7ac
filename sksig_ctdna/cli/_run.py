"""What every command does around its analysis: progress, warnings, and the folder of results."""

import hashlib
import shlex
import sys
import time
import warnings
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from .._core.messages import in_command_terms
from ..cohort import Protocol
from ..io import read
from ..report import Report, ResultsFolder, Section, as_text


class Run:
    """While it is open, each warning is shown once on the terminal, and kept for the report."""

    def __init__(self, arguments: Sequence[str], options: Namespace) -> None:
        self._command = shlex.join(["sksig_ctdna", *arguments])
        self._tables: list[Path] = [path for name in ("draws", "patients") if (path := vars(options).get(name))]
        inputs = [*self._tables, *([options.model] if "model" in options else [])]
        self._folder = None if options.out is None else ResultsFolder(options.out, inputs)
        self._models: dict[str, str] = {}
        self._warnings: list[str] = []
        self._catcher = warnings.catch_warnings()
        self._start = time.monotonic()

    def __enter__(self) -> Self:
        self._catcher.__enter__()
        warnings.simplefilter("always", UserWarning)
        warnings.showwarning = self._warn
        return self

    def __exit__(self, *exception: Any) -> None:
        self._catcher.__exit__(*exception)

    def progress(self, step: str) -> None:
        """Say what is about to be done."""
        print(f"[{time.monotonic() - self._start:3.0f} s] {step}", file=sys.stderr, flush=True)

    def load(self, path: Path) -> tuple[Any, Protocol]:
        """Return a locked model and its protocol, and keep its checksum for the report."""
        if not path.is_file():
            raise ValueError(f"There is no file {path}.")
        model, protocol = read(path)
        self._models[str(path)] = str(protocol.checksum)
        return model, protocol

    def finish(self, title: str, sections: Sequence[Section], tables: bool = False) -> None:
        """Put the results in their folder, and print the findings."""
        if self._folder:
            self.progress("Drawing the figures and writing the results")
            digests = {str(path): hashlib.sha256(path.read_bytes()).hexdigest() for path in self._tables}
            report = Report(title, sections, self._warnings, self._command, digests, self._models)
            if earlier := self._folder.publish(report):
                self.progress(f"Moved the earlier results to {earlier}")
            self.progress(f"Saved the results. Start with {self._folder.path / 'report.html'}")
        text, encoding = "\n\n".join(as_text(section, tables) for section in sections), sys.stdout.encoding or "utf-8"
        print(text.encode(encoding, "backslashreplace").decode(encoding))

    def _warn(self, message: Warning | str, *origin: Any, **stream: Any) -> None:
        if (text := in_command_terms(message)) not in self._warnings:
            self._warnings.append(text)
            print(f"Warning: {text}", file=sys.stderr, flush=True)
