"""Which items of a card owe their effect on incidence to the competing events."""

import numpy as np
from scipy.special import ndtri

from .._core.types import Floats, Ints
from ..stats import COMPETING, OF_INTEREST, PartialLikelihood
from ._sample import Sample

# In events: just enough to keep a band with no events from an infinite effect.
_RIDGE = 0.1
_TOLERANCE = 0.05
_SIGNIFICANT = ndtri(0.975)


def act_through_competing_events(points: Ints, sample: Sample) -> list[int]:
    """Return the items, of patients × items, whose low points mark patients who have a competing event first.

    Such an item significantly lowers the cause-specific hazard of competing events, and does not significantly raise
    that of the event of interest (Latouche et al., Journal of Clinical Epidemiology 2013).
    """
    if not points.size or not (sample.status == COMPETING).any():
        return []
    design = np.ascontiguousarray(((points - points.mean(axis=0)) / np.maximum(points.std(axis=0), 1e-9)).T)

    def cox_z(cause: int) -> Floats:
        cox = PartialLikelihood.cox(sample.status == cause, sample.duration, sample.strata)
        effects, information = cox.fit(design, np.full(len(design), _RIDGE), None, _TOLERANCE)
        return np.asarray(effects / np.sqrt(np.diag(np.linalg.inv(information))))

    suspects = cox_z(COMPETING) < -_SIGNIFICANT
    return np.flatnonzero(suspects & (cox_z(OF_INTEREST) < _SIGNIFICANT)).tolist() if suspects.any() else []
