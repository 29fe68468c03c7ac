"""The command line: the worked study, `study` and `apply`."""

from ._main import main

__all__ = ["main"]
