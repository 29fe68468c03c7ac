"""The commands and their options."""

import argparse
import math
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any, NoReturn

_TIME_UNITS = ("hours", "days", "weeks", "months", "years")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """Leave out the usage, which is a page long."""
        self.exit(2, f"Error: {message}. See {self.prog} --help.\n")


def _number(kind: type, wanted: str, holds: Callable[[Any], bool] = math.isfinite) -> Callable[[str], Any]:
    def read(text: str) -> Any:
        if not holds(value := kind(text)):
            raise argparse.ArgumentTypeError(f"must be {wanted}, not {text}")
        return value

    read.__name__ = "number"  # for argparse's own message
    return read


def _at_least(least: int) -> Callable[[str], Any]:
    return _number(int, f"{least} or more", lambda value: value >= least)


_TIME = _number(float, "finite")
#: How a file was saved. Each has a twin for the patients' file.
FILE_OPTIONS: dict[str, dict[str, Any]] = {
    "sep": {"metavar": "MARK", "help": "between cells, such as ';' or 'tab' (default: read off the header)"},
    "decimal": {"choices": (".", ","), "metavar": "MARK", "default": ".", "help": "the decimal mark: '.' or ','"},
    "encoding": {"default": "utf-8-sig", "help": "such as cp1252 or utf-16 (default: UTF-8)"},
    "sheet": {"metavar": "NAME", "help": "of an Excel file (default: the first)"},
    "skip_rows": {"type": _at_least(0), "metavar": "N", "default": 0, "help": "rows above the header"},
}


def make_parser() -> argparse.ArgumentParser:
    """Return the parser of all commands."""
    description = "Analyse serial blood tests. With no command, run the worked study on bundled data."
    parser = _Parser(prog="sksig_ctdna", description=description)
    parser.add_argument("--version", action="version", version=version("sksig_ctdna"))
    parser.add_argument("--out", type=Path, metavar="DIR", help="save the worked study's results in this folder")
    commands = parser.add_subparsers(dest="command", title="commands")

    about = "analyse a cohort: write a report, tables, figures and locked models"
    study = commands.add_parser("study", help=about, description=about, allow_abbrev=False)
    _add_inputs(study, is_study=True)
    _add_outcome(study.add_argument_group("outcome: --event and --duration, or --event-dates and --last-contact"))
    _add_analysis(study.add_argument_group("analysis, with times in --time-unit, or in days for dates"))
    _add_file_options(study)

    about = "apply a locked model to new patients: write calls, risks, groups or features, and a report"
    apply = commands.add_parser("apply", help=about, description=about, allow_abbrev=False)
    apply.add_argument("model", type=Path, help="a JSON file from study or from sksig_ctdna.save")
    _add_inputs(apply, is_study=False)
    add = apply.add_argument_group("which draws to use, in --time-unit (default: as locked)").add_argument
    add("--start", type=_TIME, metavar="TIME", help="ignore earlier draws")
    add("--landmark", type=_TIME, metavar="TIME", help="ignore later draws")
    _add_file_options(apply)
    return parser


def _add_inputs(command: argparse.ArgumentParser, is_study: bool) -> None:
    command.add_argument("draws", type=Path, help="a CSV or Excel file with a row for each draw")
    about = "one with a row for each patient (default: take their columns from the draws)"
    command.add_argument("patients", type=Path, nargs="?", help=about)
    command.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder for the results")
    command.add_argument("--event-name", metavar="WORDS", help="what the report calls the event, such as relapse")
    add = command.add_argument_group("columns").add_argument
    add("--patient", required=True, metavar="COLUMN", help="the patient's id")
    add("--patients-id", metavar="COLUMN", help="the id in the patients' file, if it has another name there")
    add("--time", required=is_study, metavar="COLUMN", help="the time or the date of the draw")
    about = "the markers" if is_study else "the markers, in the model's order (default: the model's own names)"
    add("--values", required=is_study, nargs="+", metavar="COLUMN", help=about)
    add("--unit", nargs="+", help="of the levels: one for all markers, or one for each")
    add("--time-unit", choices=_TIME_UNITS, help="what times that are plain numbers count; results are in days")
    add("--time-format", metavar="FORMAT", help="of dates, such as %%d/%%m/%%Y")
    add("--origin", metavar="COLUMN", help="each patient's time zero, such as the date of surgery, in either file")
    add("--exposure", nargs="+", metavar="COLUMN", help="what a count is out of, such as sequencing depth")
    add("--values-are", choices=("counts", "fractions", "percent"), help="beside an exposure (default: counts)")
    add("--variant", metavar="COLUMN", help="the mutation, if each has a row of its own")
    add("--exclude-variants", nargs="+", metavar="NAME", help="variants to leave out")
    if is_study:
        add("--covariates", nargs="+", default=[], metavar="COLUMN", help="known at time zero, such as age and stage")


def _add_outcome(group: Any) -> None:
    add = group.add_argument
    add("--event", metavar="COLUMN", help="the status at the end of follow-up")
    add("--duration", metavar="COLUMN", help="the time from time zero to the event or to censoring")
    add("--duration-unit", choices=_TIME_UNITS, help="what the durations count (default: --time-unit)")
    add("--censored", nargs="+", metavar="STATUS", help="the statuses that mean no event (default: 0)")
    add("--causes", nargs="+", metavar="STATUS", help="the other statuses, which become events 1, 2, ...")
    add("--event-dates", nargs="+", metavar="COLUMN", help="the dates of events 1, 2, ...; needs --origin")
    add("--last-contact", metavar="COLUMN", help="the date of the last contact")
    add("--event-of-interest", type=_at_least(1), default=1, metavar="N", help="the others compete (default: 1)")


def _add_analysis(group: Any) -> None:
    add, rate = group.add_argument, _number(float, "between 0 and 1", lambda value: 0 < value < 1)
    add("--alpha", type=rate, default=0.05, help="the detector's false-alarm rate (default: 0.05)")
    about = "how far ahead of each draw to predict (default: the median time from a draw to the event)"
    add("--horizon", type=_number(float, "positive", lambda time: 0 < time < math.inf), metavar="TIME", help=about)
    about = "when the scorecard is filled in (default: once 90%% of patients have had a draw)"
    add("--landmark", type=_number(float, "0 or more", lambda time: 0 <= time < math.inf), metavar="TIME", help=about)
    about = "in the swimmer plot, fill in the draws of the first marker above this (default: 0)"
    add("--detected-above", type=_TIME, default=0, metavar="LEVEL", help=about)
    add("--folds", type=_at_least(2), default=5, metavar="N", help="of cross-validation (default: 5)")
    add("--repeats", type=_at_least(1), default=3, metavar="N", help="of the folds, in comparisons (default: 3)")
    add("--seed", type=_at_least(0), default=0, metavar="N", help="for folds and permutations (default: 0)")
    add("--jobs", type=_number(int, "other than 0", bool), metavar="N", help="folds to run at once; -1 for all cores")


def _add_file_options(command: argparse.ArgumentParser) -> None:
    about = "They hold for both files. Where the patients' file differs, use --patients-sheet and the like."
    group = command.add_argument_group("how the files were saved", about)
    for name, settings in FILE_OPTIONS.items():
        option = name.replace("_", "-")
        group.add_argument(f"--{option}", **settings)
        twin: dict[str, Any] = settings | {"default": None, "help": argparse.SUPPRESS}
        group.add_argument(f"--patients-{option}", **twin)
