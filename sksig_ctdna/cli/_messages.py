"""The package's advice, which names Python's arguments, in terms of the command's options."""

import re

from .._core import messages

_ARGUMENTS = "time_format|time_unit|values_are|origin|censored|causes|exposure|patient|time|values|variant|horizon"
_REWORDINGS = (
    (r"to_outcome\(unit=", "to_outcome(--duration-unit "),
    (r"(?:to_outcome|to_trajectories)\((?:\.\.\., )?(.*?)\)", r"\1"),
    (r" to (?:to_outcome|to_trajectories)\b", ""),
    (r"See outcome_from_dates", "For dates, use --event-dates"),
    (r"Tell read_csv how numbers are written.*", "For a decimal comma, pass --decimal ','. Remove thousands marks."),
    (r"read (?:it|the file) with decimal=", "pass --decimal "),
    (r"(censored|causes)=\[(.*?)\]", lambda found: f"{found[1]}={found[2].replace(', ', ' ')}"),
    (r", causes=", " causes="),
    (rf"(?<![\w'-])({_ARGUMENTS})=", lambda found: f"--{found[1].replace('_', '-')} "),
    (r"\b(event_of_interest|exclude_variants|values_are)\b", lambda found: f"--{found[1].replace('_', '-')}"),
    (r"(--[a-z-]+) (?:\.\.\.|(?= ))", r"\1"),
    (r": explain shows", ": the groups.csv of apply shows"),
    (r"durations in y", "durations"),
)


def in_command_terms(message: str) -> str:
    """Reword a message for someone who ran a command."""
    if isinstance(message, messages.Message):
        return messages.in_command_terms(message)
    for pattern, replacement in _REWORDINGS:
        message = re.sub(pattern, replacement, message)
    return message
