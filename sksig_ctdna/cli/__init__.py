"""The command line: the worked study, `study`, `apply` and `validate`."""

from ._main import main

__all__ = ["main"]
