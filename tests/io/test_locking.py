import json
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from cohorts import draw_table, labelled, trajectories
from locked import MODELS, answers, cohort
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import sksig_ctdna as sg
from sksig_ctdna.io._file import _checksum


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.json"


@pytest.fixture
def saved(path):
    sg.save(sg.SkellamNullDetector().fit(*labelled(50)), path)
    return path


def reloaded(model, path):
    sg.save(model, path)
    return sg.load(path)


def assert_same(found, expected):
    assert type(found) is type(expected)
    pd.testing.assert_frame_equal(pd.DataFrame(found), pd.DataFrame(expected), check_exact=True)


@pytest.mark.parametrize("name", MODELS)
def test_a_loaded_model_gives_exactly_the_same_answers_and_the_same_file(name, path):
    X, y = cohort(MODELS[name][0])
    model = MODELS[name][1]().fit(X, y)
    loaded, text = reloaded(model, path), path.read_text("utf-8")
    expected, found = answers(model, X), answers(pickle.loads(pickle.dumps(loaded)), X)
    assert found.keys() == expected.keys() != set()
    for method in expected:
        assert_same(found[method], expected[method])
    sg.save(loaded, path)
    assert path.read_text("utf-8") == text


@pytest.mark.parametrize("output", ["default", "pandas"])
@pytest.mark.parametrize(
    "columns", [["age"], [0], slice("age", "age"), [True, False, False], make_column_selector("age")]
)
def test_columns_chosen_in_any_way(columns, output, path):
    series, y = labelled(80)
    X = pd.DataFrame({"age": np.arange(80) % 7, "ctdna": series, "unused": 1.0})
    inner = make_pipeline(sg.SignatureTransformer(log=True), StandardScaler())
    features = ColumnTransformer([("series", inner, ["ctdna"]), ("rest", "passthrough", columns)])
    model = make_pipeline(features.set_output(transform=output), "passthrough", LogisticRegression()).fit(X, y)
    assert_same(reloaded(model, path).predict_proba(X[["ctdna", "age"]]), model.predict_proba(X))
    assert_same(reloaded(model[0], path).transform(X), model[0].transform(X))
    with pytest.raises(ValueError, match="lacks the columns 'age'"):
        sg.load(path).transform(X[["ctdna"]])


def test_a_search_saves_its_best_estimator_with_its_labels(path):
    X, y = labelled(100)
    detector = sg.SkellamNullDetector(pos_label="cancer", random_state=np.random.default_rng(0))
    search = GridSearchCV(detector, {"alpha": [0.02, 0.9]}).fit(X, np.where(y, "cancer", "healthy"))
    loaded = reloaded(search, path)
    assert loaded.alpha == 0.02
    assert_same(loaded.predict(X), search.predict(X))


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize(
    "settings", [{"C": 0.01, "class_weight": {0: 2}}, {"solver": "liblinear"}, {"multi_class": "multinomial"}], ids=str
)
@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_a_logistic_regression_is_stored_rightly_or_refused(settings, n_classes, path):
    X, y = np.random.default_rng(0).normal(size=(90, 2)), np.arange(90) % n_classes
    try:
        model = LogisticRegression(**settings).fit(X, y)
    except (TypeError, ValueError):
        pytest.skip("this version of scikit-learn has no such model")
    if (n_classes, *settings) in ((3, "solver"), (2, "multi_class")):
        with pytest.raises(TypeError, match="multi_class or its solver"):
            sg.save(model, path)
    else:
        assert_same(reloaded(model, path).predict_proba(X), model.predict_proba(X))
        assert_same(sg.load(path).fit(X, y).coef_, model.coef_)


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_a_step_that_cannot_be_locked_is_named(path):
    X, y = np.random.default_rng(0).normal(size=(40, 2)), np.arange(40) % 2
    with pytest.raises(TypeError, match="LogisticRegressionCV cannot be locked"):
        sg.save(LogisticRegressionCV(Cs=2, cv=2).fit(X, y), path)
    for identity in (FunctionTransformer(), ColumnTransformer([("same", FunctionTransformer(), [0])])):
        with pytest.raises(TypeError, match="write 'passthrough'"):
            sg.save(make_pipeline(identity, LogisticRegression()).fit(X, y), path)


def test_another_process_gives_the_same_answers(path):
    X = np.random.default_rng(0).poisson(30, (60, 4))
    sg.save(model := sg.SkellamNullDetector().fit(X), path)
    code = f"import sksig_ctdna as sg; print(sg.load({str(path)!r}).decision_function([[30, 28, 35, 50]]).item())"
    assert float(subprocess.check_output([sys.executable, "-c", code])) == model.decision_function([[30, 28, 35, 50]])


def test_the_file_describes_the_model_and_holds_no_patients(path):
    table = draw_table(60).assign(id=lambda t: "patient-" + t["id"].astype(str), count=lambda t: t["count"] + 0.123456)
    X = trajectories(table, unit="µg/L", time_unit="days")
    sg.save(sg.SkellamNullDetector().fit(X, np.zeros(60)), path)
    document = json.loads(text := path.read_text("utf-8"))
    assert (document["format"], document["version"]) == (2, sg.__version__)
    facts = [document["description"][key] for key in ("markers", "units", "time_unit", "n_patients")]
    assert facts == [["count"], ["µg/L"], "days", 60]
    assert "patient-" not in text
    assert text.count(".123456") <= 3  # three percentiles


def test_data_in_another_unit_are_not_scored_in_silence(path):
    table = draw_table(60, cv=0.2)
    loaded = reloaded(sg.SkellamNullDetector().fit(trajectories(table, "concentration", unit="fraction")), path)
    with pytest.raises(ValueError, match="is in '%'"):
        loaded.predict(trajectories(table, "concentration", unit="%"))
    with pytest.warns(UserWarning, match="another unit"):
        loaded.predict(trajectories(table.assign(concentration=100 * table["concentration"]), "concentration"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:-30], "cut off"),
        (lambda text: "", "cut off"),
        (lambda text: "[1]", "no format number"),
        (lambda text: text.replace('"format": 2', '"format": 3'), "format 3.*newer version"),
        (lambda text: text.replace('"alpha": 0.05', '"alpha": 0.5'), "changed after it was locked"),
        (lambda text: text.replace('"n_patients": 50', '"n_patients": 500', 1), "changed after it was locked"),
        (lambda text: text.replace('"version"', '"extra": 1, "version"'), "changed after it was locked"),
        (lambda text: '{"format": 1}', "checksum"),
    ],
)
def test_a_damaged_file_is_refused(saved, change, message):
    saved.write_text(change(saved.read_text("utf-8")), "utf-8")
    with pytest.raises(ValueError, match=f"model.json.*{message}"):
        sg.load(saved)


def test_notes_are_locked_with_the_model(saved):
    sg.save(sg.load(saved), saved, notes={"landmark": np.int64(730), "event": "rechute précoce"})
    assert sg.io.read_notes(saved) == {"landmark": 730, "event": "rechute précoce"}
    saved.write_text(saved.read_text("utf-8").replace('"landmark": 730', '"landmark": 365'), "utf-8")
    with pytest.raises(ValueError, match="changed after it was locked"):
        sg.io.read_notes(saved)


def test_a_file_saved_again_on_windows_still_loads(saved):
    saved.write_bytes(saved.read_text("utf-8").replace("\n", "\r\n").encode("utf-8-sig"))
    assert sg.load(saved).training_data_.n_patients == 50


@pytest.mark.parametrize(
    "model", [{"estimator": "Popen", "settings": {}}, {"type": "Draws"}, {"type": "array", "dtype": "V8"}, 7], ids=str
)
def test_a_file_can_create_nothing_but_a_model(path, model):
    locked = {"notes": {}, "model": model}
    path.write_text(json.dumps({"format": 1, "sha256": _checksum(locked)} | locked))
    with pytest.raises(ValueError, match="cannot be loaded"):
        sg.load(path)


def test_a_failed_save_leaves_the_old_file_whole(saved, monkeypatch):
    before, (X, y) = saved.read_bytes(), labelled(50)
    with pytest.raises(TypeError, match="RandomForestClassifier cannot be locked"):
        sg.save(make_pipeline(sg.SignatureTransformer(), RandomForestClassifier(2)).fit(X, y), saved)
    with pytest.raises(NotFittedError):
        sg.save(sg.SkellamNullDetector(), saved)

    def fill_the_disk(path, text, **_):
        path.write_bytes(text[:20].encode())
        raise OSError("No space left on device")

    monkeypatch.setattr("pathlib.Path.write_text", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        sg.save(sg.SkellamNullDetector().fit(X), saved)
    assert (saved.read_bytes(), list(saved.parent.iterdir())) == (before, [saved])
