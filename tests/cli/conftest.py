import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sksig_ctdna as sg
from sksig_ctdna.cli import main


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run():
    return lambda command: main(shlex.split(command))


@pytest.fixture
def refusal(run):
    """Run a command that must fail, check that it left nothing behind, and return its message."""

    def message(command):
        before = sorted(Path().rglob("*"))
        with pytest.raises(SystemExit) as exit:
            run(command)
        assert exit.value.code
        assert sorted(Path().rglob("*")) == before
        return str(exit.value.code)

    return message


@pytest.fixture
def no_figures(monkeypatch):
    """Drawing takes most of a run's time, and these tests are about the numbers."""
    monkeypatch.setattr("sksig_ctdna.report._folder.render", lambda draw, *formats: dict.fromkeys(formats, b""))


@pytest.fixture
def detector():
    """A detector of `level`, in ng/mL, locked in model.json."""
    levels = np.random.default_rng(0).lognormal(np.log(5), 0.1, 400)
    table = pd.DataFrame({"id": np.repeat(range(100), 4), "day": [0, 90, 180, 270] * 100, "level": levels})
    X = sg.to_trajectories(table, patient="id", time="day", values="level", unit="ng/mL")
    sg.save(model := sg.SkellamNullDetector().fit(X), "model.json")
    return model


@pytest.fixture
def pbc_files():
    visits, patients = sg.datasets.load_pbcseq(as_tables=True)
    visits.to_csv("visits.csv", index=False)
    patients.to_csv("patients.csv", index=False)
    return visits, patients
