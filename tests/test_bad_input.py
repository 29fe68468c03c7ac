"""Bad input gets an error that names the column, the patient and the value, and leaves nothing half done."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from cohorts import labelled, risk_cohort, trajectories
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import sksig_ctdna as sg

DRAWS = pd.DataFrame({"id": list("AABB"), "day": [0, 9, 0, 9], "count": [1, 2, 3, 4], "depth": 100})
SERIES_ESTIMATORS = [sg.SignatureTransformer(), sg.SkellamNullDetector(), sg.EvidenceTransformer()]


def with_last(column, value):
    return DRAWS.assign(**{column: [*DRAWS[column][:-1], value]})


@pytest.mark.parametrize(
    ("column", "value", "shown"),
    [
        ("count", "ND", "'ND'"),
        ("count", "<LOD", "'<LOD'"),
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


ESTIMATORS = [
    sg.SignatureTransformer(log=True),
    sg.SkellamNullDetector(),
    sg.PatternRiskGrouper(n_permutations=19),
    sg.evaluation.ThresholdRule(),
    sg.evaluation.CauseSpecificModel(),
]


def data_for(estimator):
    return risk_cohort(60) if hasattr(estimator, "event_of_interest") else labelled(60)


@pytest.mark.parametrize("value", [np.nan, -(2**20), "nonsense"])
@pytest.mark.parametrize(
    ("estimator", "name"), [(e, name) for e in ESTIMATORS for name in e.get_params()], ids=lambda x: str(x)[:18]
)
def test_every_parameter_is_checked(estimator, name, value):
    broken = clone(estimator).set_params(**{name: value})
    with pytest.raises((ValueError, TypeError), match=name):
        broken.fit(*data_for(estimator))
    assert not [attribute for attribute in vars(broken) if attribute.endswith("_")]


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


PAST_THE_LIMITS = """
import resource
import numpy as np, pytest, sksig_ctdna as sg

rng = np.random.default_rng(0)
table, y = rng.normal(size=(1060, 9)), sg.to_outcome(rng.integers(0, 3, 1060), rng.random(1060))
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 2**30, used + 2**30))
for match, call in [
    ("depth=14", lambda: sg.SignatureTransformer(14).fit(np.ones((2, 9, 3)))),
    ("depth must be", lambda: sg.LogSignatureTransformer(10**9).fit([[1, 2]])),
    ("Lower depth", lambda: sg.SignatureTransformer(12).fit_transform(np.ones((100_000, 2)))),
    ("Lower max_conditions", lambda: sg.PatternRiskGrouper(n_bins=None).fit(table, y)),
    ("Lower max_conditions", lambda: sg.PatternRiskGrouper(n_bins=None, max_conditions=None).fit(table, y)),
    ("Lower n_bins", lambda: sg.patterns.count_closed_descriptions(rng.normal(size=(50_000, 1)))),
    ("limit=", lambda: sg.patterns.count_closed_descriptions(table, limit=100_000)),
    ("n_patients", lambda: sg.datasets.make_ctdna(10**10)),
    ("limit of 50 groups", lambda: sg.stats.gray_test(y, np.arange(1060))),
]:
    with pytest.raises(ValueError, match=match):
        call()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="caps the address space, which only Linux enforces")
def test_input_past_the_limits_is_refused_under_a_cap_on_memory_and_time():
    subprocess.run([sys.executable, "-c", PAST_THE_LIMITS], check=True, timeout=240)


def test_an_id_is_not_taken_for_a_duration():
    with pytest.raises(ValueError, match="y must be an outcome"):
        sg.stats.cumulative_incidence(pd.DataFrame({"id": [1, 2], "event": [1, 0]}))
