"""The analyses of the command line, written up as findings, tables, figures and methods."""

from .._core.words import count as count
from ._document import Figure as Figure, Flow as Flow, Report as Report, Section as Section, Table as Table
from ._folder import ResultsFolder as ResultsFolder
from ._methods import detector_methods as detector_methods
from ._text import as_text as as_text
from .applied import Application as Application, applied_section as applied_section
from .study import (
    Study as Study,
    comparison_blocks as comparison_blocks,
    data_section as data_section,
    dynamic_risk_section as dynamic_risk_section,
    run_parts as run_parts,
    scorecard_section as scorecard_section,
    surveillance_section as surveillance_section,
)
