"""Statistics for competing risks."""

from ._concordance import concordance
from ._gray import GrayTest, UndefinedTestError, gray_test
from ._incidence import CumulativeIncidence, cumulative_incidence

__all__ = ["CumulativeIncidence", "GrayTest", "UndefinedTestError", "concordance", "cumulative_incidence", "gray_test"]
