"""`validate`, and the protocol that it shares with `apply`, after a study in months."""

import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sksig_ctdna as sg
from sksig_ctdna.cli import main

pytestmark = [pytest.mark.usefixtures("no_figures"), pytest.mark.filterwarnings("ignore")]
MONTH = 30.4375


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """The folder of a study of 200 patients, beside the files of 112 others."""
    folder, (draws, patients) = tmp_path_factory.mktemp("study"), sg.datasets.load_pbcseq(as_tables=True)
    draws = draws.assign(month=draws["day"] / MONTH)[["id", "day", "month", "bili"]]
    patients["ending"] = patients["status"].map({0: "alive", 1: "transplant", 2: "death"})
    for name, table in {"draws": draws, "patients": patients}.items():
        table.query("id <= 200").to_csv(folder / f"{name}.csv", index=False)
        table.query("id > 200").to_csv(folder / f"new_{name}.csv", index=False)
    options = (
        "--patient id --time month --time-unit months --values bili --event status --duration futime --duration-unit "
        "days --event-of-interest 2 --covariates age --horizon 24 --landmark 13 --folds 2 --repeats 1"
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("sksig_ctdna.report._folder.render", lambda draw, *formats: dict.fromkeys(formats, b""))
        patch.chdir(folder)
        main(shlex.split(f"study draws.csv patients.csv {options} --out ."))
    return folder


@pytest.fixture
def on_new(study, run):
    def command(name, model, options="--time month", files="new_"):
        paths = [study / f"{model}.json", study / f"{files}draws.csv", study / f"{files}patients.csv"]
        run(f"{name} {shlex.join(map(str, paths))} --patient id {options} --out out")
        return Path("out/report.html").read_text("utf-8")

    return command


def new_cohort(study, time_unit="months"):
    draws = pd.read_csv(study / "new_draws.csv")
    series = sg.to_trajectories(draws, patient="id", time="month", values="bili", time_unit=time_unit)
    table = sg.join_patients(pd.read_csv(study / "new_patients.csv"), series)
    return table[["age", "bili"]], sg.to_outcome(table["status"], table["futime"])


def checksum(path):
    return json.loads(Path(path).read_text("utf-8"))["sha256"]


@pytest.mark.parametrize("options", ["--time month", "--time day --time-unit days"])
def test_one_file_gives_one_answer_through_either_interface(study, on_new, options):
    on_new("apply", "scorecard", options)
    expected = sg.load(study / "scorecard.json").predict(new_cohort(study)[0])
    np.testing.assert_array_equal(pd.read_csv("out/groups.csv")["group"], expected)


def test_python_does_not_take_months_for_days(study):
    with pytest.raises(ValueError, match="counted time in months"):
        sg.load(study / "scorecard.json").predict(new_cohort(study, None)[0])


def test_times_come_back_in_the_unit_that_was_given(study, on_new):
    page = on_new("apply", "dynamic_risk")
    np.testing.assert_allclose(pd.read_csv("out/risks.csv")["time"], pd.read_csv(study / "new_draws.csv")["month"])
    assert "within 24 months" in page
    assert "730.5" not in (study / "report.html").read_text("utf-8")


@pytest.mark.parametrize("model", ["dynamic_risk", "scorecard"])
def test_a_validation_agrees_with_the_library(study, on_new, model):
    page = on_new("validate", model)
    expected = sg.evaluation.validate(sg.load(study / f"{model}.json"), *new_cohort(study), cv="prefit").summary
    found = pd.read_csv("out/validation.csv", index_col=[0, 1])
    np.testing.assert_allclose(found.loc["locked model"], expected)
    assert "no marker" in found.index
    assert checksum(study / f"{model}.json") in page
    assert checksum(study / f"{model}.json") in (study / "report.html").read_text("utf-8")
    assert "differs from the model&#39;s own 200 in “Event of interest”" in page


def test_a_scorecards_table_is_that_of_the_new_cohort(study, on_new):
    on_new("validate", "scorecard")
    X, y = sg.landmark(*new_cohort(study), 13 * MONTH)
    groups = sg.load(study / "scorecard.json").predict(X)
    assert pd.read_csv("out/groups.csv")["events"].tolist() == np.bincount(groups, y["event"] == 2).tolist()


def test_a_detectors_alarms_are_the_locked_ones(study, on_new):
    on_new("validate", "detector")
    series, died = sg.before_event(*new_cohort(study), event_of_interest=2)
    alarmed = sg.load(study / "detector.json").monitor(series)["alarm_time"].notna()
    assert pd.read_csv("out/surveillance.csv", index_col=0).loc["detector", "found"] == alarmed[died == 1].sum() > 0


def test_another_coding_of_the_outcome_gives_the_same_result(on_new):
    on_new("validate", "dynamic_risk")
    expected = pd.read_csv("out/validation.csv")
    on_new("validate", "dynamic_risk", "--time month --event ending --censored alive --causes death transplant")
    pd.testing.assert_frame_equal(pd.read_csv("out/validation.csv"), expected)


def test_the_training_cohort_is_not_called_a_validation(on_new):
    assert "seems to be the cohort that the model was fitted to" in on_new("validate", "dynamic_risk", files="")
    assert not Path("out/recalibrated.json").exists()


def test_miscalibrated_risks_get_a_recalibrated_model(run):
    def cohort(seed, hazard):
        rng = np.random.default_rng(seed)
        level = rng.lognormal(size=1500)
        days = np.ceil(rng.exponential(1 / (hazard * level))).clip(max=400)
        return pd.DataFrame({"id": range(1500), "day": 0, "level": level, "status": (days < 400) * 1, "days": days})

    def read(table):
        X = sg.to_trajectories(table, patient="id", time="day", values="level")
        return X, sg.to_outcome(table["status"], table["days"])

    sg.save(sg.DynamicRiskModel(365).fit(*read(cohort(0, 1e-3))), "model.json")
    cohort(1, 3e-4).to_csv("draws.csv", index=False)
    run("validate model.json draws.csv --patient id --time day --event status --duration days --out out")
    page = Path("out/report.html").read_text("utf-8")
    assert all(part in page for part in ("needs validating in turn", checksum("out/recalibrated.json")))
    assert sg.io.read_notes("out/recalibrated.json")["recalibrated from"] == checksum("model.json")
    ratios = [
        sg.evaluation.validate(sg.load(path), *read(cohort(2, 3e-4)), cv="prefit").summary.loc["observed / expected"]
        for path in ("model.json", "out/recalibrated.json")
    ]
    assert ratios[0]["upper"] < 0.6
    assert ratios[1]["estimate"] == pytest.approx(1, abs=0.2)


def test_a_transformer_has_no_validation(refusal, pbc_files):
    sg.save(sg.LevyAreaTransformer().fit(sg.datasets.load_pbcseq("bili")[0]["labs"]), "model.json")
    command = "validate model.json visits.csv patients.csv --patient id --time day --out out"
    assert "Give the outcome" in refusal(command)
    assert "use apply" in refusal(f"{command} --event status --duration futime")
