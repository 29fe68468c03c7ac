"""Writing and reading the file of a locked model."""

import hashlib
import json
import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any
from uuid import uuid4

from .. import __version__
from ..cohort import Protocol, protocol_of
from ._description import all_steps, describe
from ._estimators import lock, unlock
from ._values import decode, encode
from .format_1 import migrate

FORMAT = 2


def save(model: Any, path: str | os.PathLike[str], *, notes: Mapping[str, str | float] | None = None) -> None:
    """Lock a fitted model in a JSON file, which holds no patient ids and no series.

    If the save fails, a file that was at `path` stays whole.

    Parameters
    ----------
    model : fitted estimator
        `SkellamNullDetector`, `DynamicRiskModel`, `PatternRiskGrouper`, or one of the package's transformers; a
        pipeline of those, ``ColumnTransformer``, ``StandardScaler`` and ``LogisticRegression``; or a search, whose
        best estimator is saved.
    path : str or Path
    notes : dict of text and numbers, optional
        Locked with the model, and given back by `io.read_notes`. Once loaded, the model ignores the draws before a
        note ``start`` and after a note ``landmark``. A loaded model keeps its notes unless others are given.

    Examples
    --------
    >>> import pathlib, tempfile, sksig_ctdna as sg
    >>> X, y = sg.datasets.make_ctdna(100, random_state=0)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     sg.save(sg.SkellamNullDetector(alpha=0.01).fit(X, y), path := pathlib.Path(folder, "model.json"))
    ...     sg.load(path).alpha
    0.01
    """
    protocol = protocol_of(model) or Protocol()
    write(model, path, protocol if notes is None else replace(protocol, notes=encode(dict(notes))))


def write(model: Any, path: str | os.PathLike[str], protocol: Protocol) -> str:
    """Lock a model with its protocol, and return the checksum."""
    if protocol.start is not None and protocol.landmark is not None and protocol.start > protocol.landmark:
        raise ValueError("The note start must not be after the note landmark.")
    terms = {"notes": protocol.notes, "reading": protocol.reading, "cohort": protocol.cohort}
    body = encode(terms) | {"model": lock(model)}
    head = {"format": FORMAT, "package": "sksig_ctdna", "version": __version__}
    head["description"] = encode(describe(model))
    checksum = _checksum(head | body)
    text = json.dumps(head | {"sha256": checksum} | body, indent=1, ensure_ascii=False, allow_nan=False)
    # A list of numbers reads better on one line. No string can match: JSON escapes the line breaks in those.
    text = re.sub(r"\[\n[-+.,e\d\s]*\]", lambda numbers: "".join(numbers[0].split()).replace(",", ", "), text)
    # The draft is made beside the file, so that it gets the folder's own permissions.
    draft = Path(path).with_name(f".saving-{uuid4().hex}")
    try:
        draft.write_text(text + "\n", encoding="utf-8")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return checksum


def load(path: str | os.PathLike[str]) -> Any:
    """Return the model that `save` locked. Nothing in the file is executed.

    The model gives the same answers as before, from the draws between the ``start`` and the ``landmark`` in its notes
    if it has any. A pipeline that held a ``ColumnTransformer`` cannot be fitted again.

    Parameters
    ----------
    path : str or Path

    Raises
    ------
    ValueError
        If the file is cut off, was changed after it was locked, or is in a newer format.
    """
    return read(path)[0]


def read_notes(path: str | os.PathLike[str]) -> dict[str, str | float]:
    """Return the notes that `save` locked with a model."""
    return dict(read(path)[1].notes)


def read(path: str | os.PathLike[str]) -> tuple[Any, Protocol]:
    """Return a locked model, and its protocol."""
    document = _checked_document(path)
    try:
        if document["format"] == 1:
            document |= {"reading": {}, "cohort": {}, "model": migrate(document["model"])}
        model = unlock(document["model"])
        notes, reading, cohort = (dict(decode(document[name])) for name in ("notes", "reading", "cohort"))
        protocol = Protocol(notes, reading, cohort, document["sha256"])
        describe(model)  # fails if the steps do not fit together
        return bind(model, protocol), protocol
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError) as error:
        problem = f"it has no {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise ValueError(f"{path} cannot be loaded: {problem}.") from None


def bind(model: Any, protocol: Protocol) -> Any:
    """Make each of the package's steps in a fitted model obey a protocol."""
    for step in all_steps(model):
        if not type(step).__module__.startswith("sklearn."):  # those would keep it through a new fit
            step.protocol_ = protocol
    return model


def _checked_document(path: str | os.PathLike[str]) -> dict[str, Any]:
    try:
        document = json.loads(Path(path).read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is cut off, or is not the JSON that sksig_ctdna.save writes: {error}") from None
    if not isinstance(document, dict) or type(number := document.get("format")) is not int:
        raise ValueError(f"{path} is not a model saved by sksig_ctdna.save: it has no format number.")
    if not 1 <= number <= FORMAT:
        raise ValueError(
            f"{path} is in format {number}, and this version of sksig_ctdna reads formats 1 to {FORMAT}. "
            "A newer format needs a newer version of the package."
        )
    covered = ("notes", "model") if number == 1 else document.keys() - {"sha256"}
    if document.get("sha256") != _checksum({part: document.get(part) for part in covered}):
        raise ValueError(f"{path} was changed after it was locked: its checksum does not match.")
    return document


def _checksum(parts: Any) -> str:
    """It guards against accidents, and identifies the model in a protocol. It is no signature."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()
