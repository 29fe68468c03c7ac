"""Testing in held-out patients what was found in the others."""

import numpy as np
from scipy.special import ndtr

from ..._core.types import Bools, Floats, Ints
from ...stats import adjust
from .._sample import Sample
from ..search import pack
from ._findings import chi_squared_log_p, gray_statistics, score_statistics
from ._follow_up import residuals_given_follow_up


def trend_pvalue(groups: Ints, held_out: Sample) -> float:
    """Return the one-sided p-value of Gray's score for incidence that rises from group to group."""
    residuals, variances = residuals_given_follow_up(held_out).T
    totals = np.maximum(np.bincount(held_out.strata, variances), 1e-12)
    centred = groups - (np.bincount(held_out.strata, variances * groups) / totals)[held_out.strata]
    variance = variances @ centred**2
    return float(ndtr(-(residuals @ centred) / np.sqrt(variance))) if variance > 1e-9 else 1.0


def confirm_descriptions(members: Bools, held_out: Sample) -> Floats:
    """Return Holm's p-values for descriptions × held-out patients, each from the smaller of its two statistics."""
    extents = pack(members)
    statistics = np.minimum(
        score_statistics([extents], residuals_given_follow_up(held_out)), gray_statistics(held_out.gray, extents)
    )
    return np.exp(adjust(chi_squared_log_p(statistics), "holm"))
