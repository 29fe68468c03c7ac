"""Curves, tests and hazard ratios for times to an event, with competing risks."""

from ._aalen_johansen import final_differences as final_differences
from ._baseline_table import baseline_table
from ._concordance import concordance
from ._corrections import CORRECTIONS as CORRECTIONS, adjust as adjust, smallest_adjusted as smallest_adjusted
from ._estimates import chi_squared_test as chi_squared_test, fit_fine_gray as fit_fine_gray
from ._gray import GrayTest, SortedSample as SortedSample, gray_test
from ._gray_residuals import gray_residuals as gray_residuals
from ._groups import read_groups as read_groups
from ._hazard_ratios import cox, fine_gray
from ._incidence import (
    CumulativeIncidence,
    cumulative_incidence,
    incidence_by_group as incidence_by_group,
    incidence_of as incidence_of,
)
from ._kaplan_meier import KaplanMeier, kaplan_meier, median_follow_up
from ._logrank import LogrankTest, logrank_test
from ._partial_likelihood import PartialLikelihood as PartialLikelihood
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
from ._time_varying import time_varying_cox
from ._treatment import treatment_effects
from ._undefined import UndefinedTestError, undefined as undefined

__all__ = [
    "CumulativeIncidence",
    "GrayTest",
    "KaplanMeier",
    "LogrankTest",
    "UndefinedTestError",
    "baseline_table",
    "concordance",
    "cox",
    "cumulative_incidence",
    "fine_gray",
    "gray_test",
    "kaplan_meier",
    "logrank_test",
    "median_follow_up",
    "time_varying_cox",
    "treatment_effects",
]
