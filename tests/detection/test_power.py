import numpy as np
import pytest
from scipy import stats

import sksig_ctdna as sg


def test_power_matches_the_normal_approximation():
    detector = sg.SkellamNullDetector(coefficients=["2"], dispersion=0, basepoint=False)
    table = sg.detection_power(2, spacing=100, level=[400, 1600], growth_rate=0.01, detector=detector)
    first, last = table["level"] * 1.05, table["level"] * (1 + 0.05 * np.e)
    np.testing.assert_allclose(
        table["sensitivity"], stats.norm.sf(1.645 - (last - first) / np.sqrt(first + last)), atol=0.03
    )


def test_the_fewest_draws_for_a_target():
    needed = sg.draws_needed(0.8, cv=0.2)
    short, enough = sg.detection_power([needed - 1, needed], cv=0.2)["sensitivity"]
    assert short < 0.8 <= enough
    with pytest.raises(ValueError, match="max_draws=3 gives"):
        sg.draws_needed(0.8, max_draws=3)
