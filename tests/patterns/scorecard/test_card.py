import numpy as np
import pytest
from cohorts import outcome, patient_table
from groupers import follow_rule, follow_summary, grouper, messy_table, published
from sklearn.base import clone

GROUPERS = {
    "default": grouper(),
    "five groups": grouper(n_groups=5),
    "complete search": grouper(max_conditions=None, n_bins=3),
    "cut-points": grouper(cut_points={"age": [49.5, 70, 200]}),
    "split": grouper(correction="split"),
    "union": published(simplify=False, max_preselected=18),
    "intersection": published(combine="intersection"),
}


@pytest.mark.filterwarnings("ignore:.*(missing|another unit)")
@pytest.mark.parametrize("name", GROUPERS)
def test_the_printed_card_gives_predict(name):
    X, new = messy_table(1500, 0), messy_table(2000, 1, stretch=3)
    risk = 1.0 * (X["age"] > 68) + (X["marker"] > 1.2e-4) + 2 * ((X["stage"] == "high") & (X["site"] == "b"))
    fitted = clone(GROUPERS[name]).fit(X, outcome(0.01 * 3 ** risk.to_numpy()))
    assert fitted.n_groups_ > 1
    assert fitted.scorecard()["interaction"].any()
    assert fitted.groups_["incidence"].is_monotonic_increasing
    for table in (X, new):
        np.testing.assert_array_equal(follow_summary(fitted.summary(), table), fitted.predict(table))


def test_each_variable_has_one_block_that_puts_each_patient_in_one_band():
    X = messy_table(1500, 0)
    risk = 0.03 * X["age"].fillna(55) + 0.5 * np.log(X["marker"].fillna(1e-4) * 1e4) + (X["site"] == "b")
    fitted = grouper().fit(X, outcome(0.02 * np.exp(risk.to_numpy(float))))
    card, account = fitted.scorecard(), fitted.explain(X)
    assert {"age", "marker", "site"} <= set(card["variable"])
    assert card["variable"].ne(card["variable"].shift()).sum() == card["variable"].nunique()
    for name, block in card.groupby("variable"):
        bands, missing = block.iloc[:-1], block.iloc[-1]
        inside = np.array([follow_rule(band, X).fillna(False) for band in bands["band"]], int)
        assert 2 <= len(bands) <= 6
        assert bands["points"].min() == 0
        np.testing.assert_array_equal(inside.sum(axis=0), X[name].notna())
        points = bands["points"].to_numpy() @ inside
        assert (missing["band"], missing["points"]) == ("missing", round(points[X[name].notna()].mean()))
        np.testing.assert_array_equal(account[f"{name} points"], np.where(X[name].isna(), missing["points"], points))


def test_points_are_in_proportion_to_log_hazard_ratios():
    X = patient_table(8000)[["sex", "smoker", "site"]]
    risk = 1.5 * X["smoker"] + 0.6 * (X["sex"] == "m") + 0.9 * (X["site"] == "c")
    fitted = grouper(n_groups=6).fit(X, outcome(0.03 * np.exp(risk.to_numpy()), competing=1e-9))
    points = fitted.descriptions_.set_index("rule")["points"]
    np.testing.assert_allclose(points[["smoker = True", "sex = m", "site = c"]], [10, 4, 6], atol=1)


def test_there_are_at_most_eight_variables():
    X = np.random.default_rng(0).normal(size=(2000, 12))
    card = grouper(max_conditions=1).fit(X, outcome(0.1 * np.exp(0.3 * X.sum(axis=1)))).scorecard()
    assert card["variable"].nunique() == 8


def test_a_yes_or_no_and_a_level_of_zero_read_as_such():
    X = patient_table(1500)
    X = X[[]].assign(node=X["smoker"].astype(int), level=np.where(X["sex"] == "m", X["age"], 0))
    card = grouper(n_groups=4).fit(X, outcome(0.02 * 3.0 ** (X["node"] + (X["level"] > 0)).to_numpy())).scorecard()
    assert {"node = 0", "node = 1", "level = 0"} <= set(card["band"])
