"""The entry point: run a command, and turn bad input into a short message."""

import gc
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module

from .._core.messages import in_command_terms
from ._parser import parse

_MODULES = {None: "._worked_study", "study": "._study", "apply": "._apply", "validate": "._validate"}
_INTERRUPTED = 130
# At Python's default of 700, collecting garbage takes a fifth of the time that the imports do.
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command line. Bad input ends it with a message and a non-zero exit status."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    try:
        options = parse(arguments)
        # Imported this late so that --help and a slip in the options wait for no numerical library.
        from ._run import Run

        with _cleaning_up_if_terminated(), Run(arguments, options) as run:
            import_module(_MODULES[options.command], __package__).execute(options, run)
    except (ValueError, TypeError, ImportError, OSError) as error:
        sys.exit(f"Error: {in_command_terms(error)}")
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        sys.exit(_INTERRUPTED)


def run_as_program() -> None:
    """Run `main` in a process of its own, where the libraries' objects need never be collected."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    main()
    gc.freeze()  # spares a last collection on exit


@contextmanager
def _cleaning_up_if_terminated() -> Iterator[None]:
    """Treat a scheduler's request to stop like Ctrl-C, so that a draft of the results is removed."""
    if threading.current_thread() is not threading.main_thread():  # only that one may handle signals
        yield
        return
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
