import joblib
import numpy as np
import polars as pl
import pyarrow as pa
import pytest
from cohorts import labelled, risk_cohort
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sksurv import datasets

import sksig_ctdna as sg


@pytest.mark.parametrize("name", ["whas500", "gbsg2", "veterans_lung_cancer", "aids", "cgvhd", "bmt"])
def test_scikit_survivals_data_fit_as_loaded(name):
    X, y = getattr(datasets, f"load_{name}")()
    grouper = sg.PatternRiskGrouper(max_conditions=2, n_permutations=99, random_state=0).fit(X, y)
    assert grouper.groups_["events"].sum() == np.sum(y[y.dtype.names[0]] == 1)
    assert grouper.score(X, y) >= (0.5 if len(X) <= 100 else 0.65)


@pytest.mark.parametrize("frame", [pl.DataFrame, pa.table])
def test_other_frames_are_read_by_name(frame):
    X, y = risk_cohort(400)
    expected = sg.PatternRiskGrouper(strata="site", random_state=0).fit(X, y)
    fitted = clone(expected).fit(frame(X.to_dict("list")), y)
    assert fitted.summary() == expected.summary()
    assert fitted.feature_names_in_.tolist() == X.columns.tolist()
    np.testing.assert_array_equal(fitted.predict(frame(X.iloc[:, ::-1].to_dict("list"))), expected.predict(X))


def test_a_pipeline_with_polars_output_keeps_the_names():
    X, y = risk_cohort(400)
    model = make_pipeline(StandardScaler().set_output(transform="polars"), sg.PatternRiskGrouper(random_state=0))
    assert "age" in model.fit(X[["marker", "age"]], y)[-1].scorecard()["variable"].tolist()


@pytest.mark.parametrize("backend", ["sequential", "threading", "loky", "multiprocessing"])
def test_every_joblib_backend_gives_the_serial_result(backend):
    X, y = risk_cohort(300)
    grouper = sg.PatternRiskGrouper(random_state=0)
    with joblib.parallel_config(backend=backend):
        parallel = clone(grouper).set_params(n_jobs=2).fit(X, y)
    assert parallel.significant_.equals(grouper.fit(X, y).significant_)


def test_dask_gives_the_serial_result(dask_cluster):
    (series, labels), (X, y) = labelled(200, rise=1.5), risk_cohort(300)
    search = GridSearchCV(sg.SkellamNullDetector(), {"coefficients": [["2"], ["12"]]}, scoring="roc_auc")
    grouper = sg.PatternRiskGrouper(random_state=0)

    def run(n_jobs):
        scores = clone(search).set_params(n_jobs=n_jobs).fit(series, labels).cv_results_["mean_test_score"]
        return scores.tolist(), clone(grouper).set_params(n_jobs=n_jobs).fit(X, y).significant_.to_dict()

    with joblib.parallel_config(backend="sequential"):
        expected = run(None)
    with joblib.parallel_config(backend="dask"):
        assert run(-1) == expected
    assert "permutation_maxima" in dask_cluster()
