"""Laboratories' tables: SAS's zeros and bytes, allele fractions, and a row for each variant."""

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
    ("cell", "advice"), [("<LOD", "detection limit"), ("1,5", "decimal="), ("3 ng", "only the number")]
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


def by_variant(patient, **counts):
    rows = [(patient, day, name, count, 1000) for name in counts for day, count in enumerate(counts[name])]
    return pd.DataFrame(rows, columns=["id", "day", "gene", "count", "depth"])


OPTIONS = {"exposure": "depth", "variant": "gene"}


def test_each_patient_is_pooled_over_the_variants_of_all_their_draws():
    table = pd.concat([by_variant("A", a=[0, 2, 9], b=[1, 0, 5], c=[7, None, 7], d=[0]), by_variant("B", c=[3, 4])])
    with pytest.warns(UserWarning, match=r"variants \('A', 'c'\), \('A', 'd'\)\."):
        pooled = long(table.sample(frac=1, random_state=0), **OPTIONS)
    assert pooled["count"].tolist() == [1, 2, 14, 3, 4]
    assert pooled["count exposure"].tolist() == [2000] * 3 + [1000] * 2


def test_a_patient_with_no_consistent_variant():
    with pytest.raises(ValueError, match=r"'gene' has no variant of patient 'A'.*rows of 0"):
        long(by_variant("A", a=[5, None], b=[None, 5]), **OPTIONS)


def test_a_steady_variant_is_pointed_out_and_can_be_excluded():
    table = pd.concat(
        [by_variant("A", TET2=[50, 60, 40], KRAS=[0, 2, 9]), by_variant("B", TET2=[9, 8, 9], APC=[5, 5, 5])]
    )
    with pytest.warns(UserWarning, match=r"hide a relapse in the rest: \('A', 'TET2'\)\."):
        long(table, **OPTIONS)
    variants = sg.variant_table(table, patient="id", time="day", values="count", **OPTIONS)
    assert variants.loc["A", "TET2"].tolist() == [3, 0.04, 0.05, 0.06, True, pytest.approx(50 / 52), True]
    steady = variants.index[variants["steady"]]
    assert long(table, **OPTIONS, exclude_variants=steady)["count"].tolist() == [0, 2, 9, 14, 13, 14]
    assert long(table, **OPTIONS, exclude_variants="TET2")["count"].tolist() == [0, 2, 9, 5, 5, 5]
    with pytest.warns(UserWarning, match="exclude_variants has 'TET'"):
        long(table, **OPTIONS, exclude_variants=["TET2", "TET"])
