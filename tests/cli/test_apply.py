"""`apply` gives what the model gives in Python, for every kind of model."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import sksig_ctdna as sg

APPLY = "apply model.json draws.csv --patient id --time day --out results"
ON_PBC = "apply model.json visits.csv patients.csv --patient id --time day --out results"


def results(name):
    return pd.read_csv(f"results/{name}.csv", index_col=0).sort_index(kind="stable")


def page():
    return Path("results/report.html").read_text("utf-8")


def write_draws(levels, ids="a", days=(0, 90, 180), name="level"):
    table = {"id": np.repeat(list(ids), len(days)), "day": list(days) * len(ids), name: np.ravel(levels)}
    pd.DataFrame(table).to_csv("draws.csv", index=False)


def columns_then(last, *parts, **options):
    return make_pipeline(make_column_transformer(*parts, **options), last).set_output(transform="pandas")


def test_the_report_shows_each_flagged_patient(run, detector):
    write_draws([[5, 9.25, 41.5], [5, 5.1, 4.9], [5, 77.5, 5]], ids=["rising", "steady", "spike"])
    run(APPLY)
    assert results("calls")["alarm_time"].fillna(0).to_dict() == {"rising": 90, "spike": 90, "steady": 0}
    cards = page().split('<div class="patient">')[1:]
    assert len(cards) == 2
    assert all(part in cards[0] for part in ("Patient rising", "41.5", "First alarm: time 90 (rise in level)", "<img"))
    assert "77.5" in cards[1]
    assert "taken to be in ng/mL" in page()


def test_users_text_stays_text(run, detector):
    ids = ["<script>x</script>", "=1+1", r"$\oops$"]
    write_draws([[5, 9, 40]] * 3, ids, name="@<i>")
    run(f"{APPLY} --values @<i>")
    assert "<script>" not in page()
    assert "<i>" not in page()
    assert "&lt;script&gt;" in page()
    assert "'=1+1" in results("calls").index


@pytest.mark.usefixtures("no_figures")
def test_another_unit_is_not_scored_in_silence(run, refusal, detector, capsys):
    write_draws(np.full((6, 3), 5000), "abcdef")
    assert "fitted on it in 'ng/mL'" in refusal(f"{APPLY} --unit pg/mL")
    run(APPLY)
    assert capsys.readouterr().err.count("seems to be in another unit") == 1
    assert "seems to be in another unit" in page()


def test_patients_with_no_value_are_counted(run, detector, capsys):
    write_draws([[5, 5, 5], [np.nan] * 3], "ab")
    run(APPLY)
    assert "no measured value were left out: 'b'" in capsys.readouterr().err
    assert "1 with no measured value" in page()


def test_draws_before_time_zero_need_a_decision(run, refusal, detector):
    write_draws([0.5, 5, 5], days=(-7, 30, 90))
    assert "--start 0" in refusal(APPLY)
    run(f"{APPLY} --start 0")
    assert results("calls")[["call", "n_draws"]].to_numpy().tolist() == [["not flagged", 2]]


@pytest.mark.usefixtures("no_figures")
def test_a_locked_start_is_obeyed_or_its_loss_is_reported(run, detector, capsys):
    sg.save(detector, "model.json", notes={"start": 0})
    for days, options, n_draws, warning in [
        ((-7, 30, 90), "", 2, None),
        ((-7, 30, 90), "--start -10", 3, "made for time 0"),
        (("2024-01-01", "2024-02-01", "2024-03-01"), "", 3, "no --origin"),
    ]:
        write_draws([0.5, 5, 5], days=days)
        run(f"{APPLY} {options}")
        assert results("calls")["n_draws"].item() == n_draws
        messages = capsys.readouterr().err
        assert warning in messages if warning else "Warning" not in messages


def test_dates_variants_and_fractions(run, refusal):
    table = pd.DataFrame({"id": np.repeat(range(60), 3), "day": [0, 31, 60] * 60, "depth": 20_000})
    table["vaf"] = np.random.default_rng(0).poisson(20, 180)
    sg.save(
        sg.SkellamNullDetector().fit(
            sg.to_trajectories(table, patient="id", time="day", values="vaf", exposure="depth")
        ),
        "model.json",
    )
    new = {"id": "a", "day": ["01.01.2024", "01.02.2024", "01.03.2024"] * 2, "gene": list("AAABBB"), "depth": 10_000}
    pd.DataFrame(new | {"vaf": [0.1, 0.1, 2] * 2}).to_csv("draws.csv", index=False)
    assert "--exposure" in refusal(APPLY)
    run(f"{APPLY} --exposure depth --values-are percent --variant gene --time-format %d.%m.%Y")
    assert results("calls").loc["a", "alarm_time"] == "2024-03-01"
    assert "400 in 20,000" in page()


@pytest.mark.parametrize("in_pipeline", [False, True])
def test_risks_with_covariates(in_pipeline, run, refusal, pbc_files):
    X, y = sg.datasets.load_pbcseq()
    model = sg.DynamicRiskModel(730, event_of_interest=2)
    model = (columns_then(model, ("passthrough", ["age", "labs"])) if in_pipeline else model).fit(X, y)
    sg.save(model, "model.json")
    assert "no column 'age'" in refusal(ON_PBC.replace("patients.csv", ""))
    assert "order" in refusal(f"{ON_PBC} --values albumin bili")
    run(ON_PBC)
    last, features = sg.evaluation.final_step(model, X)
    np.testing.assert_allclose(results("risks")[["risk", "lower", "upper"]], last.risk_at_each_draw(features))


def test_groups_at_a_landmark(run, refusal, pbc_files):
    X, y = sg.landmark(*sg.datasets.load_pbcseq(), 730)
    grouper = sg.PatternRiskGrouper(event_of_interest=2, random_state=0)
    model = columns_then(grouper, (sg.LogSignatureTransformer(basepoint=True), "labs"), remainder="passthrough")
    sg.save(model.fit(X, y), "model.json")
    assert "--landmark" in refusal(ON_PBC)
    pbc_files[1].drop(columns="trt").to_csv("patients.csv", index=False)  # it is not on the card
    run(f"{ON_PBC} --landmark 730")
    assert "It used the draws up to day 730" in page()
    assert results("groups").loc[X.index, "group"].tolist() == model.predict(X).tolist()


def test_groups_from_a_table_of_patients(run, pbc_files):
    X, y = sg.datasets.load_pbcseq()
    X = X.drop(columns="labs").assign(bili=pbc_files[0].groupby("id")["bili"].first())
    sg.save(model := sg.PatternRiskGrouper(event_of_interest=2, random_state=0).fit(X, y), "model.json")
    X.to_csv("table.csv")
    run("apply model.json table.csv --patient id --out results")
    assert model.n_groups_ > 1
    assert results("groups")["points"].tolist() == model.risk_score(X).tolist()


def test_features_from_two_columns_of_trajectories(run, pbc_files):
    X = pd.DataFrame({name: sg.datasets.load_pbcseq(name)[0]["labs"] for name in ("bili", "chol")}).dropna()
    model = make_column_transformer((sg.SignatureTransformer(), "chol"), (sg.LevyAreaTransformer(), "bili")).fit(X)
    sg.save(model, "model.json")
    run(ON_PBC)
    np.testing.assert_allclose(results("features").loc[X.index], model.transform(X), atol=1e-9)


def test_a_classifier_on_signatures(run, pbc_files):
    X, y = sg.datasets.load_pbcseq()
    model = make_pipeline(sg.SignatureTransformer(), StandardScaler(), LogisticRegression()).fit(
        X["labs"], y["event"] == 2
    )
    sg.save(model, "model.json")
    run(ON_PBC)
    np.testing.assert_allclose(results("calls")["probability of True"], model.predict_proba(X["labs"])[:, 1])


def test_bad_input_ends_the_process_without_a_traceback():
    done = subprocess.run([sys.executable, "-m", "sksig_ctdna", *APPLY.split()], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "Error: There is no file model.json.\n")
    assert not list(Path().iterdir())
