"""The entry point: run a command, and turn bad input into a short message."""

import sys
from collections.abc import Sequence
from importlib import import_module

from ._messages import in_command_terms
from ._parser import make_parser

_MODULES = {None: "._worked_study", "study": "._study", "apply": "._apply"}
_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command line. Bad input ends it with a message and a non-zero exit status."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    options = make_parser().parse_args(arguments)
    # Imported this late so that --help and a slip in the options need no plotting library.
    from ._run import Run

    try:
        with Run(arguments, options) as run:
            import_module(_MODULES[options.command], __package__).execute(options, run)
    except (ValueError, OSError) as error:
        sys.exit(f"Error: {in_command_terms(str(error))}")
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        sys.exit(_INTERRUPTED)
