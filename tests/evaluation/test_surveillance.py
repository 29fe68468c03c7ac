import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.model_selection import GridSearchCV, KFold, ShuffleSplit
from sklearn.pipeline import make_pipeline

import sksig_ctdna as sg
from sksig_ctdna import evaluation as ev

pytestmark = pytest.mark.filterwarnings("ignore:Left out")


@pytest.fixture(scope="module")
def cohort():
    return sg.datasets.make_ctdna(400, spacing=120, cv=0.2, outcome=True, random_state=0)


def test_a_table_worked_by_hand():
    # Three relapses, the last positive only afterwards; three censored, one with a blip; and a competing death.
    levels = [[0, 5, 9], [0, 0, 4], [0, 0, 7], [0, 0, 0], [0, 0, 0], [1, 0, 0], [9, 9, 9]]
    X = pd.DataFrame(levels, index=list("gfedcba"), columns=[0, 100, 200])
    y = sg.to_outcome([1, 1, 1, 0, 0, 0, 2], [300, 240, 150, 400, 400, 400, 300])
    table = ev.surveillance_table(sg.SkellamNullDetector(), X, y, cv=3)
    row = table.loc["any positive draw"]
    assert row[["events", "found", "event_free", "false_alarms"]].tolist() == [3, 2, 3, 1]
    assert row[["sensitivity", "specificity", "ppv", "npv"]].tolist() == pytest.approx([2 / 3] * 4)
    assert row[["sensitivity_lower", "sensitivity_upper"]].tolist() == pytest.approx([0.2077, 0.9385], abs=1e-4)
    assert row[["lead_time_q1", "lead_time", "lead_time_q3"]].tolist() == [80, 120, 160]
    assert table.attrs["left_out"]["competing event"] == 1


def test_each_alarm_comes_from_a_fit_to_other_patients(cohort):
    series, labels = sg.before_event(*cohort)
    alarms = ev.cross_validated_alarms(sg.SkellamNullDetector(), *cohort, cv=KFold(2))
    for train, test in KFold(2).split(series):
        expected = sg.SkellamNullDetector().fit(series.iloc[train], labels.iloc[train]).monitor(series.iloc[test])
        np.testing.assert_array_equal(alarms["detector"].iloc[test], expected["alarm_time"])
    assert alarms["detector"].count() > 10


def test_pipelines_searches_and_text_labels_give_the_same_table(cohort):
    X, y = cohort
    frame, detector = pd.DataFrame({"age": 60, "ctdna": X}), sg.SkellamNullDetector()
    expected = ev.surveillance_table(detector, X, y)
    for estimator in (
        sg.SkellamNullDetector(pos_label="cancer"),
        GridSearchCV(detector, {}, cv=2),
        make_pipeline(make_column_transformer(("passthrough", ["ctdna"])), detector),
    ):
        pd.testing.assert_frame_equal(ev.surveillance_table(estimator, frame, y), expected)


def test_folds_that_miss_patients_are_refused(cohort):
    with pytest.raises(ValueError, match="exactly once"):
        ev.surveillance_table(sg.SkellamNullDetector(), *cohort, cv=ShuffleSplit(3))


def test_dask_gives_the_serial_result(cohort, dask_cluster):
    expected = ev.surveillance_table(sg.SkellamNullDetector(), *cohort)
    with joblib.parallel_config(backend="dask"):
        pd.testing.assert_frame_equal(ev.surveillance_table(sg.SkellamNullDetector(), *cohort, n_jobs=2), expected)
    assert "_alarm_times" in dask_cluster()
