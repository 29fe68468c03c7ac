"""What stands out from noise, once the search is paid for."""

from ._findings import (
    CORRECTIONS as CORRECTIONS,
    MOST_LISTED as MOST_LISTED,
    Descriptions as Descriptions,
    Findings as Findings,
    Listed as Listed,
    Tests as Tests,
    chi_squared_log_p as chi_squared_log_p,
)
from ._held_out import confirm_descriptions as confirm_descriptions, trend_pvalue as trend_pvalue
from ._permutation import MAX_PERMUTATIONS as MAX_PERMUTATIONS
