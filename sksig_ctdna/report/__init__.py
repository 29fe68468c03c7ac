"""The analyses of the command line, written up as findings, tables, figures and methods.

Each command imports its own folder, `study`, `applied` or `validated`, and so waits for no other's libraries.
"""

from ._clock import Clock as Clock
from ._document import Figure as Figure, Flow as Flow, Report as Report, Section as Section, Table as Table
from ._folder import ResultsFolder as ResultsFolder
from ._methods import detector_methods as detector_methods
from ._text import as_text as as_text
