"""The parts of a study, each cross-validated beside its baselines."""

from ._comparison import comparison_blocks as comparison_blocks
from ._data import data_section as data_section
from ._dynamic_risk import dynamic_risk_section as dynamic_risk_section
from ._scorecard import scorecard_section as scorecard_section
from ._study import Study as Study, run_parts as run_parts
from ._surveillance import surveillance_section as surveillance_section
