import warnings

import numpy as np
import pandas as pd
import pytest
from cohorts import outcome, patient_table
from groupers import grouper

import sksig_ctdna as sg

X = patient_table(1200).assign(ulcer=lambda X: np.where(X.index % 4, "no", "yes"), node=lambda X: X.index % 3 // 2)
RISK = 0.03 * X["age"] + X["smoker"] + (X["ulcer"] == "yes") + X["node"] + (X["site"] == "b")


@pytest.fixture(scope="module")
def fitted():
    return grouper(max_conditions=1).fit(X, outcome(0.005 * np.exp(RISK.to_numpy())))


def test_only_the_columns_on_the_card_are_needed(fitted):
    on_card = list(fitted.scorecard()["variable"].unique())
    assert len(on_card) < X.shape[1]
    np.testing.assert_array_equal(fitted.predict(X[on_card]), fitted.predict(X))
    with pytest.raises(ValueError, match="lacks the columns 'age'"):
        fitted.predict(X.drop(columns="age"))


@pytest.mark.filterwarnings("ignore:.*another unit")
def test_a_missing_value_is_neutral_and_its_range_is_shown(fitted):
    unknown, whole = X.assign(age=np.nan), fitted.explain(X)
    account = fitted.explain(unknown)
    in_doubt = np.sum(account["lowest_group"] < account["highest_group"])
    with pytest.warns(
        UserWarning, match=f"1,200 of 1,200 patients have a missing value in 'age'.* For {in_doubt:,} of"
    ):
        np.testing.assert_array_equal(fitted.predict(unknown), account["group"])
    assert abs(account["points"].mean() - whole["points"].mean()) <= 0.5
    for column, age in (("lowest_group", 20), ("highest_group", 89)):
        np.testing.assert_array_equal(account[column], fitted.predict(X.assign(age=age)))
        np.testing.assert_array_equal(whole[column], whole["group"])


@pytest.mark.parametrize(
    "recoded",
    [
        {"ulcer": X["ulcer"].str.title()},
        {"ulcer": X["ulcer"].str.encode("utf8")},
        {"smoker": X["smoker"].astype(int)},
        {"smoker": X["smoker"].astype(str).str.upper()},
        {"node": X["node"] == 1},
        {"age": X["age"].astype(str)},
    ],
)
def test_a_harmless_recoding_is_read(fitted, recoded):
    with warnings.catch_warnings(action="error"):
        np.testing.assert_array_equal(fitted.predict(X.assign(**recoded)), fitted.predict(X))


@pytest.mark.parametrize(
    ("name", "column"),
    [
        ("ulcer", X["ulcer"].map({"yes": 1, "no": 0})),
        ("ulcer", np.where(X.index % 50, "no", "Y")),
        ("site", X["site"].replace("b", "Boston")),
        ("node", X["node"] + 1),
        ("node", np.where(X["node"], "yes", "no")),
        ("smoker", X["smoker"] + 1),
    ],
)
def test_any_other_recoding_is_refused(fitted, name, column):
    with pytest.raises(ValueError, match=f"Column '{name}' has"):
        fitted.predict(X.assign(**{name: column}))


def test_a_rare_new_category_is_taken_as_missing(fitted):
    with pytest.warns(UserWarning, match="'site' has 'd'.*taken as missing"):
        account = fitted.explain(X.assign(site=X["site"].mask(X.index < 5, "d")))
    pd.testing.assert_frame_equal(account, fitted.explain(X.assign(site=X["site"].mask(X.index < 5))))


def test_another_unit_is_questioned_even_where_the_ranges_overlap():
    visits, patients = sg.datasets.load_pbcseq(as_tables=True)
    first = patients.merge(visits[visits["day"] == 0], on="id")
    table = first[["age", "bili"]]
    fitted = grouper(event_of_interest=2).fit(table, sg.to_outcome(first["status"], first["futime"]))
    for name, factor, n_patients in (("bili", 17.1, 312), ("bili", 17.1, 20), ("age", 12, 1)):
        with pytest.warns(UserWarning, match=f"'{name}' seems to be in another unit"):
            fitted.predict(table.assign(**{name: table[name] * factor})[:n_patients])
    with warnings.catch_warnings(action="error"):
        for start in range(0, 312, 3):
            fitted.predict(table[start : start + 3])
