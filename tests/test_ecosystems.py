"""scikit-learn, sktime, scikit-survival and Dask."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from cohorts import labelled, outcome
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, TunedThresholdClassifierCV, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks
from sktime.datatypes import check_is_mtype
from sktime.utils.estimator_checks import check_estimator

import sksig_ctdna as sg
from sksig_ctdna import evaluation as ev


def as_outcome(y):
    if y is None:
        return None
    target = np.ravel(np.asarray(y)).real.astype(float)
    return sg.to_outcome(np.ones(len(target)), np.abs(target))


class GrouperGivenAnOutcome(sg.PatternRiskGrouper):
    """The common checks pass numbers as y. They become the times of events."""

    def fit(self, X, y):
        return super().fit(X, as_outcome(y))

    def score(self, X, y):
        return super().score(X, as_outcome(y))


TRANSFORMERS = [
    sg.SignatureTransformer(),
    sg.LogSignatureTransformer(3, log=True, basepoint=True),
    sg.LevyAreaTransformer(),
    sg.EvidenceTransformer(),
    ev.SummaryTransformer(),
    ev.GridTransformer(),
]

CLASSIFIERS = [sg.SkellamNullDetector(), ev.ThresholdRule(), ev.EmpiricalBayesRule()]


def inherent_failures(estimator):
    reason = "The check passes text labels and no pos_label, and which of them is malignant must never be guessed."
    return {"check_classifiers_classes": reason} if hasattr(estimator, "pos_label") else {}


@parametrize_with_checks(
    [
        *TRANSFORMERS,
        *CLASSIFIERS,
        ev.AnyPositiveRule(),
        ev.TimeSeriesForest(5),
        GrouperGivenAnOutcome(n_permutations=19),
    ],
    expected_failed_checks=inherent_failures,
)
def test_common_checks(estimator, check):
    check(estimator)


def table_with_series(n=150):
    X, y = labelled(n, rise=8, cv=0.1)
    return pd.DataFrame({"age": np.random.default_rng(0).normal(size=n), "ctdna": X}), y


def selecting(step):
    return make_column_transformer((step, "ctdna"), remainder="passthrough").set_output(transform="pandas")


@pytest.mark.parametrize("transformer", TRANSFORMERS, ids=str)
def test_transformers_in_pipelines(transformer):
    X, y = table_with_series()
    model = make_pipeline(selecting(transformer), StandardScaler(), LogisticRegression())
    search = pickle.loads(
        pickle.dumps(GridSearchCV(model, {"logisticregression__C": [1, 9]}, n_jobs=2, error_score="raise").fit(X, y))
    )
    assert (cross_val_predict(model, X, y) == y).mean() > 0.85
    assert search.best_estimator_[0].transform(X).index.equals(X.index)
    age, ctdna = permutation_importance(search, X, y, n_repeats=2, random_state=0).importances_mean
    assert ctdna > age + 0.2


@pytest.mark.parametrize("classifier", [*CLASSIFIERS, ev.TimeSeriesForest(10)], ids=str)
def test_classifiers_in_pipelines(classifier):
    X, y = table_with_series()
    model = make_pipeline(make_column_transformer(("passthrough", ["ctdna"])), classifier)
    search = pickle.loads(pickle.dumps(GridSearchCV(model, {}, n_jobs=2, error_score="raise").fit(X, y)))
    assert search.best_score_ > 0.8
    np.testing.assert_array_equal(cross_val_predict(model, X, y), cross_val_predict(classifier, X["ctdna"], y))
    age, ctdna = permutation_importance(search, X, y, n_repeats=2, random_state=0).importances_mean
    assert (age, ctdna > 0.15) == (0, True)


@pytest.mark.parametrize("wrapper", [CalibratedClassifierCV, TunedThresholdClassifierCV])
@pytest.mark.parametrize(("benign", "malignant"), [(0, 1), ("healthy", "cancer")])
def test_the_detector_under_calibration_and_threshold_tuning(wrapper, benign, malignant):
    X, y = labelled(300, cv=0.2, rise=6)
    labels = np.where(y, malignant, benign)
    assert (wrapper(sg.SkellamNullDetector(pos_label=malignant)).fit(X, labels).predict(X) == labels).mean() > 0.93


@pytest.mark.parametrize(
    "model", [sg.PatternRiskGrouper(n_permutations=99, random_state=0), ev.CauseSpecificModel(n_groups=3)], ids=str
)
def test_one_pipeline_joins_the_detector_to_risk_groups(model):
    X, malignant = table_with_series(300)
    y, cv = outcome(np.where(malignant, 0.4, 0.03)), ev.EventStratifiedKFold(3, random_state=0)
    pipeline = make_pipeline(selecting(sg.EvidenceTransformer()), model)
    grid = {f"{pipeline.steps[-1][0]}__n_groups": [2, 3]}
    search = pickle.loads(pickle.dumps(GridSearchCV(pipeline, grid, cv=cv, n_jobs=2, error_score="raise").fit(X, y)))
    assert search.best_score_ > 0.68
    assert sg.stats.concordance(y, cross_val_predict(pipeline, X, y, cv=cv)) > 0.68
    age, ctdna = permutation_importance(search, X, y, n_repeats=2, random_state=0).importances_mean
    assert ctdna > age + 0.1


@pytest.mark.parametrize("adapter", [sg.sktime.SktimeTransformer, sg.sktime.SktimeDetector])
def test_sktimes_own_checks(adapter):
    results = check_estimator(adapter, verbose=False)
    assert len(results) > 50
    assert {name: result for name, result in results.items() if result != "PASSED"} == {}


@pytest.mark.parametrize("mtype", ["pd-multiindex", "nested_univ", "df-list", "numpy3D"])
def test_panels_go_out_and_the_adapters_read_them(mtype):
    X, y = sg.datasets.make_ctdna(60, n_draws=5 if mtype == "numpy3D" else (3, 6), random_state=0)
    X, y = X.iloc[::-1], y[::-1]
    panel = sg.sktime.to_panel(X, mtype)
    assert check_is_mtype(panel, mtype, "Panel")
    np.testing.assert_allclose(
        sg.sktime.SktimeTransformer().fit_transform(panel), sg.SignatureTransformer().fit_transform(X)
    )
    np.testing.assert_array_equal(
        sg.sktime.SktimeDetector().fit(panel, y).predict(panel), sg.SkellamNullDetector().fit(X, y).predict(X)
    )


def test_a_panel_that_would_lose_the_times_is_refused():
    with pytest.raises(ValueError, match="uneven schedules"):
        sg.sktime.to_panel(labelled(5)[0], "numpy3D")


def test_heavy_libraries_load_only_when_used():
    code = "import sys, sksig_ctdna as sg; sg.evaluation, sg.datasets; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout.split()
    assert not {"sktime", "sksurv", "matplotlib", "tqdm", "iisignature"} & set(loaded)


def test_a_panel_gives_features_by_patient_and_keeps_its_labels_aligned():
    X, y = sg.datasets.make_ctdna(30, random_state=0)
    panel = sg.sktime.to_panel(X[::-1])
    for transformer in TRANSFORMERS:
        to_frame = clone(transformer).set_output(transform="pandas")
        pd.testing.assert_frame_equal(
            to_frame.fit_transform(panel), to_frame.fit_transform(X[::-1]), check_index_type=False
        )
    with pytest.raises(ValueError, match="disagree"):
        sg.sktime.SktimeDetector().fit(panel, pd.Series(y, X.index))
