import naive
import numpy as np
import pytest
from cohorts import tied_outcome
from sklearn.exceptions import UndefinedMetricWarning

import sksig_ctdna as sg


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_concordance_against_the_slow_twin(seed, weighted):
    rng = np.random.default_rng(seed)
    y, risk = tied_outcome(rng, 50), rng.integers(8, size=50)
    result = sg.stats.concordance(y, risk, horizon=11, weighted=weighted)
    assert result == pytest.approx(naive.concordance(y, risk, 11, weighted))


def test_concordance_without_the_cause_is_not_made_up():
    with pytest.warns(UndefinedMetricWarning):
        assert np.isnan(sg.stats.concordance(sg.to_outcome([0, 2], [1, 2]), [1, 2]))
