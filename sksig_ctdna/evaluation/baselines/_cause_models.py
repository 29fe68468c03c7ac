"""The two models of one cause's hazard that `CauseSpecificModel` can use."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..._core.types import Bools, Floats
from ...stats import PartialLikelihood

# The ridge is a normal prior with a standard deviation of 0.45 on the log hazard ratio of each feature.
_COX_PENALTY = 5.0
# Survival forests need leaves large enough to estimate a curve. This is the default of R's randomForestSRC.
_LEAF_SIZE = 15


@dataclass(frozen=True, eq=False)
class RidgeCox:
    """Cox's model with a ridge penalty and Breslow's baseline hazard."""

    centre: Floats
    coefficients: Floats
    #: At each distinct time in `fit`.
    baseline: Floats

    @classmethod
    def of(cls, design: Floats, happened: Bools, times: Floats) -> Self:
        """Fit to patients × features."""
        order, centre = np.argsort(times), design.mean(axis=0)
        columns = np.ascontiguousarray((design[order] - centre).T)
        likelihood = PartialLikelihood.cox(happened[order], times[order], ties="breslow")
        coefficients = likelihood.fit(columns, np.full(len(columns), _COX_PENALTY))[0]
        event_times, hazards = likelihood.baseline_hazard(coefficients @ columns)
        distinct = np.unique(times)
        baseline = np.zeros(len(distinct))
        baseline[np.searchsorted(distinct, event_times)] = hazards
        return cls(centre, coefficients, baseline)

    def hazards(self, design: Floats) -> Floats:
        """Return patients × the distinct times in `fit`."""
        return np.outer(np.exp((design - self.centre) @ self.coefficients), self.baseline)


@dataclass(frozen=True, eq=False)
class SurvivalForest:
    """scikit-survival's random survival forest."""

    forest: Any

    @classmethod
    def of(cls, design: Floats, happened: Bools, times: Floats, seed: int) -> Self:
        """Fit to patients × features."""
        from sksurv.ensemble import RandomSurvivalForest
        from sksurv.util import Surv

        forest = RandomSurvivalForest(min_samples_leaf=_LEAF_SIZE, random_state=seed)
        return cls(forest.fit(design, Surv.from_arrays(happened, times)))

    def hazards(self, design: Floats) -> Floats:
        """Return patients × the distinct times in `fit`."""
        cumulative: Floats = self.forest.predict_cumulative_hazard_function(design, return_array=True)
        return np.diff(cumulative, prepend=0)
