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


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (lambda y: y["duration"] * 12, "copies the time"),
        (lambda y: np.ceil(-np.log(y["duration"]) * 3), "copies the time"),
        (lambda y: np.where(y["event"] == 1, y["duration"], np.nan), "copies the time"),
        (lambda y: y["event"] > 0, "copies the status"),
        (lambda y: np.array(["alive", "relapsed", "dead"])[y["event"]], "copies the status"),
        (lambda y: np.where(y["event"] == 1, np.linspace(0, 1, 400), np.nan), "copies the status"),
        (lambda y: np.random.default_rng(0).permutation(500)[:400], "like an id"),
        (lambda y: [f"{site}{patient:03}" for site in (101, 202) for patient in range(200)], "like an id"),
    ],
)
def test_a_copy_of_the_outcome_or_an_id_is_refused(column, message):
    X, y = risk_cohort(400)
    with pytest.raises(ValueError, match=f"Column 'odd' .*{message}"):
        sg.PatternRiskGrouper().fit(X.assign(odd=column(y)), y)


def test_large_counts_are_an_id_only_by_name():
    (X, y), counts = risk_cohort(100), np.random.default_rng(0).integers(10**7, size=100)
    assert sg.PatternRiskGrouper(max_conditions=1).fit(X.assign(lipid=counts), y).n_features_in_ == 6
    with pytest.raises(ValueError, match=r"'patient_id' .*like an id"):
        sg.PatternRiskGrouper().fit(X.assign(patient_id=counts), y)


def test_the_grouper_points_a_long_table_to_to_trajectories():
    with pytest.raises(ValueError, match="to_trajectories"):
        sg.PatternRiskGrouper().fit(DRAWS, sg.to_outcome([1, 0], [3, 4]))


def test_an_interrupted_fit_leaves_the_estimator_as_it_was(monkeypatch):
    (X, y), (other, _) = risk_cohort(300), risk_cohort(300, seed=1)
    fresh, fitted = sg.PatternRiskGrouper(), sg.PatternRiskGrouper().fit(X, y)
    summary, groups = fitted.summary(), fitted.predict(X)

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("sksig_ctdna.patterns.significance._permutation.permutation_maxima", interrupt)
    for grouper in (fresh, fitted):
        with pytest.raises(KeyboardInterrupt):
            grouper.fit(other[["site", "age"]], y)
    with pytest.raises(NotFittedError):
        fresh.predict(X)
    assert fitted.summary() == summary
    np.testing.assert_array_equal(fitted.predict(X), groups)
