"""polars and Arrow tables, scikit-learn's meta-estimators, and objects that outlive their source."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from cohorts import draw_table, labelled, trajectories
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import VotingClassifier

import sksig_ctdna as sg
from sksig_ctdna.cohort import as_pandas, read_outcome

DRAWS = draw_table(6).assign(id=lambda table: table["id"].map("P{}".format))
DRAWS["date"] = pd.Timestamp("2020-01-01", tz="Europe/Paris") + pd.to_timedelta(DRAWS["day"], unit="D")

converters = pytest.mark.parametrize(
    "convert",
    [pl.from_pandas, lambda table: pl.from_pandas(table).lazy(), pa.table, pa.RecordBatch.from_pandas],
    ids=["polars", "lazy", "Arrow", "batch"],
)


@converters
def test_tables_are_read_by_name(convert):
    columns = {"patient": "id", "time": "date", "values": "count", "exposure": "depth"}
    X = sg.to_trajectories(convert(DRAWS.iloc[:, ::-1]), **columns)
    pd.testing.assert_series_equal(X, sg.to_trajectories(DRAWS, **columns))
    patients = pd.DataFrame({"duration": [5, 7], "event": [1, 0], "id": ["P3", "P1"]})
    assert sg.join_patients(convert(patients), X, unmatched="drop")["count"].tolist() == X[["P3", "P1"]].tolist()
    np.testing.assert_array_equal(read_outcome(convert(patients)), [[1, 0], [5, 7]])
    wide = pd.DataFrame({"90": [8, 9], "0": [1, 2]})
    pd.testing.assert_series_equal(sg.as_trajectories(convert(wide)), sg.as_trajectories(wide))
    with pytest.raises(ValueError, match=r"long table.*to_trajectories"):
        sg.SignatureTransformer().fit(convert(DRAWS[["day", "count"]]))


def test_polars_columns_keep_their_names_and_types():
    with pytest.raises(ValueError, match="'CNSR'"):
        sg.to_outcome(pl.Series("CNSR", [0, 1]), pl.Series("AVAL", [3, 4]))
    stage = as_pandas(pl.Series(["II", "I"], dtype=pl.Enum(["II", "I", "III"])))
    assert stage.dtype == pd.CategoricalDtype(["II", "I", "III"], ordered=True)
    assert as_pandas(pl.Series([2**60 + 1, None])).tolist() == [2**60 + 1, pd.NA]


@pytest.mark.parametrize(
    "wrap", [lambda rule: CalibratedClassifierCV(rule, ensemble=False), lambda rule: VotingClassifier([("a", rule)])]
)
def test_recoded_labels_do_not_invert_the_calls(wrap):
    X, y = labelled(200)
    with pytest.raises(ValueError, match=r"pos_label=1 look less malignant.*meta-estimator"):
        wrap(sg.SkellamNullDetector(pos_label=1)).fit(X, 2 - y)
    with pytest.raises(ValueError, match=r"pos_label=2 is not one.*meta-estimator"):
        wrap(sg.SkellamNullDetector(pos_label=2)).fit(X, 1 + y)
    assert wrap(sg.SkellamNullDetector(pos_label=1)).fit(X, y).score(X, y) > 0.9


def test_trajectories_do_not_follow_later_edits():
    grid, panel = np.ones((2, 3)), np.ones((2, 1, 3))
    columns = {"id": np.zeros(3), "day": np.arange(3.0), "count": np.ones(3), "depth": np.ones(3)}
    made = (
        sg.as_trajectories(grid),
        sg.as_trajectories(panel),
        trajectories(pd.DataFrame(columns, copy=False), exposure="depth"),
    )
    before = [sg.to_long(X) for X in made]
    for source in (grid, panel, *columns.values()):
        source += 5
    for X, expected in zip(made, before, strict=True):
        pd.testing.assert_frame_equal(sg.to_long(X), expected)


@pytest.mark.parametrize("options", [{"time": "date", "exposure": "depth", "unit": "µg"}, {"time": "month"}])
def test_a_saved_table_keeps_its_draws(options):
    table = DRAWS.assign(month=DRAWS["day"] // 200, other=DRAWS["count"].where(DRAWS.index % 2 > 0) * 100.1)
    X = sg.to_trajectories(table, patient="id", values=["count", "other"], **options)
    saved = X.to_frame().assign(age=1).to_csv()
    text = pd.read_csv(io.StringIO(saved), index_col="id")
    typed = pd.read_csv(io.StringIO(saved), index_col="id", dtype={"markers": "trajectory"})
    for read in (typed["markers"], text["markers"].astype("trajectory"), sg.as_trajectories(text["markers"])):
        pd.testing.assert_frame_equal(sg.to_long(read), sg.to_long(X))
        assert read.array.draws.units == X.array.draws.units
    with pytest.raises(ValueError, match=r"'markers' holds.*astype\('trajectory'\)"):
        sg.landmark(text, time=100)


@pytest.mark.parametrize(
    "cell", ["<3 draws>", '{"times":[0,1],"values":{"a":[1]}}', '{"times":[1,0],"values":{"a":[1,2]}}', '{"times":[0,']
)
def test_damaged_text_is_refused(cell):
    with pytest.raises(ValueError, match="does not hold a trajectory"):
        sg.as_trajectories(pd.Series([cell]))


def test_polars_categories_are_ordered_only_if_they_are_an_enum():
    stages = ["II", "I", "III"]
    table = as_pandas(
        pl.DataFrame({"plain": stages, "enum": stages}).cast({"plain": pl.Categorical, "enum": pl.Enum(sorted(stages))})
    )
    assert [column.cat.ordered for _, column in table.items()] == [False, True]


def test_nested_columns_that_are_not_used_do_no_harm():
    draws = pl.DataFrame(
        {"id": [1, 1], "day": [0, 9], "count": [3, 4], "qc": [{"a": 1, "b": 2}] * 2, "reads": [[1, 2]] * 2}
    )
    draws = draws.with_columns(pair=pl.col("reads").list.to_array(2))
    for table in (draws, draws.to_arrow()):
        assert sg.to_long(trajectories(table))["count"].tolist() == [3, 4]
