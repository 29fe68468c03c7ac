import numpy as np
import pytest
from scipy import stats

from sksig_ctdna.stats._corrections import adjust, smallest_adjusted


def test_corrections_against_scipy_and_by_hand():
    p = np.array([0.04, 0.01, 0.3, 0.012])
    expected = {method: stats.false_discovery_control(p, method=method) for method in ("bh", "by")}
    for method, adjusted in (
        expected | {"holm": [0.08, 0.04, 0.3, 0.04], "bonferroni": [0.16, 0.04, 1, 0.048]}
    ).items():
        np.testing.assert_allclose(np.exp(adjust(np.log(p), method)), adjusted)
        assert np.exp(smallest_adjusted(np.log([p]), method)) == pytest.approx(min(adjusted))
