"""The command line: the worked study, `study`, `apply` and `validate`."""

from ._main import main, run_as_program as run_as_program

__all__ = ["main"]
