"""The one reader of covariates, and the guard against columns that give the outcome away."""

import json

import numpy as np
import pandas as pd
import pytest

import sksig_ctdna as sg
from sksig_ctdna.cohort import Covariate, default_horizon, learn_covariates, refuse_leaks

pytestmark = pytest.mark.filterwarnings("error")
AGES = pd.Series(np.random.default_rng(0).integers(35, 76, 200).astype(float), name="age")


def learn(cells, name="x"):
    return Covariate.learn(pd.Series(cells, name=name))


def test_spellings_of_a_category_are_one_and_keep_the_commonest():
    covariate, values = learn(["yes.", "Yes", " Yes", "\uff39es", "no", "N/A", "", None])
    assert (covariate.categories, covariate.shares, covariate.missing_share) == (("no", "Yes"), (1 / 8, 4 / 8), 3 / 8)
    np.testing.assert_array_equal(values, [1, 1, 1, 1, 0, np.nan, np.nan, np.nan])
    np.testing.assert_array_equal(covariate.read(pd.Series(["NO ", "YES", "NA"])), [0, 1, np.nan])


@pytest.mark.parametrize("cells", [[1, 0], [1.0, 0.0], ["TRUE", "false"], ["1", "0"]])
def test_true_is_one(cells):
    assert learn([False, True])[0].read(pd.Series(cells)).tolist() == [1, 0]


@pytest.mark.parametrize(("ordered", "categories"), [(True, ("low", "middle", "high")), (False, ("low", "high"))])
def test_declared_categories_keep_their_order(ordered, categories):
    covariate, _ = learn(pd.Categorical(["high", "low"], ["low", "middle", "high"], ordered=ordered))
    assert (covariate.categories, covariate.ordered) == (categories, ordered)


def test_numbers_as_text_are_numbers_and_stages_are_not():
    assert learn(AGES.astype(str))[0] == Covariate.learn(AGES.rename("x"))[0]
    assert learn(["1", "2", "3a", "3b", "4"])[0].categories == ("1", "2", "3a", "3b", "4")


@pytest.mark.parametrize("code", [999, -9999, -9, -99, 888, 998, 999.9, 99999])
def test_a_code_for_unknown_is_missing_in_fit_and_later(code):
    coded, empty = AGES.mask(AGES.index % 10 == 0, code), AGES.mask(AGES.index % 10 == 0)
    clean, expected = Covariate.learn(empty)
    with pytest.warns(UserWarning, match=f"'age' has {code} for 20 of 200"):
        assert Covariate.learn(coded)[0] == clean
    with pytest.warns(UserWarning, match=f"'age' has {code} for 20 of 200"):
        np.testing.assert_array_equal(clean.read(coded), expected)


@pytest.mark.parametrize("cells", [[*AGES, 99], [5, 30, 700, 999], [-12.5, -9, 3], [0, 999, 0, 999], [1, 2, 3, 950]])
def test_a_plausible_number_is_no_code(cells):
    assert learn(cells)[1].tolist() == cells


def test_an_older_cohort_is_no_change_of_unit_but_months_are():
    age = Covariate.learn(AGES)[0]
    age.read(pd.Series(np.arange(70.0, 84)))
    with pytest.warns(UserWarning, match="another unit"):
        age.read(AGES * 12 + 6)


def test_a_rare_new_category_is_missing_and_a_recoded_column_is_refused():
    site = learn(list("abc") * 20)[0]
    with pytest.warns(UserWarning, match="'d'.*taken as missing"):
        assert np.isnan(site.read(pd.Series(list("abcdd")))).sum() == 2
    with pytest.raises(ValueError, match="Recode"):
        site.read(pd.Series(list("abd") * 20))


def test_the_state_is_plain_data_that_gives_the_covariate_back():
    for covariate in learn_covariates(pd.DataFrame({"age": AGES, "sex": ["f", "m"] * 100, "empty": np.nan}))[0]:
        assert Covariate.from_state(json.loads(json.dumps(covariate.as_state()))) == covariate


def check_for_leaks(column, event, duration):
    refuse_leaks(*learn_covariates(pd.DataFrame({"x": column})), event, duration)


@pytest.mark.parametrize("n", [40, 400])
@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize("copy", ["months", "day of death", "dead", "status", "site of relapse"])
def test_a_copy_of_the_outcome_is_refused_with_or_without_gaps(copy, gaps, n):
    rng = np.random.default_rng(0)
    event, duration = rng.choice(3, n, p=[0.4, 0.5, 0.1]), rng.exponential(900, n)
    copies = {
        "months": (duration / 30).round(),
        "day of death": np.where(event == 1, duration, np.nan),
        "dead": np.where(event > 0, "yes", "no"),
        "status": event * 1.0,
        "site of relapse": np.where(event == 1, rng.choice(["bone", "liver"], n), None),
    }
    with pytest.raises(ValueError, match="'x' copies the"):
        check_for_leaks(pd.Series(copies[copy]).mask(rng.random(n) < gaps), event, duration)


@pytest.mark.parametrize("n", [12, 30, 300])
def test_strong_predictors_and_the_year_of_enrolment_are_no_copies(n):
    rng = np.random.default_rng(0)
    for _ in range(30):
        risk, enrolled = rng.normal(size=n), rng.uniform(0, 5, n)
        ends = np.c_[6 - enrolled, rng.exponential(10 * np.exp(-1.5 * risk))]
        for column in (risk, risk > 0, np.where(rng.random(n) < 0.5, risk, np.nan), enrolled.round()):
            check_for_leaks(column, ends.argmin(axis=1), ends.min(axis=1))


def test_a_column_of_ids_is_refused():
    rng = np.random.default_rng(0)
    with pytest.raises(ValueError, match="like an id"):
        check_for_leaks(1000 + rng.permutation(200), rng.integers(0, 2, 200), rng.random(200))


def test_the_default_horizon_is_the_median_time_from_a_draw_to_the_event():
    draws = pd.DataFrame({"id": list("AAAAABB"), "day": [0, 10, 50, 80, 100, 5, 20], "level": 1.0})
    draws = sg.to_trajectories(draws, patient="id", time="day", values="level").array.draws
    is_case, duration = np.array([True, False]), np.array([100.0, 900])
    assert (default_horizon(is_case, duration, draws), default_horizon(is_case, duration)) == (50, 100)
