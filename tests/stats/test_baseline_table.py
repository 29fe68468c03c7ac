import numpy as np
import pandas as pd
import pytest

import sksig_ctdna as sg


def test_a_small_table_worked_out_on_paper():
    X = pd.DataFrame({"age": [50, 60, 70, np.nan, 40], "smoker": [True, False, False, True, True]})
    table = sg.stats.baseline_table(X, ["pos", "pos", "neg", "neg", None])
    assert table.columns.tolist() == ["all", "neg", "pos", "no group", "pvalue", "test"]
    assert table.iloc[:, :3].reset_index().to_numpy().tolist() == [
        ["patients", "", "5", "2", "2"],
        ["age", "median (quartiles)", "55 (47.5 to 62.5)", "70 (70 to 70)", "55 (52.5 to 57.5)"],
        ["age", "missing", "1", "1", "0"],
        ["smoker", "no", "2 (40%)", "1 (50%)", "1 (50%)"],
        ["smoker", "yes", "3 (60%)", "1 (50%)", "1 (50%)"],
    ]
    assert sg.stats.baseline_table(X).columns.tolist() == ["all"]


def test_sparse_categories_get_fishers_test():
    stage, group = pd.Series(list("aaaaabbbbbcccc"), name="stage"), list("xxxxxxxyyyyyyy")
    test = sg.stats.baseline_table(stage, group).iloc[1]
    # Of the 3,432 ways to pick seven patients, 2 × (10 + 4 + 6 + 6) give a table as unlikely as this.
    assert (test["test"], test["pvalue"]) == ("Fisher", pytest.approx(52 / 3432, abs=0.002))
