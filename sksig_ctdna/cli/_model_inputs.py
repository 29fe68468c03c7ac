"""The columns that a locked model reads."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from .._core.wrappers import steps_of
from ..dynamic import DynamicRiskModel
from ..io import describe
from ..patterns import PatternRiskGrouper

_SERIES = "trajectories"


@dataclass(frozen=True)
class ModelInputs:
    """The columns of X, by label."""

    #: The markers in each column of trajectories.
    series: dict[Any, list[str]] = field(default_factory=dict)
    covariates: list[Any] = field(default_factory=list)
    #: Those that are only passed on to a scorecard that gives them no points.
    idle: list[Any] = field(default_factory=list)
    #: If not, X is one Series of trajectories.
    is_frame: bool = True

    @classmethod
    def of(cls, model: Any) -> Self:
        """Look at a model that `load` returned."""
        first, last = steps_of(model)[0], steps_of(model)[-1]
        if hasattr(first, "parts"):
            return cls._of_parts(first.parts, last)
        markers = describe(model)["markers"]
        covariates = _covariates_of(first) if markers or first is last else None
        if covariates is None and markers:
            return cls({_SERIES: markers}, is_frame=False)
        return cls(
            {_SERIES: markers} if markers else {}, describe(model)["columns"] if covariates is None else covariates
        )

    @classmethod
    def _of_parts(cls, parts: Any, last: Any) -> Self:
        inputs, read = cls(), _covariates_of(last)
        for name, step, columns in parts:
            for label in np.ravel(np.array(columns, object)).tolist():
                if step is not None and (markers := describe(step)["markers"]):
                    inputs.series[label] = markers
                elif step is not None or read is None or {str(label), f"{name}__{label}"} & set(map(str, read)):
                    inputs.covariates.append(label)
                elif isinstance(last, DynamicRiskModel):
                    inputs.series[label] = list(last.markers_)
                else:
                    inputs.idle.append(label)
        return inputs


def _covariates_of(step: Any) -> list[Any] | None:
    """Return the plain columns that a scorecard or a model of risk reads, and None for any other step."""
    if isinstance(step, PatternRiskGrouper):
        return [step.result_.card.features[place].name for place in step.result_.card.uses]
    return [covariate.name for covariate in step.covariates_] if isinstance(step, DynamicRiskModel) else None
