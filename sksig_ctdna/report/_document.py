"""What a report is made of. All its text is plain, and is escaped where it is written out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from ..cohort import Protocol


@dataclass(frozen=True)
class Table:
    """A table for readers. The numbers behind it are among the section's files."""

    caption: str
    #: Its index is not shown.
    cells: pd.DataFrame
    #: How many columns, from the left, hold words and not numbers.
    n_labels: int = 1


@dataclass(frozen=True)
class Figure:
    """A figure, drawn only if the results are saved."""

    #: Of its files.
    name: str
    caption: str
    #: Returns a Display.
    draw: Callable[[], Any]


@dataclass(frozen=True)
class PatientCard:
    """One flagged patient: why, and their draws."""

    patient: str
    facts: Sequence[str]
    draws: pd.DataFrame
    #: The position among the draws of the first alarm.
    alarm: int | None
    #: As SVG.
    picture: bytes


@dataclass(frozen=True)
class Locked:
    """A fitted model, with the protocol that it is locked under."""

    model: Any
    protocol: Protocol


@dataclass(frozen=True)
class Flow:
    """The patients who came to one step, and those whom it left out."""

    step: str
    n_patients: int
    #: By reason.
    left_out: Mapping[str, int]

    @property
    def n_kept(self) -> int:
        """The patients who remain."""
        return self.n_patients - sum(self.left_out.values())


@dataclass(frozen=True)
class Section:
    """One analysis."""

    title: str
    findings: Sequence[str] = ()
    flow: Flow | None = None
    #: A string is a paragraph.
    blocks: Sequence[str | Table | Figure | PatientCard] = ()
    #: It cites by the keys of `REFERENCES`.
    methods: str = ""
    #: By file name: a table for a .csv, text for a .txt, and `Locked` for a .json.
    files: Mapping[str, Any] = field(default_factory=dict)
    #: The topics of the reporting guidelines that it deals with, as `_checklists.py` names them.
    covers: Sequence[str] = ()


@dataclass(frozen=True)
class Report:
    """A whole run."""

    title: str
    sections: Sequence[Section]
    warnings: Sequence[str]
    command: str
    #: The SHA-256 of each table that was read, by name.
    inputs: Mapping[str, str]
    #: The checksum of the locked model that was read, if any, by name.
    models: Mapping[str, str] = field(default_factory=dict)
