import numpy as np
import pandas as pd
import pytest
from cohorts import outcome, risk_cohort, trajectories

import sksig_ctdna as sg

BOTH = pytest.mark.parametrize("model", [sg.stats.cox, sg.stats.fine_gray])


def test_three_patients_worked_out_on_paper():
    # The likelihood is r / (2r + 1) × 1 / (r + 1), which is largest at r = 1 / √2.
    table = sg.stats.cox(sg.to_outcome([1, 1, 0], [1, 2, 3]), pd.Series([1, 0, 1], name="x"))
    assert table.loc["x", "hazard_ratio"] == pytest.approx(0.5**0.5)


def test_a_category_has_a_row_for_each_level_that_occurs():
    X, y = risk_cohort(200)
    site = X["site"].astype(pd.CategoricalDtype(["nowhere", "c", "a", "b"]))
    table = sg.stats.cox(y, site)
    assert table.index.tolist() == ["site = c", "site = a", "site = b"]
    assert table.iloc[0][["hazard_ratio", "note"]].tolist() == [1, "reference"]
    assert table["patients"].tolist() == [np.sum(site == level) for level in "cab"]
    assert table["events"].tolist() == [np.sum((site == level) & (y["event"] == 1)) for level in "cab"]


@BOTH
def test_missing_values_are_counted_and_a_univariable_fit_loses_only_its_own(model):
    X, y = risk_cohort(200)
    X = X[["age", "sex"]].assign(age=X["age"].mask(X.index < 7))
    with pytest.warns(UserWarning, match="7 of 200 patients are left out for missing values: 7 in 'age'"):
        together, apart = model(y, X), model(y, X, univariable=True)
    assert together["missing"].tolist() == apart["missing"].tolist() == [7, 0, 0]
    pd.testing.assert_frame_equal(together.drop(columns="missing"), model(y[7:], X[7:]).drop(columns="missing"))
    pd.testing.assert_frame_equal(apart[1:], model(y, X["sex"]))


@BOTH
@pytest.mark.parametrize("odd", [lambda X: 0.1, lambda X: 2 * X["age"] - X["smoker"]])
def test_a_column_that_adds_nothing_has_no_ratio_and_changes_no_other(model, odd):
    X, y = risk_cohort(200)
    with pytest.warns(UserWarning, match=r"No hazard ratio exists for 'odd' \(constant, or repeats"):
        table = model(y, X[["age", "smoker"]].assign(odd=odd(X)))
    assert table.iloc[2, :6].isna().all()
    np.testing.assert_allclose(table.iloc[:2, :6], model(y, X[["age", "smoker"]]).iloc[:, :6], rtol=1e-6)


@pytest.mark.parametrize(("n", "n_rare"), [(200, 20), (50_000, 1)])
def test_a_level_with_no_events_has_no_ratio_and_the_rest_are_those_without_it(n, n_rare):
    X, y = risk_cohort(n)
    rare = X.index.isin(np.flatnonzero(y["event"] == 0)[:n_rare])
    X = X[["age"]].assign(site=X["site"].mask(rare, "z"))
    with pytest.warns(UserWarning, match=r"'site = z' \(no events\)"):
        table = sg.stats.cox(y, X)
    assert np.isnan(table.loc["site = z", "hazard_ratio"])
    np.testing.assert_allclose(table.iloc[:-1, :6], sg.stats.cox(y[~rare], X[~rare]).iloc[:, :6], rtol=1e-4)


@BOTH
@pytest.mark.parametrize(
    ("odd", "why"),
    [
        (lambda y: y["event"] == 1, "separates"),
        (lambda y: np.where(y["event"] == 1, "b", "a"), "no events in the reference level"),
        (lambda y: y["duration"] == y["duration"][y["event"] == 1].min(), "separates"),
        (lambda y: np.where(y["event"] == 1, y["duration"], 100), "separates|did not converge"),
    ],
)
def test_separation_never_gives_a_huge_ratio(model, odd, why):
    y = risk_cohort(200)[1]
    with pytest.raises(sg.stats.UndefinedTestError, match=why):
        model(y, pd.Series(odd(y), name="odd"))


@BOTH
def test_no_events_at_all(model):
    X, y = risk_cohort(50)
    with pytest.raises(sg.stats.UndefinedTestError, match="nobody has event_of_interest=3"):
        model(y, X["age"], event_of_interest=3)


def test_the_check_of_proportional_hazards_holds_its_level_and_finds_an_effect_that_fades():
    x = np.repeat([0, 1], 100)

    def pvalue(seed, fades):
        times = np.random.default_rng(seed).exponential(1 / (1 + x))
        times = np.where(fades & (x == 1) & (times > 0.4), 0.4 + 4 * (times - 0.4), times)
        return sg.stats.cox(sg.to_outcome(times < 2, np.minimum(times, 2)), x)["proportional_pvalue"].iloc[0]

    assert 0.02 < np.mean([pvalue(seed, False) < 0.05 for seed in range(300)]) < 0.08
    assert np.mean([pvalue(seed, True) < 0.05 for seed in range(30)]) > 0.8


def noise_draws(n, seed):
    """Return draws that are positive at random and go on after the event, and an outcome that ignores them."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"id": np.repeat(np.arange(n), 10), "day": np.tile(np.arange(10.0), n)})
    return table.assign(count=rng.poisson(0.2, 10 * n)), outcome(np.full(n, 0.15), follow_up=30, seed=seed)


@pytest.mark.filterwarnings("ignore:.*left out for missing")
class TestTimeVarying:
    @pytest.mark.parametrize("term", ["detected", "ever detected", "log level"])
    def test_draws_at_baseline_or_from_the_event_on_change_nothing(self, term):
        draws, y = noise_draws(150, 0)
        y = sg.to_outcome(y["event"], np.ceil(y["duration"]))
        unknown = (draws["day"] == 0) | (draws["day"] >= y["duration"][draws["id"]])
        changed = draws.assign(count=draws["count"].mask(unknown, 0.001))
        tables = [sg.stats.time_varying_cox(y, trajectories(table), term=term) for table in (draws, changed)]
        pd.testing.assert_frame_equal(*tables)

    def test_with_durations_in_whole_months_a_draw_on_the_day_of_the_event_predicts_nothing(self):
        draws, y = noise_draws(300, 0)
        cases = np.flatnonzero(y["event"] == 1)
        at_event = pd.DataFrame({"id": cases, "day": y["duration"][cases], "count": 9})
        X = trajectories(pd.concat([draws, at_event]).assign(day=lambda table: 30 * table["day"]))
        table = sg.stats.time_varying_cox(sg.to_outcome(y["event"], 30 * y["duration"].round()), X)
        assert table["lower"].iloc[0] < 1 < table["upper"].iloc[0]

    def test_noise_gets_no_credit_for_having_lived_to_be_positive(self):
        cohorts = [noise_draws(150, seed) for seed in range(40)]
        fits = [sg.stats.time_varying_cox(y, trajectories(draws), term="ever detected") for draws, y in cohorts]
        assert abs(pd.concat(fits)["coefficient"].mean()) < 0.1

    def test_a_marker_that_is_missed_at_a_visit_keeps_its_last_value(self):
        draws, y = noise_draws(150, 1)
        draws["other"] = draws["count"].sample(frac=1, random_state=0).to_numpy()
        gaps = draws.assign(other=draws["other"].mask(draws["day"].isin([1, 4, 5])))
        filled = gaps[gaps["day"] != 1].ffill()
        tables = [sg.stats.time_varying_cox(y, trajectories(table, ["count", "other"])) for table in (gaps, filled)]
        assert tables[0].index.tolist() == ["count detected", "other detected"]
        pd.testing.assert_frame_equal(*tables)


def test_a_subgroup_with_no_events_in_one_arm_has_no_ratio():
    X, y = risk_cohort(300)
    arm = pd.Series(np.where(X["smoker"] & ((X["site"] != "c") | (y["event"] != 1)), "new", "control"))
    with pytest.warns(UserWarning, match=r"'c' \(no events in the treated arm\)"):
        effects = sg.stats.treatment_effects(y, arm, X["site"])
    assert effects["hazard_ratio"].isna().tolist() == [False, False, True]
    assert effects["comparison"].iloc[0] == "new vs control"
    assert effects["treated_patients"].tolist() == (arm == "new").groupby(X["site"]).sum().tolist()
    assert 0 < effects["interaction_pvalue"].iloc[0] < 0.05


def test_three_arms_are_refused():
    X, y = risk_cohort(50)
    with pytest.raises(ValueError, match="arm must have two values"):
        sg.stats.treatment_effects(y, X["site"], X["sex"])
