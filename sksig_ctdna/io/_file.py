"""Writing and reading the file of a locked model."""

import hashlib
import json
import os
import re
import tempfile
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ._description import describe
from ._estimators import lock, unlock
from ._values import encode

FORMAT = 1
#: One reader for each format that a release has written.
_READERS = {1: unlock}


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
        Locked with the model, such as the landmark at which it applies. `io.read_notes` gives them back.

    Examples
    --------
    >>> import pathlib, tempfile, sksig_ctdna as sg
    >>> X, y = sg.datasets.make_ctdna(100, random_state=0)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     sg.save(sg.SkellamNullDetector(alpha=0.01).fit(X, y), path := pathlib.Path(folder, "model.json"))
    ...     sg.load(path).alpha
    0.01
    """
    notes = {name: encode(note) for name, note in (notes or {}).items()}
    if not all(isinstance(name, str) and isinstance(note, str | int | float) for name, note in notes.items()):
        raise TypeError("notes must map names to text or finite numbers.")
    locked = {"notes": notes, "model": lock(model)}
    document = {"format": FORMAT, "package": "sksig_ctdna", "version": version("sksig_ctdna")}
    document |= {"description": describe(model), "sha256": _checksum(locked)} | locked
    text = json.dumps(document, indent=1, ensure_ascii=False, allow_nan=False)
    # A list of numbers reads better on one line. No string can match: JSON escapes the line breaks in those.
    text = re.sub(r"\[\n[-+.,e\d\s]*\]", lambda numbers: "".join(numbers[0].split()).replace(",", ", "), text)
    path = Path(path)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".saving-") as folder:
        (draft := Path(folder, "model.json")).write_text(text + "\n", encoding="utf-8")
        draft.replace(path)


def load(path: str | os.PathLike[str]) -> Any:
    """Return the model that `save` locked. Nothing in the file is executed.

    The model gives the same answers as before. A pipeline that held a ``ColumnTransformer`` cannot be fitted again.

    Parameters
    ----------
    path : str or Path

    Raises
    ------
    ValueError
        If the file is cut off, was changed after it was locked, or is in a newer format.
    """
    document = _read(path)
    try:
        return _READERS[document["format"]](document["model"])
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        problem = f"it has no {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"{path} cannot be loaded: {problem}.") from None


def read_notes(path: str | os.PathLike[str]) -> dict[str, str | float]:
    """Return the notes that `save` locked with a model."""
    return dict(_read(path)["notes"])


def _read(path: str | os.PathLike[str]) -> dict[str, Any]:
    try:
        document = json.loads(Path(path).read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is cut off, or is not the JSON that sksig_ctdna.save writes: {error}") from None
    if not isinstance(document, dict) or type(number := document.get("format")) is not int:
        raise ValueError(f"{path} is not a model saved by sksig_ctdna.save: it has no format number.")
    if number not in _READERS:
        raise ValueError(
            f"{path} is in format {number}, and this version of sksig_ctdna reads formats 1 to {FORMAT}. "
            "A newer format needs a newer version of the package."
        )
    if document.get("sha256") != _checksum({part: document.get(part) for part in ("notes", "model")}):
        raise ValueError(f"{path} was changed after it was locked: its checksum does not match.")
    return document


def _checksum(model: Any) -> str:
    """It guards against accidents, and identifies the model in a protocol. It is no signature."""
    return hashlib.sha256(json.dumps(model, sort_keys=True).encode()).hexdigest()
