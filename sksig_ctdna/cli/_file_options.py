"""The options that say how to read a user's files. It imports nothing heavy, so that --help is instant."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Mapping
from typing import Any

TIME_UNITS = ("hours", "days", "weeks", "months", "years")
#: The options that say what a study's columns mean. A locked model keeps them, and they are None unless given.
MEANINGS = (
    "time_unit",
    "origin",
    "exposure",
    "values_are",
    "detected",
    "not_detected",
    "missing",
    "failed",
    "variant",
    "exclude_variants",
)
#: In these options, "none" is a word that a cell may hold. The user's own list replaces a model's.
_WORDS = ("not_detected", "missing")
#: Stands for nothing: for one marker in a list, or in place of what a locked model remembers.
NONE = "none"


def _row_count(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"must be 0 or more, not {text}")
    return int(text)


#: How a file was saved. Each has a twin for the patients' file.
FILE_OPTIONS: dict[str, dict[str, Any]] = {
    "sep": {"metavar": "MARK", "help": "between cells, such as ';' or 'tab' (default: read off the header)"},
    "decimal": {"choices": (".", ","), "metavar": "MARK", "help": "the decimal mark: '.' (default) or ','"},
    "thousands": {"choices": (",", ".", "'", "space"), "metavar": "MARK", "help": "the thousands mark, or 'space'"},
    "encoding": {"default": "utf-8-sig", "help": "such as cp1252 or utf-16 (default: UTF-8)"},
    "sheet": {"metavar": "NAME", "help": "of an Excel file (default: the first)"},
    "skip_rows": {"type": _row_count, "metavar": "N", "default": 0, "help": "rows above the header"},
    "skip_footer": {"type": _row_count, "metavar": "N", "default": 0, "help": "rows below the data, such as totals"},
}


def add_file_options(command: ArgumentParser, *, has_model: bool) -> None:
    """Add the options about columns, words in cells and how the files were saved.

    A command that `has_model` takes the markers' names and the `MEANINGS` from its locked model, unless they are given.
    """
    _add_columns(command, has_model)
    _add_words(command)
    about = "They hold for both files. Where the patients' file differs, use --patients-sheet and the like."
    group = command.add_argument_group("how the files were saved", about)
    for name, settings in FILE_OPTIONS.items():
        option = name.replace("_", "-")
        group.add_argument(f"--{option}", **settings)
        twin: dict[str, Any] = settings | {"default": None, "help": SUPPRESS}
        group.add_argument(f"--patients-{option}", **twin)


def settle_meanings(options: Namespace, locked: Mapping[str, Any] | None = None) -> None:
    """Take the `MEANINGS` that were not given from those `locked` in a model, and turn the word "none" into None.

    The names of those that were taken are kept in ``options.remembered``.
    """
    options.remembered = [name for name in MEANINGS if getattr(options, name) is None and (locked or {}).get(name)]
    for name in MEANINGS:
        value = (locked or {})[name] if name in options.remembered else getattr(options, name)
        if value in (NONE, [NONE]) and name not in _WORDS:
            value = None
        elif name in ("exposure", "values_are", "detected") and value:
            value = [None if item == NONE else item for item in value]
            value = value if any(value) else None
        setattr(options, name, value)


def _add_columns(command: ArgumentParser, has_model: bool) -> None:
    about = f"What they mean is read as in the model's study, unless you say otherwise. '{NONE}' unsets an option."
    add = command.add_argument_group("columns", about if has_model else None).add_argument
    add("--patient", required=True, metavar="COLUMN", help="the patient's id")
    add("--patients-id", metavar="COLUMN", help="the id in the patients' file, if it has another name there")
    add("--time", required=not has_model, metavar="COLUMN", help="the time or the date of the draw")
    about = "the markers, in the model's order (default: the model's own names)" if has_model else "the markers"
    add("--values", required=not has_model, nargs="+", metavar="COLUMN", help=about)
    add("--unit", nargs="+", help="of the levels: one for all markers, or one for each")
    add("--time-unit", choices=TIME_UNITS, help="what times that are plain numbers count")
    add("--time-format", metavar="FORMAT", help="of dates, such as %%d/%%m/%%Y")
    add("--origin", metavar="COLUMN", help="each patient's time zero, such as the date of surgery, in either file")
    each = f"one for all markers, or one for each, with '{NONE}' for a marker that has none"
    about = f"the laboratory's call, positive or negative: one for each marker, or '{NONE}'"
    add("--detected", nargs="+", metavar="COLUMN", help=about)
    add("--exposure", nargs="+", metavar="COLUMN", help=f"what a count is out of, such as sequencing depth: {each}")
    about = f"counts (default), fractions or percent of the exposure: {each}"
    add("--values-are", nargs="+", choices=("counts", "fractions", "percent", NONE), metavar="KIND", help=about)
    add("--variant", metavar="COLUMN", help="the mutation, if each has a row of its own")
    add("--exclude-variants", nargs="+", metavar="NAME", help="variants to leave out")


def _add_words(command: ArgumentParser) -> None:
    about = "COLUMN=WORD, as in age=999, gives a word its meaning in that column alone."
    add = command.add_argument_group("words and codes in cells", about).add_argument
    add("--not-detected", nargs="+", metavar="WORD", help="results that mean not detected, such as ND")
    add("--missing", nargs="+", metavar="WORD", help="words and codes that mean unknown, such as QNS or age=999")
    add("--failed", nargs="+", metavar="COLUMN=WORD", help="the tests to leave out, such as depth=0 or qc=fail")
