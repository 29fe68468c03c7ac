"""The choice of a report by the kind of model."""

from dataclasses import replace

from ..._core.wrappers import steps_of
from ...detection import SkellamNullDetector
from ...dynamic import DynamicRiskModel
from ...patterns import PatternRiskGrouper
from .._document import Section
from ._application import Application
from ._calls import calls_section
from ._features import features_section, predictions_section
from ._groups import groups_section
from ._risks import risks_section


def applied_section(application: Application) -> Section:
    """Apply the model, and write up its calls, risks, groups, predictions or features."""
    last = steps_of(application.model)[-1]
    if isinstance(last, SkellamNullDetector):
        section = calls_section(application)
    elif isinstance(last, DynamicRiskModel):
        section = risks_section(application)
    elif isinstance(last, PatternRiskGrouper):
        section = groups_section(application)
    else:
        section = (predictions_section if hasattr(last, "predict") else features_section)(application)
    return replace(section, flow=application.flow, methods=f"{application.methods} {section.methods}")
