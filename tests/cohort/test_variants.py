"""Tables with a row for each variant at each draw."""

import warnings

import numpy as np
import pandas as pd
import pytest
from cohorts import trajectories

import sksig_ctdna as sg

pytestmark = pytest.mark.usefixtures("no_warnings")

OPTIONS = {"exposure": "depth", "variant": "gene"}


def by_variant(patient, **counts):
    rows = [(patient, day, name, count, 1000) for name in counts for day, count in enumerate(counts[name])]
    return pd.DataFrame(rows, columns=["id", "day", "gene", "count", "depth"])


def long(table, **options):
    return sg.to_long(trajectories(table, **(OPTIONS | options)))


def test_each_patient_is_pooled_over_the_variants_of_their_first_draw():
    table = pd.concat([by_variant("A", a=[0, 2, 9], b=[1, 0, 5], c=[None, 7, 7]), by_variant("B", c=[3, 4])])
    with pytest.warns(UserWarning, match=r"first draw does not report them: the variants \('A', 'c'\)\."):
        pooled = long(table.sample(frac=1, random_state=0))
    assert pooled["count"].tolist() == [1, 2, 14, 3, 4]
    assert pooled["count exposure"].tolist() == [2000] * 3 + [1000] * 2


@pytest.mark.parametrize(("exposure", "whole"), [("depth", 2000), (None, 2)])
def test_a_variant_that_drops_out_moves_no_level(exposure, whole):
    table = by_variant("A", high=[90, 9, None, 900, 18], low=[10, 1, 3, None, 2])
    with pytest.warns(UserWarning, match="patient 'A' lack variants"):
        X = trajectories(table, variant="gene", exposure=exposure)
    np.testing.assert_allclose(X["A"].to_frame()["count"] * whole, [100, 10, 30, 1000, 20])


def test_a_draw_that_lacks_every_variant_ever_seen_is_no_clearance_and_loses_no_detection():
    with pytest.warns(UserWarning, match=r"no variant ever detected in the patient were left out \(1\)"):
        pooled = long(pd.concat([by_variant("A", a=[40], b=[0, 0, 3]), by_variant("B", a=[0], b=[0, 0])]))
    assert pooled.iloc[:, 1:].to_numpy().tolist() == [[0, 40, 2000], [2, 3, 1000], [0, 0, 2000], [1, 0, 1000]]


def test_a_positive_call_is_kept_when_variants_are_missing():
    with pytest.warns(UserWarning, match="lack variants"), pytest.warns(UserWarning, match="called positive"):
        X = trajectories(by_variant("A", a=[40], b=[0, 0]).assign(call="positive"), detected="call", **OPTIONS)
    assert sg.marker_status(X, (1, 1))["A"] == "positive"


def test_a_row_that_is_listed_twice_counts_once():
    table = by_variant("A", KRAS=[60, 20], TP53=[10, 20])
    with pytest.warns(UserWarning, match=r"counted once: \('A', 'KRAS'\)"):
        pd.testing.assert_frame_equal(long(pd.concat([table, table[:1]])), long(table))
    with pytest.warns(UserWarning, match=r"as replicates: \('A', 'KRAS'\)"):
        assert long(pd.concat([table, table[:1].assign(count=50)]))["count"].tolist() == [120, 40]


def test_a_steady_variant_is_described_and_kept_unless_it_is_excluded():
    table = pd.concat([by_variant("A", TET2=[50, 60, 40], KRAS=[0, 2, 9]), by_variant("B", TET2=[9, 8], APC=[5, 5])])
    assert long(table)["count"].tolist() == [50, 62, 49, 14, 13]
    variants = sg.variant_table(table, patient="id", time="day", values="count", **OPTIONS)
    assert variants.loc["A", "TET2"].tolist() == [3, 0.04, 0.05, 0.06, True, pytest.approx(50 / 52), True]
    assert long(table, exclude_variants=[("A", "TET2")])["count"].tolist() == [0, 2, 9, 14, 13]
    assert long(table, exclude_variants="TET2")["count"].tolist() == [0, 2, 9, 5, 5]
    with pytest.warns(UserWarning, match="exclude_variants has 'TET'"):
        long(table, exclude_variants=["TET2", "TET"])
    with pytest.raises(ValueError, match="leaves patient 'B' no variant"):
        long(table, exclude_variants=["TET2", "APC"])


@pytest.mark.parametrize("options", [{}, {"exposure": None}, {"detected": "call"}], ids=str)
def test_cutting_a_table_at_any_day_changes_no_earlier_level(options):
    warnings.simplefilter("ignore", UserWarning)
    rng = np.random.default_rng(0)
    table = pd.MultiIndex.from_product([range(30), range(8), list("abcd")]).to_frame(False)
    table = table.set_axis(["id", "day", "gene"], axis=1).assign(depth=rng.integers(500, 5000, len(table)))
    table["count"] = rng.poisson(rng.choice([0, 0.5, 40], len(table)))
    table["call"] = rng.random(len(table)) < 0.7
    table = table.sample(frac=0.7, random_state=0)
    table = pd.concat([table, table[:30], table[30:60].assign(count=1)])

    def draws_until(day, rows):
        X = trajectories(rows, **(OPTIONS | options))
        return sg.landmark(X, time=day).astype(str)

    for day in range(7):
        pd.testing.assert_series_equal(draws_until(day, table[table["day"] <= day]), draws_until(day, table))
