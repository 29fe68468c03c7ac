"""What every command does around its analysis: progress, warnings, and the folder of results."""

import hashlib
import shlex
import sys
import time
import warnings
from argparse import Namespace
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import matplotlib

from ..report import Report, ResultsFolder, Section, as_text
from ._messages import in_command_terms


class Run:
    """While it is open, each warning is shown once on the terminal, and kept for the report."""

    def __init__(self, arguments: Sequence[str], options: Namespace) -> None:
        self._command = shlex.join(["sksig_ctdna", *arguments])
        self._inputs: list[Path] = [
            path for name in ("model", "draws", "patients") if (path := vars(options).get(name))
        ]
        self._folder = None if options.out is None else ResultsFolder(options.out, self._inputs)
        self._sections: list[Section] = []
        self._warnings: list[str] = []
        self._start = time.monotonic()

    def __enter__(self) -> Self:
        matplotlib.use("agg")
        with ExitStack() as stack:
            if self._folder:
                stack.enter_context(self._folder)
            stack.enter_context(warnings.catch_warnings())
            warnings.simplefilter("always", UserWarning)
            warnings.showwarning = self._warn
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *exception: Any) -> None:
        self._stack.close()

    def progress(self, step: str) -> None:
        """Say what is about to be done."""
        print(f"[{time.monotonic() - self._start:3.0f} s] {step}", file=sys.stderr, flush=True)

    def add(self, section: Section) -> None:
        """Take a finished section, and draw its figures if they are to be saved."""
        if not section.methods:  # it was left out, in an estimator's words
            section = replace(section, findings=[in_command_terms(finding) for finding in section.findings])
        self._sections.append(section)
        if self._folder:
            self._folder.add(section)

    def finish(self, title: str, tables: bool = False) -> None:
        """Put the results in their folder, and print the findings."""
        if self._folder:
            digests = {str(path): hashlib.sha256(path.read_bytes()).hexdigest() for path in self._inputs}
            if earlier := self._folder.publish(Report(title, self._sections, self._warnings, self._command, digests)):
                self.progress(f"Moved the earlier results to {earlier}")
            self.progress(f"Saved the results. Start with {self._folder.path / 'report.html'}")
        text, encoding = "\n\n".join(as_text(section, tables) for section in self._sections), sys.stdout.encoding
        print(text.encode(encoding or "utf-8", "replace").decode(encoding or "utf-8"))

    def _warn(self, message: Warning | str, *origin: Any, **stream: Any) -> None:
        if (text := in_command_terms(str(message))) not in self._warnings:
            self._warnings.append(text)
            print(f"Warning: {text}", file=sys.stderr, flush=True)
