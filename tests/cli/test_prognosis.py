"""The parts that open a study agree with the library, and a marker of noise gets no credit."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sksig_ctdna as sg

pytestmark = pytest.mark.usefixtures("no_figures")
STUDY = "study draws.csv --patient id --time day --values level --event status --duration days --folds 2 --repeats 1"


def cohort(seed=0, n=300, signal=0, denser=False):
    """Quarterly draws from day 0, a tenth of them blips. They become monthly before a relapse if `denser`."""
    rng, rows = np.random.default_rng(seed), []
    for patient in range(n):
        relapse, last = 20 + rng.exponential(900), rng.uniform(700, 1500)
        days = np.arange(0, end := np.ceil(min(relapse, last)), 90)
        if denser and relapse < last:
            days = np.union1d(days, np.arange(max(end - 360, 10), end, 30))
        is_shed = rng.random(len(days)) < 0.1 + signal * (relapse < last) * (end - days < 300)
        levels = is_shed * rng.lognormal(size=len(days))
        fixed = {"id": patient, "status": int(relapse < last), "days": end, "arm": ["drug", "placebo"][patient % 2]}
        rows += [fixed | {"day": day, "level": level} for day, level in zip(days, levels, strict=True)]
    return pd.DataFrame(rows)


def findings(capsys):
    parts = (" ".join(part.split()).split(". ", 1) for part in capsys.readouterr().out.split("\n\n"))
    return dict(parts)


def test_status_ratios_and_treatment_effects_are_the_librarys(run, capsys):
    (draws := cohort(signal=0.7)).to_csv("draws.csv", index=False)
    run(f"{STUDY} --landmark 200 --detected-above 0.3 --treatment arm --control placebo --out r")
    patients = draws.groupby("id").first()
    series = sg.to_trajectories(draws, patient="id", time="day", values="level")
    y = sg.to_outcome(patients["status"], patients["days"])
    at_risk = (patients["days"] > 200).to_numpy()
    positive = draws.query("0 < day <= 200").groupby("id")["level"].max()[patients.index[at_risk]] > 0.3
    later = sg.to_outcome(patients["status"][at_risk], patients["days"][at_risk] - 200)
    table = pd.DataFrame({"positive": positive * 1, "drug": (patients["arm"] == "drug")[at_risk] * 1})

    ratios = pd.read_csv("r/hazard_ratios.csv", index_col=0).dropna(subset="pvalue")["hazard_ratio"]
    np.testing.assert_allclose(ratios["Multivariable"], sg.stats.cox(later, table)["hazard_ratio"])
    limited = sg.to_trajectories(draws.eval("level = level > 0.3"), patient="id", time="day", values="level")
    changing = sg.stats.time_varying_cox(y, pd.DataFrame({"level": limited, "drug": patients["arm"] == "drug"}))
    np.testing.assert_allclose(ratios["Time-varying"], changing.dropna(subset="pvalue")["hazard_ratio"])
    effects = pd.read_csv("r/treatment_effects.csv", index_col=0).loc["Status at baseline", "hazard_ratio"]
    expected = sg.stats.treatment_effects(y, patients["arm"] == "drug", patients["level"] > 0.3)["hazard_ratio"]
    np.testing.assert_allclose(effects, expected)
    responses = sg.molecular_response(series, (90, 200), above=0.3)["response"]
    assert pd.read_csv("r/responses.csv")["response"].tolist() == responses.tolist()

    said = findings(capsys)
    assert list(said)[:4] == ["Cohort", "Marker status and outcome", "Treatment", "Molecular response"]
    assert f"{positive.sum()} were positive: level above 0.3" in said["Marker status and outcome"]
    assert "The marker adds to that" in said["Risk after each draw"]
    page = Path("r/report.html").read_text("utf-8")
    assert page.index("Record of this run") < page.index("The items of REMARK") < page.index("The items of TRIPOD+AI")


def test_noise_gets_no_credit_for_draws_that_get_denser_before_relapse(run, capsys):
    cohort(n=600, denser=True).to_csv("draws.csv", index=False)
    run(f"{STUDY} --landmark 360 --horizon 180 --out r")
    ratios = pd.read_csv("r/hazard_ratios.csv", index_col=0).query("level == 'positive'")
    assert ratios.loc["Univariable", "pvalue"] < 0.05  # the schedule alone makes this
    said = findings(capsys)
    assert "no clear gain over no marker. Over the whole" in said["Marker status and outcome"]
    assert all("no clear gain" in said[part] for part in ("Surveillance", "Risk after each draw"))


def test_the_laboratorys_calls_decide_and_are_remembered(run, capsys):
    draws = cohort(signal=0.7)
    draws.to_csv("draws.csv", index=False)
    run(f"{STUDY} --out plain")
    expected = findings(capsys)
    calls = np.where(draws["level"] > 0, "Positive", "Negative")
    draws.assign(call=calls, level=draws["level"].replace(0, 0.5)).to_csv("draws.csv", index=False)
    run(f"{STUDY} --detected call --out r")
    assert findings(capsys) == expected
    run("apply r/dynamic_risk.json draws.csv --patient id --time day --out risks")
    series = sg.to_trajectories(draws, patient="id", time="day", values="level")
    risks = sg.load("plain/dynamic_risk.json").risk_at_each_draw(series)["risk"]
    np.testing.assert_allclose(pd.read_csv("risks/risks.csv")["risk"], risks)


def test_a_run_that_is_killed_leaves_no_file():
    cohort().to_csv("draws.csv", index=False)
    command = [sys.executable, "-m", "sksig_ctdna", *STUDY.split(), "--out", "r"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "Surveillance" in line)
        process.send_signal(getattr(signal, "SIGKILL", signal.SIGTERM))
    assert os.listdir() == ["draws.csv"]


def test_help_imports_no_numerical_library():
    code = "import sys, sksig_ctdna.cli as cli\ntry: cli.main(['study', '--help'])\nfinally: print(*sys.modules)"
    assert "numpy" not in subprocess.check_output([sys.executable, "-c", code], text=True)
