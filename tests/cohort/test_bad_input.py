"""Bad input gets an error that names the column, the patient and the value, and leaves nothing half done."""

import numpy as np
import pandas as pd
import pytest
from cohorts import labelled, risk_cohort, trajectories
from sklearn.base import clone

import sksig_ctdna as sg

DRAWS = pd.DataFrame({"id": list("AABB"), "day": [0, 9, 0, 9], "count": [1, 2, 3, 4], "depth": 100})

SERIES_ESTIMATORS = [sg.SignatureTransformer(), sg.SkellamNullDetector(), sg.EvidenceTransformer()]


def with_last(column, value):
    return DRAWS.assign(**{column: [*DRAWS[column][:-1], value]})


@pytest.mark.parametrize(
    ("column", "value", "shown"),
    [
        ("count", "ND", "'ND'"),
        ("count", "<LOQ", "'<LOQ'"),
        ("count", "1,5", "'1,5'"),
        ("count", np.inf, "inf"),
        ("count", "-inf", "'-inf'"),
        ("count", -4, "-4"),
        ("depth", 0, "0"),
        ("depth", -1, "-1"),
        ("depth", np.nan, "nan"),
        ("day", np.nan, "nan"),
        ("day", np.inf, "inf"),
        ("day", "soon", "'soon'"),
    ],
)
def test_a_bad_cell(column, value, shown):
    with pytest.raises(ValueError, match=f"Column '{column}' has {shown}(.0)? for patient 'B'"):
        trajectories(with_last(column, value), exposure="depth")


@pytest.mark.parametrize(
    ("days", "message"),
    [
        (["01/01/2024", "02/02/2024", "03/04/2024", "05/04/2024"], "'03/04/2024' for patient 'B'.*ambiguous"),
        (["13/01/2024", "14/01/2024", "01/13/2024", "15/01/2024"], "'01/13/2024' for patient 'B'"),
        (["01/02/03", "01/02/04", "01/02/05", "01/02/06"], "'01/02/03' for patient 'A'"),
        (["2024-01-01", "2024-01-02", "2024-01-03", "2024-02-30"], "'2024-02-30' for patient 'B'"),
    ],
)
def test_dates_are_never_guessed(days, message):
    with pytest.raises(ValueError, match=f"Column 'day' has {message}"):
        trajectories(DRAWS.assign(day=days))


def test_a_draw_with_no_patient_and_a_patient_with_no_draws():
    with pytest.raises(ValueError, match=r"Column 'id' has .* for row 3"):
        trajectories(with_last("id", None))
    with pytest.raises(ValueError, match=r"Patient 'B' has no draws.*'count'"):
        trajectories(DRAWS.assign(count=[1, 2, None, None]))
    with pytest.raises(ValueError, match="The table has no draws"):
        trajectories(DRAWS[:0], exposure="depth")
    with pytest.raises(ValueError, match="values='cuont' is not a column"):
        trajectories(DRAWS, "cuont")


@pytest.mark.parametrize("estimator", SERIES_ESTIMATORS, ids=str)
def test_series_estimators(estimator):
    X = trajectories(DRAWS, exposure="depth")
    with pytest.raises(ValueError, match=r"long table.*to_trajectories"):
        clone(estimator).fit(DRAWS.drop(columns="id"))
    with pytest.raises(ValueError, match="Patient 'C' has no draws of 'count'"):
        clone(estimator).fit(pd.DataFrame(index=list("ABC")).assign(ctdna=X))
    with pytest.raises(ValueError, match="has inf for patient 1"):
        clone(estimator).fit([[1, 2], [3, np.inf]])
    fitted = clone(estimator).fit(X)
    with pytest.raises(ValueError, match="fitted with an exposure, but 'count' of patient 'A'"):
        getattr(fitted, "predict" if hasattr(fitted, "predict") else "transform")(trajectories(DRAWS))


@pytest.mark.parametrize("estimator", [sg.SkellamNullDetector(), sg.SignatureTransformer(log=True)], ids=str)
def test_negative_counts(estimator):
    with pytest.raises(ValueError, match=r"Column 'count' has -4.0 for patient 'B'"):
        estimator.fit(trajectories(with_last("count", -4)))


@pytest.mark.parametrize(
    ("status", "days", "message"),
    [
        ([12.5, 30], [1, 0], "'status' has 12.5 for patient 'A'.*swapped"),
        ([1, 365], [1, 0], "'status' has 365 for patient 'B'.*swapped"),
        ([1, None], [1, 2], "'status' has nan for patient 'B'"),
        (["dead", "alive"], [1, 2], "'status' has 'dead' for patient 'A'"),
        ([1, 0], [5, -2], "'days' has -2 for patient 'B'"),
        ([1, 0], [5, np.inf], "'days' has inf for patient 'B'"),
        ([1, 0], ["2024-01-01", "2024-02-01"], "'days' has '2024-01-01' for patient 'A'.*date"),
    ],
)
def test_a_bad_outcome(status, days, message):
    table = pd.DataFrame({"status": status, "days": days}, index=["A", "B"])
    with pytest.raises(ValueError, match=message):
        sg.to_outcome(table["status"], table["days"])


def test_whole_days_swapped_with_events():
    with pytest.raises(ValueError, match="swapped"):
        sg.to_outcome(np.arange(40), np.arange(40) % 2)


def test_indexes_that_disagree():
    X, y = labelled(20)
    backwards, (table, outcome) = pd.Series(y, X.index)[::-1], risk_cohort(20)
    outcome = pd.DataFrame(outcome)[::-1]
    calls = [
        lambda: sg.SkellamNullDetector().fit(X, backwards),
        lambda: sg.SkellamNullDetector().fit(X).score(X, backwards),
        lambda: sg.evaluation.ThresholdRule().fit(X, backwards),
        lambda: sg.evaluation.compare({"a": sg.SkellamNullDetector()}, X, backwards),
        lambda: sg.PatternRiskGrouper().fit(table, outcome),
        lambda: sg.PatternRiskGrouper().fit(table, outcome[::-1]).score(table, outcome),
        lambda: sg.landmark(X, outcome, 1),
        lambda: sg.stats.gray_test(outcome[::-1], table["sex"][::-1]),
        lambda: sg.to_outcome(outcome["event"][::-1], outcome["duration"]),
    ]
    for call in calls:
        with pytest.raises(ValueError, match=r"disagree: row 0 is patient 0 in .* and 19 in"):
            call()


def test_an_id_is_not_taken_for_a_duration():
    with pytest.raises(ValueError, match="y must be an outcome"):
        sg.stats.cumulative_incidence(pd.DataFrame({"id": [1, 2], "event": [1, 0]}))
