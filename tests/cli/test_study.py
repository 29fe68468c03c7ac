"""`study`, and the worked study."""

import re
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest

import sksig_ctdna as sg

COLUMNS = "visits.csv patients.csv --patient id --time day --values bili --repeats 1 --folds 3"
STUDY = f"study {COLUMNS} --event status --duration futime --event-of-interest 2"


def page(folder="r"):
    return Path(folder, "report.html").read_text("utf-8")


def table(name, folder="r"):
    return pd.read_csv(f"{folder}/{name}.csv", index_col=0).drop(columns="fit_seconds", errors="ignore")


def test_a_study_agrees_with_the_library_and_its_models_apply(run, pbc_files, capsys):
    visits, patients = (part.assign(id=part["id"].map("{:03d}".format)) for part in pbc_files)
    odd = r"<u>$\oops$"
    visits.to_csv("visits.csv", index=False)
    patients.rename(columns={"age": "=<s>"}).to_csv("patients.csv", index=False)
    run(f"{STUDY} --covariates =<s> --event-name '{odd}' --horizon 730 --landmark 365 --time-unit days --out r")

    X, y = sg.datasets.load_pbcseq("bili")
    X = X[["age", "labs"]].rename(index="{:03d}".format)
    with pytest.warns(UserWarning, match="Left out"):
        expected = sg.evaluation.surveillance_table(sg.SkellamNullDetector(), X, y, event_of_interest=2, cv=3)
    np.testing.assert_allclose(table("surveillance"), expected)
    model = sg.DynamicRiskModel(730, event_of_interest=2)
    auc = sg.evaluation.validate(model, X, y, cv=3).summary.loc["AUC", "estimate"]
    assert table("dynamic_validation")["estimate"].iloc[0] == pytest.approx(auc)
    assert table("dynamic_comparison")["score"].iloc[0] == pytest.approx(auc)  # one model has one AUC

    text = page()
    assert f"in {expected['found'].iloc[0]} of 122 patients" in text
    assert all(part in text for part in ("29 with a competing event", "22 not followed beyond day 365", "3-fold"))
    assert not re.search(r"<[us]>|(src|href)=\"(?!data:)", text)
    assert text.count("<img") == len(list(Path("r").glob("*.png"))) == len(list(Path("r").glob("*.pdf"))) == 8
    cited = set(re.findall(r"[( ]([A-Z]\w+)(?: et al\.| and \w+)?, (\d{4})[);]", text.split("<h2>Methods")[1]))
    assert len(cited) == text.split("<h3>References")[1].count("<li>")
    assert "Scorecard: searching" in capsys.readouterr().err

    apply = "apply r/{}.json visits.csv patients.csv --patient id --time day --out {}"
    run(apply.format("dynamic_risk", "risks"))
    np.testing.assert_allclose(table("risks", "risks")["risk"], model.fit(X, y).risk_at_each_draw(X)["risk"])
    run(apply.format("scorecard", "groups"))
    assert sg.io.read_notes("r/detector.json") == {"event": odd, "start": 0}
    at_risk = table("groups", "groups")["group"][y["duration"] > 365]
    assert np.bincount(at_risk).tolist() == table("groups")["patients"].tolist()


@pytest.mark.usefixtures("no_figures")
def test_the_outcome_as_words_months_or_dates(run, pbc_files):
    visits, patients = (part.query("id <= 80") for part in pbc_files)
    visits.to_csv("visits.csv", index=False)
    patients.to_csv("patients.csv", index=False)
    run(f"{STUDY} --out codes")

    start = pd.Timestamp("1980-01-01")
    end = (start + pd.to_timedelta(patients["futime"], "D")).dt.strftime("%d/%m/%Y")
    words = patients["status"].map({0: "Alive", 1: "Transplant", 2: "Dead"})
    dates = {"entry": "01/01/1980", "died": end.where(words == "Dead"), "grafted": end.where(words == "Transplant")}
    patients.assign(words=words, months=patients["futime"] / 30.4375, seen=end, **dates).to_csv("patients.csv")
    by_words = "--event words --censored alive --causes dead transplant --duration months --duration-unit months"
    run(f"study {COLUMNS} {by_words} --out words")
    visits.assign(day=start + pd.to_timedelta(visits["day"], "D")).to_csv("visits.csv", index=False)
    by_dates = "--origin entry --event-dates died grafted --last-contact seen --time-format %d/%m/%Y"
    run(f"study {COLUMNS} {by_dates} --out dates")
    for folder in ("words", "dates"):
        np.testing.assert_allclose(table("surveillance", folder), table("surveillance", "codes"))


@pytest.mark.usefixtures("no_figures")
def test_times_in_months_are_converted_with_their_options(run, pbc_files):
    one_file = pbc_files[0].merge(pbc_files[1]).query("id <= 80")
    one_file.assign(day=one_file["day"] / 30.4375, futime=one_file["futime"] / 30.4375).to_csv("visits.csv")
    run(f"{STUDY.replace('patients.csv', '')} --time-unit months --horizon 24 --out r")
    assert sg.load("r/dynamic_risk.json").horizon_ == 730.5


@pytest.mark.usefixtures("no_figures")
def test_parts_that_the_data_cannot_support_are_left_out(run, pbc_files):
    patients = pbc_files[1]
    few = pd.concat([patients.query("status == 0").head(30), patients.query("status == 2").head(4)])
    few.assign(futime=few["futime"].mask(few["id"] == 2)).to_csv("patients.csv", index=False)
    run(f"{STUDY} --out r")
    assert [path.name for path in Path("r").glob("*.json")] == ["detector.json"]
    text = page()
    assert text.count("This part was left out") == 2
    assert all(part in text for part in ("Too few events", "278 with no row in patients.csv", "1 with no status"))
    assert "Houwelingen" not in text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--event status", "--duration"),
        ("--event sex --duration futime", "--censored"),
        ("--event status --duration futime --event-of-interest 3", "Nobody has event 3"),
        ("--event status --duration futime --covariates futime", "--covariates"),
        ("--event status --duration futime --covariates albumin", "one value for each patient"),
        ("--event status --duration futime --duration-unit hours", "--duration-unit"),
        (f"--event status --duration futime --values {'bili ' * 21}", "over the limit of 20"),
        ("--event status --duration futime --alpha 5", "2"),
    ],
)
def test_bad_options(options, message, refusal, pbc_files):
    assert message in refusal(f"study {COLUMNS} {options} --out deep/r")


@pytest.mark.usefixtures("no_figures")
def test_folds_run_on_a_dask_cluster(run, pbc_files, dask_cluster):
    run(f"{STUDY} --out serial")
    with joblib.parallel_config(backend="dask"):
        run(f"{STUDY} --jobs 2 --out r")
    assert "_held_out" in dask_cluster()  # the one loop over folds
    for name in ("surveillance", "dynamic_validation", "risk_comparison"):
        pd.testing.assert_frame_equal(table(name), table(name, "serial"))


def test_the_worked_study(run, capsys):
    run("--out r")
    *_, heading, detector, _, _, _, last_rule = capsys.readouterr().out.splitlines()
    assert "Sensitivity" in heading
    assert re.match(r" *detector +\d+/122 +\d+/134", detector)
    assert "no marker" in last_rule
    released = (
        "calls.csv detection_comparison.csv rules.csv groups.csv risk_comparison.csv summary.txt trajectories.png"
    )
    released += " levy_area.png null_fit.pdf detection_forest.png incidence.png"
    assert all(Path("r", name).stat().st_size for name in [*released.split(), "patient_risk.png", "report.html"])
    scores = pd.read_csv("r/risk_comparison.csv", index_col="estimator")["score"]
    assert scores.drop("no marker").min() > 0.65 > scores["no marker"]
