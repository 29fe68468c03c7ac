"""Trajectories as a pandas column, their containers, the join and the landmark."""

import pickle

import numpy as np
import pandas as pd
import pytest
from cohorts import draw_table, one_patient, trajectories

import sksig_ctdna as sg
from sksig_ctdna.cohort._long_table import _by_patient_and_time

DRAWS = pd.DataFrame({"id": [7, 7, 7, 3, 3, 5], "day": [0, 100, 300, -20, 250, 400], "count": [1, 2, 4, 9, 8, 6]})


def levels(X):
    return [cell.to_frame().iloc[:, 0].to_dict() for cell in X]


def test_patients_are_sorted_by_id_and_draws_by_time():
    X = trajectories(DRAWS[::-1])
    assert X.index.tolist() == [3, 5, 7]
    assert levels(X) == [{-20: 9, 250: 8}, {400: 6}, {0: 1, 100: 2, 300: 4}]


def test_draws_at_one_time_are_pooled():
    assert levels(one_patient([0, 9, 9], [4, 10, 20])) == [{0: 4, 9: 15}]
    assert levels(one_patient([0, 9, 9], [4, 10, 20], depth=[2, 1, 9])) == [{0: 2, 9: 3}]


def test_each_marker_is_pooled_over_its_own_measurements():
    table = pd.DataFrame({"id": 0, "day": [0, 0, 5], "a": [1, 3, None], "b": [None, 7, 8], "da": [1, 3, None], "db": 2})
    long = sg.to_long(trajectories(table, ["a", "b"], exposure=["da", "db"]))
    np.testing.assert_array_equal(long[["a", "b", "b exposure"]], [[4, 7, 2], [np.nan, 8, 2]])
    assert long["a exposure"][0] == 4


@pytest.mark.parametrize(
    "operation",
    [
        lambda s: s.iloc[[2, 0, 0]],
        lambda s: s.iloc[::-1],
        lambda s: s.iloc[-2:],
        lambda s: s[[True, False, True]],
        lambda s: s.loc[[7, 3]],
        lambda s: pd.concat([s, s.iloc[:1]]),
        lambda s: s.reindex([7, 99, 3]).dropna(),
        lambda s: s.to_frame().assign(k=[3, 1, 2]).sort_values("k").iloc[:, 0],
        lambda s: s.where([True, False, True], s.iloc[0]),
        lambda s: pickle.loads(pickle.dumps(s)),
    ],
)
def test_the_column_behaves_like_one_of_objects(operation):
    X = trajectories(DRAWS)
    result = operation(X)
    assert result.dtype == X.dtype
    assert levels(result) == levels(operation(X.astype(object)))


def test_setting_a_cell_leaves_copies_alone():
    X = trajectories(DRAWS)
    changed = X.copy()
    changed.iloc[0] = X.iloc[1]
    assert levels(changed)[0] == {400: 6}
    assert levels(X)[0] == {-20: 9, 250: 8}


def test_every_container_gives_the_same_features():
    grid = np.array([[1.0, 5, 2], [3, np.nan, 9]])
    X = trajectories(pd.DataFrame({"id": [0, 0, 0, 1, 1], "day": [0, 1, 2, 0, 2], "count": [1, 5, 2, 3, 9]}))
    wide = pd.DataFrame(grid, columns=["0", "30", "60"])
    dated = wide.set_axis(pd.date_range("2024-01-01", periods=3), axis=1)
    panels = [sg.sktime.to_panel(X, mtype) for mtype in ("pd-multiindex", "nested_univ", "df-list")]
    masked = np.ma.masked_equal([[1, 5, 2], [3, -1, 9]], -1)
    expected = sg.SignatureTransformer(3).fit_transform(X)
    for container in [
        X.to_frame(),
        X.astype(object),
        np.asarray(X.to_frame()),
        grid,
        grid[:, None],
        masked,
        wide,
        wide.iloc[:, ::-1],
        dated,
        *panels,
    ]:
        np.testing.assert_allclose(sg.SignatureTransformer(3).fit_transform(container), expected)


def test_a_panel_keeps_its_own_order_of_patients():
    panel = DRAWS.set_index(["id", "day"])
    assert sg.as_trajectories(panel).index.tolist() == [7, 3, 5]
    assert levels(sg.as_trajectories(panel))[0] == {0: 1, 100: 2, 300: 4}


def test_the_long_table_comes_back():
    table = draw_table(20)
    np.testing.assert_array_equal(
        sg.to_long(trajectories(table, exposure="depth")), table[["id", "day", "count", "depth"]]
    )


@pytest.mark.parametrize("ids", [[7, 3, 5], ["7", "3", " 5"], [7.0, 3.0, 5.0]])
def test_the_join_matches_by_id(ids):
    patients = pd.DataFrame({"id": ids, "age": [70, 30, 50]})
    for table in (patients, patients.set_index("id")):
        X = sg.join_patients(table, trajectories(DRAWS))
        assert X["age"].tolist() == [70, 30, 50]
        assert [len(cell) for cell in levels(X["count"])] == [3, 2, 1]


def test_the_join_reports_ids_on_one_side_only():
    patients, X = pd.DataFrame({"id": [7, 3, 4], "age": 1}), trajectories(DRAWS)
    with pytest.raises(ValueError, match="4 have no draws; 5 have draws but"):
        sg.join_patients(patients, X)
    assert sg.join_patients(patients, X, unmatched="drop").index.tolist() == [7, 3]
    with pytest.raises(ValueError, match="no column or index named 'id'"):
        sg.join_patients(patients.drop(columns="id"), X)
    with pytest.raises(ValueError, match="patient 7 more than once"):
        sg.join_patients(patients.assign(id=[7, 7, 3]), X)


def test_landmark_keeps_early_draws_and_patients_at_risk():
    X, y = trajectories(DRAWS), sg.to_outcome([1, 0, 2], [100, 90, 500])
    cut, outcome = sg.landmark(X, y, 100)
    assert levels(cut) == [{0: 1, 100: 2}]
    assert outcome.tolist() == [(2, 400)]
    table, _ = sg.landmark(X.to_frame().assign(age=[3, 5, 7]), y, 100, start=1)
    assert (levels(table["count"]), table["age"].tolist()) == ([{100: 2}], [7])


def test_landmark_names_patients_with_too_few_draws():
    with pytest.warns(UserWarning, match="window: 3, 5"):
        cut, _ = sg.landmark(trajectories(DRAWS), sg.to_outcome([0, 0, 0], [900] * 3), 100, min_draws=2)
    assert cut.index.tolist() == [7]


def test_landmark_needs_an_origin_for_dates():
    surgery = pd.Timestamp("2020-01-01") + pd.to_timedelta(DRAWS["id"] * 50, unit="D")
    dated, y = (
        DRAWS.assign(surgery=surgery, day=surgery + pd.to_timedelta(DRAWS["day"], unit="D")),
        sg.to_outcome([0] * 3, [900] * 3),
    )
    with pytest.raises(ValueError, match="origin"):
        sg.landmark(trajectories(dated), y, 400)
    assert levels(sg.landmark(trajectories(dated, origin="surgery"), y, 400)[0]) == levels(trajectories(DRAWS))


def test_outcomes_of_other_libraries_are_read():
    event, duration = [1, 0, 1, 1], [2.0, 3, 4, 5]
    survival = np.array(list(zip(event, duration, strict=True)), [("dead", bool), ("days", float)])
    for y in (
        survival,
        pd.DataFrame({"duration": duration, "event": event}),
        sg.to_outcome(event, pd.to_timedelta(duration, unit="D")),
    ):
        np.testing.assert_allclose(sg.stats.cumulative_incidence(y).evaluate([2, 4]), [0.25, 0.625])


def test_a_pivot_and_a_two_level_index():
    X = trajectories(DRAWS)
    assert levels(sg.as_trajectories(DRAWS.pivot(index="id", columns="day", values=["count"]))) == levels(X)
    assert sg.to_long(pd.concat({"a": X, "b": X}, names=["site"])).columns.tolist() == ["site", "id", "time", "count"]


@pytest.mark.parametrize("spread", [1, 2**48], ids=["packed keys", "keys too long to pack"])
def test_rows_are_sorted_as_by_a_stable_lexical_sort(spread):
    rng = np.random.default_rng(0)
    owners, times = rng.integers(0, 50, 1000) * spread, rng.integers(-9, 9, 1000) / 2
    expected = np.lexsort([times, owners])
    np.testing.assert_array_equal(_by_patient_and_time(owners, times), [expected, owners[expected], times[expected]])
