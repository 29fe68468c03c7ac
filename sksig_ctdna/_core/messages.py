"""Errors and warnings that carry their wording for the command line beside that for Python."""

from typing import Any, Self


class Message(str):
    """Text for Python's users, with the same advice for users of the command line in `for_command`.

    Join it to other text with ``+``. An f-string keeps only the wording for Python.

    >>> error = ValueError("Pass " + argument("time_unit", "months") + ".")
    >>> print(error)
    Pass time_unit='months'.
    >>> print(in_command_terms(error))
    Pass --time-unit months.
    """

    for_command: str

    def __new__(cls, text: str, for_command: str | None = None) -> Self:
        message = super().__new__(cls, text)
        message.for_command = text if for_command is None else for_command
        return message

    def __add__(self, other: str) -> "Message":
        return Message(f"{self}{other}", self.for_command + in_command_terms(other))

    def __radd__(self, other: str) -> "Message":
        return Message(f"{other}{self}", in_command_terms(other) + self.for_command)


def argument(name: str, value: Any = None, *, of: str | None = None, option: str | None = None) -> Message:
    """Name an argument, with a value if one is given, and the function that it is `of` if that is not obvious.

    Its `option` is ``--time-unit`` for ``time_unit``, unless another is given.
    """
    in_python, in_command = name, option or f"--{name.replace('_', '-')}"
    if value is not None:
        in_python += f"={value!r}"
        in_command += "".join(f" {_typed(item)}" for item in (value if isinstance(value, list) else [value]))
    elif of:
        in_python += "=..."
    return Message(f"{of}({in_python})" if of else in_python, in_command)


def in_command_terms(message: str | BaseException) -> str:
    """Return the text of a message, an error or a warning, for someone who ran a command."""
    text = message.args[0] if isinstance(message, BaseException) and message.args else message
    return text.for_command if isinstance(text, Message) else str(message)


def _typed(value: Any) -> str:
    """Write a value as it is typed in a shell. Double quotes work in every shell, Windows' included."""
    text = f"{value:g}" if isinstance(value, float) else str(value)
    return text if all(mark.isalnum() or mark in "_.=-" for mark in text) else f'"{text}"'
