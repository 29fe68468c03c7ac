"""What DynamicRiskModel may see, and what it refuses."""

import pickle
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV

import sksig_ctdna as sg
from sksig_ctdna import evaluation as ev

VISITS, PATIENTS = sg.datasets.load_pbcseq(as_tables=True)
PATIENTS = PATIENTS.set_index("id")
y = sg.to_outcome(PATIENTS["status"], PATIENTS["futime"])
MODEL = sg.DynamicRiskModel(730, event_of_interest=2)


def table(visits=VISITS, **options):
    """Cholesterol is missing at two visits in five."""
    labs = sg.to_trajectories(visits, patient="id", time="day", values=["bili", "chol"], **options)
    return PATIENTS[["age", "sex"]].assign(labs=labs)


def risks(X, y=y, model=MODEL):
    return clone(model).fit(X, y).risk_at_each_draw(X)


X = table()
FITTED = clone(MODEL).fit(X, y)
RISKS = FITTED.risk_at_each_draw(X)


@pytest.mark.parametrize("day", [1, 400, 1500])
def test_no_risk_depends_on_a_later_draw_even_across_gaps(day):
    early = FITTED.risk_at_each_draw(table(VISITS[VISITS["day"] < day]))
    pd.testing.assert_frame_equal(early, RISKS.loc[early.index])


def test_no_risk_depends_on_the_other_patients_or_the_batches():
    many = pd.concat([X[::-1]] * 10)
    np.testing.assert_allclose(FITTED.risk_at_each_draw(many).iloc[-2:], RISKS.loc[1])
    np.testing.assert_allclose(FITTED.predict(many)[-312:], RISKS["risk"].groupby(level="id").last()[::-1])
    pd.testing.assert_frame_equal(FITTED.risk_at_each_draw(X.loc[[40]]), RISKS.loc[[40]])


def test_draws_at_or_after_the_event_teach_nothing():
    ends = PATIENTS["futime"][PATIENTS["status"] > 0]
    late = [pd.DataFrame({"id": ends.index, "day": ends + wait, "bili": 500, "chol": 1}) for wait in (0, 30)]
    pd.testing.assert_frame_equal(clone(MODEL).fit(table(pd.concat([VISITS, *late])), y).risk_at_each_draw(X), RISKS)


def test_no_unit_matters():
    visits = VISITS.assign(day=VISITS["day"] / 365.25, bili=VISITS["bili"] * 1e-9, chol=VISITS["chol"] * 1e6)
    in_years = sg.to_outcome(y["event"], y["duration"] / 365.25)
    model = clone(MODEL).set_params(horizon=730 / 365.25)
    np.testing.assert_allclose(risks(table(visits).assign(age=X["age"] * 12), in_years, model), RISKS, atol=1e-6)
    pd.testing.assert_frame_equal(risks(X, model=model.set_params(horizon=timedelta(days=730))), RISKS)


def test_a_level_is_a_value_per_unit_of_exposure():
    depth = np.random.default_rng(0).choice([1024, 4096], len(VISITS))
    visits = VISITS.assign(bili=VISITS["bili"] * depth * 10, chol=VISITS["chol"] * depth * 10, depth=depth)
    np.testing.assert_allclose(risks(table(visits, exposure="depth")), RISKS, atol=1e-6)


def test_negative_levels_and_draws_before_time_zero():
    before = VISITS.query("day == 0").assign(day=-20, bili=50)
    shifted = table(pd.concat([before, VISITS]).assign(bili=lambda visits: np.log(visits["bili"])))
    model = clone(MODEL).fit(shifted, y)
    assert model.score(shifted, y) == pytest.approx(FITTED.score(X, y), abs=0.02)
    observed = sg.stats.cumulative_incidence(y, event_of_interest=2).evaluate(730)
    assert model.risk_at_each_draw(shifted)["risk"].xs(-20, level="time").mean() == pytest.approx(observed, abs=0.03)


def test_covariates_are_read_by_name_whatever_their_spelling():
    respelled = X.assign(sex=X["sex"].str.upper() + " ", age=X["age"].map(repr), unused=1).iloc[:, ::-1]
    pd.testing.assert_frame_equal(FITTED.risk_at_each_draw(respelled), RISKS)
    with pytest.raises(ValueError, match=r"'sex'.*in fit it had 'f', 'm'"):
        FITTED.predict(X.assign(sex=(X["sex"] == "f").astype(int)))
    with pytest.raises(ValueError, match="'male', but in fit"):
        FITTED.predict(X.assign(sex=X["sex"].replace("m", "male")))
    with pytest.warns(UserWarning, match="'unknown'.*taken as missing"):
        FITTED.predict(X.assign(sex=X["sex"].mask(X.index == 5, "unknown")))
    with pytest.raises(ValueError, match="lacks the columns 'age', 'sex'"):
        FITTED.predict(X["labs"])


@pytest.mark.parametrize(("n_patients", "factor"), [(1, 12), (20, 0.1)])
def test_a_covariate_in_another_unit_is_questioned(n_patients, factor):
    with pytest.warns(UserWarning, match="'age' seems to be in another unit"):
        FITTED.predict(X.assign(age=X["age"] * factor)[:n_patients])


@pytest.mark.filterwarnings("error")
def test_one_very_old_patient_is_not_questioned():
    assert FITTED.predict(X[:1].assign(age=90)) >= FITTED.predict(X[:1])


def test_a_missing_covariate_lies_between_its_extremes():
    young, unknown, old = (FITTED.predict(X.assign(age=age)).mean() for age in (30, np.nan, 75))
    assert young < unknown < old


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"months": (PATIENTS["futime"] / 30.44).round()}, "'months' copies the time"),
        ({"dead": np.where(PATIENTS["status"] == 2, "yes", "no")}, "'dead' copies the status"),
        ({"died_on": PATIENTS["futime"].where(PATIENTS["status"] == 2)}, "'died_on' copies the time"),
        ({"name": [f"P{row}" for row in range(312)]}, "'name' has 312 different values"),
        ({"size": ["ND", *range(311)]}, "'size' has 'ND'"),
        ({"born": pd.Timestamp("1950-01-01")}, "'born' holds datetime"),
        ({"more": X["labs"]}, "Put all markers in one column"),
    ],
)
def test_columns_that_cannot_be_covariates_are_refused_by_name(columns, message):
    with pytest.raises((ValueError, TypeError), match=message):
        clone(MODEL).fit(X.assign(**columns), y)


def test_it_says_when_events_are_too_few():
    def with_deaths(n):
        deaths = np.flatnonzero((y["event"] == 2) & (y["duration"] < 730))[:n]
        return sg.to_outcome(2 * np.isin(np.arange(312), deaths), y["duration"])

    with pytest.raises(ValueError, match="Too few events: 4 of 312"):
        clone(MODEL).fit(X, with_deaths(4))
    with pytest.warns(UserWarning, match="only 9 of 312"):
        clone(MODEL).fit(X, with_deaths(9))


def test_other_clocks_and_units_are_refused():
    with pytest.raises(ValueError, match="nobody is followed for more than"):
        sg.DynamicRiskModel(9000).fit(X, y)
    with pytest.raises(ValueError, match="share a clock"):
        clone(MODEL).fit(X, sg.to_outcome(y["event"], y["duration"] / 30.44))
    with pytest.raises(ValueError, match="dates"):
        FITTED.predict(table(VISITS.assign(day=pd.to_datetime(VISITS["day"], unit="D"))))
    with pytest.raises(ValueError, match="fitted on it in 'mg/dL'"):
        clone(MODEL).fit(table(unit="mg/dL"), y).predict(table(unit="mmol/L"))
    with pytest.raises(ValueError, match="times must be from 0 to the model's horizon"):
        FITTED.predict_cumulative_incidence(X, [731])


def test_an_outcome_that_landmark_restarted_is_refused():
    X_cut, y_cut = sg.landmark(X, y, 730)
    with pytest.raises(ValueError, match="landmark"):
        ev.validate(MODEL, X_cut, y_cut)


@pytest.mark.parametrize("value", [np.nan, -1, "nonsense"])
@pytest.mark.parametrize("name", MODEL.get_params())
def test_every_parameter_is_checked(name, value):
    with pytest.raises((ValueError, TypeError), match=name):
        clone(MODEL).set_params(**{name: value}).fit(X, y)


def test_a_search_survives_pickling():
    cv = ev.EventStratifiedKFold(3, random_state=0)
    search = GridSearchCV(MODEL, {"shrinkage": [1, 1e6]}, cv=cv, scoring=ev.brier_scorer(), error_score="raise").fit(
        X, y
    )
    model, features = ev.final_step(pickle.loads(pickle.dumps(search)), X)
    pd.testing.assert_frame_equal(model.risk_at_each_draw(features), RISKS)
