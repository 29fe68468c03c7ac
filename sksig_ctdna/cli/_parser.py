"""The commands and their options. Like all that --help needs, it imports no numerical library."""

import argparse
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn

from .. import __version__
from ._file_options import TIME_UNITS, add_file_options

#: A study sets two rules and four readings of each marker side by side, and stops being readable.
MAX_MARKERS = 20
#: The options that give the outcome in one way, and those that give it in the other.
BY_STATUS, BY_DATES = ("event", "duration", "duration_unit", "censored", "causes"), ("event_dates", "last_contact")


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


_FINITE = _number(float, "finite")


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    """Return the options of any command, or exit with the help or a message."""
    description = "Analyse serial blood tests. With no command, run the worked study on bundled data."
    parser = _Parser(prog="sksig_ctdna", description=description)
    parser.add_argument("--version", action="version", version=__version__)
    parser.add_argument("--out", type=Path, metavar="DIR", help="save the worked study's results in this folder")
    commands = parser.add_subparsers(dest="command", title="commands")

    study = _command(commands, "study", "analyse a cohort: write a report, tables, figures and locked models")
    _add_outcome(study, "default: 1")
    _add_study(study.add_argument_group("the study, with times in --time-unit, or in days for dates"))
    _add_analysis(study.add_argument_group("analysis"))

    about = "apply a locked model to new patients: write calls, risks, groups or features, and a report"
    _add_window(_command(commands, "apply", about))

    validate = _command(commands, "validate", "check a locked model against the outcomes of another cohort")
    _add_outcome(validate, "default: as in the model's study")
    _add_window(validate)
    _add_analysis(validate.add_argument_group("analysis, with times in --time-unit (default: as in the model's study)"))

    options = parser.parse_args(arguments)
    if options.command == "study":
        check_outcome_options(options)
        if len(options.values) > MAX_MARKERS:
            raise ValueError(
                f"--values names {len(options.values)} markers, over the limit of {MAX_MARKERS} for a study. If they "
                "are variants of one tumour, give each a row of its own and pass --variant, which pools them."
            )
    return options


def check_outcome_options(options: argparse.Namespace) -> None:
    """Refuse an outcome that is given in neither way or in both, and covariates that are part of it."""
    by_status, by_dates = ([getattr(options, name) for name in way] for way in (BY_STATUS, BY_DATES))
    if not ((all(by_status[:2]) and not any(by_dates)) or (all(by_dates) and options.origin and not any(by_status))):
        raise ValueError(
            "Give the outcome in one way: by --event and --duration, or by --event-dates, --last-contact and --origin."
        )
    reserved = {options.patient, options.event, options.duration, options.last_contact, *(options.event_dates or ())}
    named = {"--covariates": options.covariates, "--treatment": [vars(options).get("treatment")]}
    for option, names in named.items():
        if clashes := [name for name in names if name and name in reserved]:
            raise ValueError(f"{option} cannot include {clashes[0]!r}, which is the id or part of the outcome.")


def _command(commands: Any, name: str, about: str) -> argparse.ArgumentParser:
    command: argparse.ArgumentParser = commands.add_parser(name, help=about, description=about, allow_abbrev=False)
    if has_model := name != "study":
        command.add_argument("model", type=Path, help="a JSON file from study or from sksig_ctdna.save")
    command.add_argument("draws", type=Path, help="a CSV or Excel file with a row for each draw")
    about = "one with a row for each patient (default: take their columns from the draws)"
    command.add_argument("patients", type=Path, nargs="?", help=about)
    command.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder for the results")
    command.add_argument("--event-name", metavar="WORDS", help="what the report calls the event, such as relapse")
    add_file_options(command, has_model=has_model)
    return command


def _add_outcome(command: argparse.ArgumentParser, default: str) -> None:
    add = command.add_argument_group(
        "outcome: --event and --duration, or --event-dates and --last-contact"
    ).add_argument
    add("--event", metavar="COLUMN", help="the status at the end of follow-up")
    add("--duration", metavar="COLUMN", help="the time from time zero to the event or to censoring")
    add("--duration-unit", choices=TIME_UNITS, help="what the durations count (default: --time-unit)")
    add("--censored", nargs="+", metavar="STATUS", help="the statuses that mean no event (default: 0)")
    add("--causes", nargs="+", metavar="STATUS", help="the other statuses, which become events 1, 2, ...")
    add("--event-dates", nargs="+", metavar="COLUMN", help="the dates of events 1, 2, ...; needs --origin")
    add("--last-contact", metavar="COLUMN", help="the date of the last contact")
    add("--event-of-interest", type=_at_least(1), metavar="N", help=f"the others compete ({default})")


def _add_window(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("which draws to use, in --time-unit (default: as locked)").add_argument
    add("--start", type=_FINITE, metavar="TIME", help="ignore earlier draws")
    add("--landmark", type=_FINITE, metavar="TIME", help="ignore later draws")


def _add_study(group: Any) -> None:
    add, rate = group.add_argument, _number(float, "between 0 and 1", lambda value: 0 < value < 1)
    add("--treatment", metavar="COLUMN", help="each patient's arm, of two")
    add("--control", metavar="ARM", help="the arm that the other is compared with (default: the first in sorted order)")
    about = "when status is read and the scorecard filled in (default: once 90%% have had a draw after time zero)"
    add("--landmark", type=_number(float, "0 or more", lambda time: 0 <= time < math.inf), metavar="TIME", help=about)
    about = "the first time whose draws count for the status at the landmark (default: just after time zero)"
    add("--window-start", type=_FINITE, metavar="TIME", help=about)
    add("--alpha", type=rate, default=0.05, help="the detector's false-alarm rate (default: 0.05)")


def _add_analysis(group: Any) -> None:
    add = group.add_argument
    add("--covariates", nargs="+", default=[], metavar="COLUMN", help="known at time zero, such as age and stage")
    about = "how far ahead to predict (in study, by default the median time from a draw to the event)"
    add("--horizon", type=_number(float, "positive", lambda time: 0 < time < math.inf), metavar="TIME", help=about)
    about = "a level above this is positive: for the first marker, or one for each (in study, by default 0)"
    add("--detected-above", type=_FINITE, nargs="+", metavar="LEVEL", help=about)
    add("--folds", type=_at_least(2), default=5, metavar="N", help="of cross-validation (default: 5)")
    add("--repeats", type=_at_least(1), default=1, metavar="N", help="of the folds, for models of risk (default: 1)")
    add("--seed", type=_at_least(0), default=0, metavar="N", help="for folds and permutations (default: 0)")
    add("--jobs", type=_number(int, "other than 0", bool), metavar="N", help="folds to run at once; -1 for all cores")
