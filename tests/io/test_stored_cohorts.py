"""Released models give their released answers for whole cohorts, also once they are saved in today's format."""

import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sksig_ctdna as sg

HERE = Path(__file__).parent
MODELS = sorted([*HERE.glob("format_1_cohorts/*.json"), *HERE.glob("format_2/*.json")])


def patients(cohort):
    if cohort == "pbcseq":
        return sg.datasets.load_pbcseq()[0]
    table, exposure = pd.read_csv(HERE / "format_1_cohorts" / "counts.csv"), "depth" if cohort == "counts" else None
    return sg.to_trajectories(table, patient="id", time="day", values="reads", exposure=exposure)


def numbers(model, X):
    """Return what each of a model's methods gives, as one flat array."""
    with warnings.catch_warnings(action="ignore"):
        if hasattr(model, "monitor"):
            alarms = model.monitor(X)["alarm_draw"].astype(float)
            found = {"p_adjusted": model.test(X)["p_adjusted"], "pvalues": model.pvalues(X), "alarm_draw": alarms}
        elif hasattr(model, "risk_at_each_draw"):
            curves = model.predict_cumulative_incidence(X, [30, 100])
            found = {"risks": model.risk_at_each_draw(X)[["risk", "lower", "upper"]], "curves": curves}
        else:
            found = {"predict_proba": model.predict_proba(X)} if hasattr(model, "predict_proba") else {}
        found["predict"] = model.predict(X)
    return {name: np.asarray(values, float).ravel() for name, values in found.items()}


@pytest.mark.parametrize("path", MODELS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_stored_model_gives_its_stored_answers(path, tmp_path):
    sg.save(sg.load(path), again := tmp_path / "again.json")
    # The checksum does not depend on the order of keys, so no answer may.
    again.write_text(json.dumps(json.loads(again.read_text("utf-8")), sort_keys=True))
    X, stored = patients(path.stem.split("-")[0]), np.load(path.with_suffix(".npz"))
    for found in (numbers(sg.load(file), X) for file in (path, again)):
        for name in stored:
            np.testing.assert_allclose(found[name], stored[name], rtol=1e-6, atol=1e-12, err_msg=name)
