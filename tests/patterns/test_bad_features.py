import numpy as np
import pandas as pd
import pytest
from cohorts import labelled, risk_cohort
from sklearn.exceptions import NotFittedError

import sksig_ctdna as sg

DRAWS = pd.DataFrame({"id": list("AABB"), "day": [0, 9, 0, 9], "count": [1, 2, 3, 4], "depth": 100})


@pytest.mark.parametrize(
    ("column", "error", "message"),
    [
        ([f"P{i}" for i in range(40)], ValueError, "'odd' has 40 different values.*id"),
        ([*map(str, range(39)), "ND"], ValueError, "'odd' has 'ND' for patient 39"),
        ([f"{i},5" for i in range(40)], ValueError, "'odd' has '0,5' for patient 0"),
        ([*range(39), np.inf], ValueError, "'odd' has inf for patient 39"),
        (pd.date_range("2024-01-01", periods=40), TypeError, "'odd' holds datetime"),
        (labelled(40)[0], TypeError, "'odd' holds trajectories"),
    ],
)
def test_a_bad_feature(column, error, message):
    X, y = risk_cohort(40)
    with pytest.raises(error, match=message):
        sg.PatternRiskGrouper().fit(X.assign(odd=column), y)


def test_the_grouper_points_a_long_table_to_to_trajectories():
    with pytest.raises(ValueError, match="to_trajectories"):
        sg.PatternRiskGrouper().fit(DRAWS, sg.to_outcome([1, 0], [3, 4]))


def test_an_interrupted_fit_leaves_the_estimator_as_it_was(monkeypatch):
    (X, y), (other, _) = risk_cohort(300), risk_cohort(300, seed=1)
    fresh, fitted = sg.PatternRiskGrouper(), sg.PatternRiskGrouper().fit(X, y)
    summary, groups = fitted.summary(), fitted.predict(X)

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("sksig_ctdna.patterns._permutation.permutation_maxima", interrupt)
    for grouper in (fresh, fitted):
        with pytest.raises(KeyboardInterrupt):
            grouper.fit(other[["site", "age"]], y)
    with pytest.raises(NotFittedError):
        fresh.predict(X)
    assert fitted.summary() == summary
    np.testing.assert_array_equal(fitted.predict(X), groups)
