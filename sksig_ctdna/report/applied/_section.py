"""The choice of a report by the kind of model."""

from dataclasses import replace

from ..._core.words import count, listed, with_units
from ...detection import SkellamNullDetector
from ...dynamic import DynamicRiskModel
from ...evaluation import final_step
from ...io import describe
from ...patterns import PatternRiskGrouper
from .._document import Section
from ._application import Application
from ._calls import calls_section
from ._features import features_section, predictions_section
from ._groups import groups_section
from ._risks import risks_section


def applied_section(application: Application) -> Section:
    """Apply the model, and write up its calls, risks, groups, predictions or features."""
    last = final_step(application.model)[0]
    if isinstance(last, SkellamNullDetector):
        section = calls_section(application)
    elif isinstance(last, DynamicRiskModel):
        section = risks_section(application)
    elif isinstance(last, PatternRiskGrouper):
        section = groups_section(application)
    else:
        section = (predictions_section if hasattr(last, "predict") else features_section)(application)
    facts = describe(application.model)
    origin = f", fitted to {count(facts['n_patients'], 'patient')}" if facts["n_patients"] else ""
    markers = f" on {listed(with_units(facts['markers'], facts['units']))}" if facts["markers"] else ""
    model = f"A locked model ({', '.join(facts['steps'])}){origin}{markers}, was applied with no refitting."
    return replace(section, flow=application.flow, methods=f"{model} {application.preparation} {section.methods}")
