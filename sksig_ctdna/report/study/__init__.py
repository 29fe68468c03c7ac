"""The parts of a study, each beside its baselines."""

from ._comparison import comparison_blocks as comparison_blocks
from ._data import data_section as data_section
from ._dynamic_risk import dynamic_risk_section as dynamic_risk_section
from ._performance import NO_MARKER as NO_MARKER, Performance as Performance, validate_each as validate_each
from ._prognosis import prognosis_section as prognosis_section
from ._response import response_section
from ._scorecard import scorecard_section as scorecard_section
from ._study import Study as Study, run_parts as run_parts
from ._surveillance import alarms_section as alarms_section, surveillance_section as surveillance_section
from ._survival import GroupOutcomes as GroupOutcomes
from ._treatment import treatment_section

#: In the order of the report, by title.
PARTS = {
    "Marker status and outcome": prognosis_section,
    "Treatment": treatment_section,
    "Molecular response": response_section,
    "Surveillance": surveillance_section,
    "Risk after each draw": dynamic_risk_section,
    "Scorecard": scorecard_section,
}
