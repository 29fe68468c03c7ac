"""Laboratories' tables: SAS's zeros and bytes, allele fractions, and markers of different kinds."""

import io

import numpy as np
import pandas as pd
import pytest
from cohorts import trajectories

import sksig_ctdna as sg

pytestmark = pytest.mark.usefixtures("no_warnings")

DRAWS = pd.DataFrame({"id": [0, 0, 1, 1], "day": [0, 90] * 2, "count": [0, 7, 3, 0], "depth": [9000, 15301, 100, 500]})


def long(table, **options):
    return sg.to_long(trajectories(table, **options))


@pytest.mark.parametrize("zero", [16.0**-65, 5.397605e-79, "5.4e-79"])
def test_the_zeros_of_sas(zero):
    table = DRAWS.map(lambda cell: cell or zero)
    pd.testing.assert_frame_equal(long(table.assign(id=table["id"].astype(float))), long(DRAWS))
    assert sg.to_long(sg.as_trajectories([[float(zero), 1e-30]]))["value"].tolist() == [0, 1e-30]


def test_bytes_are_text():
    text = DRAWS.assign(id=["é", "é", "P1 ", "P1"])
    pd.testing.assert_frame_equal(long(text.map(lambda cell: str(cell).encode())), long(text))
    with pytest.raises(ValueError, match=r"Column 'id'.*encoding="):
        long(text.assign(id="é".encode("latin-1")))
    detector = sg.SkellamNullDetector(pos_label="ill").fit(trajectories(DRAWS), np.array([b"ill", b"well"]))
    assert detector.classes_.tolist() == ["ill", "well"]


@pytest.mark.parametrize(
    ("cell", "advice"), [("ND", "not_detected=.*missing="), ("1,5", "decimal="), ("3 ng", "only the number")]
)
def test_the_advice_fits_the_cell(cell, advice):
    with pytest.raises(ValueError, match=advice):
        long(DRAWS.assign(count=cell))


@pytest.mark.parametrize("mark", [";", "\t"])
def test_a_file_read_as_one_column(mark):
    table = pd.read_csv(io.StringIO(DRAWS.to_csv(sep=mark, index=False)))
    for call in (trajectories, sg.as_trajectories, lambda table: sg.join_patients(table, trajectories(DRAWS))):
        with pytest.raises(ValueError, match="one column") as error:
            call(table)
        assert f"sep={mark!r}" in str(error.value)


@pytest.mark.parametrize(("values_are", "whole"), [("fractions", 1), ("percent", 100)])
def test_fractions_become_their_counts(values_are, whole):
    table = DRAWS.assign(count=(DRAWS["count"] / DRAWS["depth"]).round(5) * whole)
    pd.testing.assert_frame_equal(long(table, exposure="depth", values_are=values_are), long(DRAWS, exposure="depth"))
    with pytest.raises(ValueError, match=r"Column 'count'.*values_are='fractions'"):
        long(table, exposure="depth")
    with pytest.raises(ValueError, match="needs the depth"):
        long(table, values_are=values_are)


def test_a_fraction_of_less_than_one_read_stays_detected():
    assert long(DRAWS.assign(count=0.002), exposure="depth", values_are="fractions")["count"].tolist() == [
        18,
        31,
        0.2,
        1,
    ]


def test_percentages_are_not_fractions():
    with pytest.raises(ValueError, match=r"7.0 for patient 0.*'percent'"):
        long(DRAWS, exposure="depth", values_are="fractions")


def test_estimated_counts_need_not_be_whole():
    table = DRAWS.assign(count=2.5, volume=4)
    assert (long(table, exposure="volume")["count"] == 2.5).all()
    assert (long(table, exposure="depth", values_are="counts")["count"] == 2.5).all()


MIXED = DRAWS.assign(vaf=[0, 0.002, 0.03, 0], ldh=[410, 190, 300, None])


@pytest.mark.parametrize("values_are", [["fractions", None], "fractions"])
def test_a_fraction_of_a_depth_beside_a_concentration(values_are):
    X = trajectories(
        pd.concat([MIXED, MIXED[:1].assign(depth=8000)]),
        ["vaf", "ldh"],
        exposure=["depth", None],
        values_are=values_are,
    )
    table = sg.to_long(X)
    assert table.columns.tolist() == ["id", "time", "vaf", "ldh", "vaf exposure"]
    np.testing.assert_array_equal(table[["vaf", "ldh"]].T, [[0, 31, 3, 0], [410, 190, 300, np.nan]])
    assert [X.array.draws.select([place]).has_exposure for place in (0, 1)] == [True, False]
    pd.testing.assert_frame_equal(sg.to_long(X.astype(str).astype("trajectory")), table)


def test_a_model_holds_each_marker_to_its_own_exposure():
    model = sg.SignatureTransformer().fit(trajectories(MIXED, ["count", "ldh"], exposure=["depth", None]))
    model.transform(trajectories(MIXED, ["ldh", "count"], exposure=[None, "depth"]))
    with pytest.raises(ValueError, match="without an exposure, but 'ldh'"):
        model.transform(trajectories(MIXED, ["count", "ldh"], exposure="depth"))
    with pytest.raises(ValueError, match="needs the depth"):
        trajectories(MIXED, ["vaf", "ldh"], exposure=["depth", None], values_are=["fractions", "percent"])


def test_failed_tests_can_be_left_out():
    table = MIXED.assign(depth=[9000, 0, 100, 500], qc=["ok", "ok", "FAIL", "ok"], count=[0, "x", "y", 2])
    markers = {"values": ["count", "ldh"], "exposure": ["depth", None]}
    with pytest.raises(ValueError, match=r"failed=\{'depth': 0\}"):
        long(table.assign(count=0), **markers)
    kept = long(table, **markers, failed={"depth": 0, "qc": "fail"})
    np.testing.assert_array_equal(kept[["count", "ldh"]], [[0, 410], [np.nan, 190], [2, np.nan]])
    with pytest.raises(ValueError, match=r"Patient 1 has no draws.*unmeasured='drop'"):
        trajectories(DRAWS, failed={"depth": [100, 500]})
    assert trajectories(DRAWS, failed={"depth": [100, 500]}, unmeasured="drop").index.tolist() == [0]


def test_a_count_that_is_listed_twice_is_questioned():
    with pytest.warns(UserWarning, match=r"Identical rows.*patient 0"):
        long(pd.concat([DRAWS, DRAWS[1:2]]), exposure="depth")


def test_a_row_of_totals_is_no_patient():
    table = pd.concat([DRAWS.astype({"id": str}), pd.DataFrame([["Total", 180, 10, 24901]], columns=DRAWS.columns)])
    with pytest.warns(UserWarning, match="totals were left out: 'Total'"):
        X = trajectories(table)
    assert X.index.tolist() == ["0", "1"]
    with pytest.warns(UserWarning, match="totals were left out: 'Mean'"):
        assert len(sg.join_patients(pd.DataFrame({"id": ["0", "1", "Mean"], "age": [50, 60, 55]}), X)) == 2
