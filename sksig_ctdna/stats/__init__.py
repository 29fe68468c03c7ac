"""Statistics for competing risks."""

from ._aalen_johansen import final_differences as final_differences
from ._concordance import concordance
from ._corrections import CORRECTIONS as CORRECTIONS, adjust as adjust, smallest_adjusted as smallest_adjusted
from ._fine_gray import FineGrayLikelihood as FineGrayLikelihood, fine_gray, fit_fine_gray as fit_fine_gray
from ._gray import GrayTest, SortedSample as SortedSample, UndefinedTestError, gray_test, read_groups as read_groups
from ._gray_residuals import gray_residuals as gray_residuals
from ._incidence import (
    CumulativeIncidence,
    cumulative_incidence,
    incidence_by_group as incidence_by_group,
    incidence_of as incidence_of,
)
from ._regression import Likelihood as Likelihood, fit_ridge as fit_ridge
from ._risk_table import (
    CENSORED as CENSORED,
    COMPETING as COMPETING,
    OF_INTEREST as OF_INTEREST,
    RiskTable as RiskTable,
    divide as divide,
    step_at as step_at,
    to_status as to_status,
)
from ._undefined import undefined as undefined

__all__ = [
    "CumulativeIncidence",
    "GrayTest",
    "UndefinedTestError",
    "concordance",
    "cumulative_incidence",
    "fine_gray",
    "gray_test",
]
