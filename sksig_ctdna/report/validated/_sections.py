"""The choice of a validation by the kind of model."""

from ..._core.wrappers import steps_of
from ...detection import SkellamNullDetector
from ...dynamic import DynamicRiskModel
from ...patterns import PatternRiskGrouper
from .._document import Section
from ..applied import Application
from ..study import Study, alarms_section
from ._differences import differences_section
from ._risks import groups_sections, risk_sections


def validated_sections(application: Application, study: Study, outcome_methods: str) -> list[Section]:
    """Describe the cohort beside the model's own, and measure the model in it."""
    last = steps_of(application.model)[-1]
    if not isinstance(last, SkellamNullDetector | DynamicRiskModel | PatternRiskGrouper):
        raise ValueError(
            f"validate takes a detector, a model of the risk after each draw, or a scorecard. This model ends in "
            f"{type(last).__name__}: use apply, or evaluation.compare with cv='prefit' in Python."
        )
    cohort = differences_section(application, study, f"{application.methods} {outcome_methods}")
    study.progress("Measuring the model beside its baselines")
    if isinstance(last, SkellamNullDetector):
        return [cohort, alarms_section(study, "Surveillance", last, "prefit")]
    return [cohort, *(risk_sections if isinstance(last, DynamicRiskModel) else groups_sections)(application, study)]
