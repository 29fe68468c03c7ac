import numpy as np
import pandas as pd
import polars as pl
import pytest
from cohorts import labelled, risk_cohort
from scipy import stats
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import GroupKFold, KFold, cross_val_score

import sksig_ctdna as sg
from sksig_ctdna import evaluation as ev


def test_compare_applies_nadeau_and_bengios_correction():
    X, y = labelled(200, rise=1.4)
    estimators, cv = (
        {"slope": ev.ThresholdRule("slope"), "detector": sg.SkellamNullDetector()},
        KFold(5, shuffle=True, random_state=0),
    )
    row = ev.compare(estimators, X, y, scoring="roc_auc", cv=cv, n_jobs=2).summary.iloc[1]
    slope, detector = (cross_val_score(estimator, X, y, scoring="roc_auc", cv=cv) for estimator in estimators.values())
    difference = detector - slope
    error = np.sqrt((1 / 5 + 1 / 4) * difference.var(ddof=1))
    assert row["score"] == pytest.approx(detector.mean())
    assert row["difference_upper"] == pytest.approx(difference.mean() + stats.t.ppf(0.975, 4) * error)
    assert row["pvalue"] == pytest.approx(2 * stats.t.sf(abs(difference.mean()) / error, 4))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.DataConversionWarning")
def test_compare_reads_wrapped_estimators_and_other_forms_of_input():
    X, y = labelled(200)
    folds, sites = list(GroupKFold(4).split(X, y, np.arange(200) // 20)), np.arange(200) // 20
    expected = ev.compare({"d": CalibratedClassifierCV(sg.SkellamNullDetector())}, X, y, cv=folds).summary["score"]
    by_site = X.set_axis(pd.MultiIndex.from_arrays([sites, X.index]))
    reversed_labels = pd.DataFrame(1 - y, by_site.index)
    wrapped = {"d": CalibratedClassifierCV(sg.SkellamNullDetector(pos_label=0))}
    scores = ev.compare(wrapped, by_site, reversed_labels, cv=GroupKFold(4), groups=sites).summary["score"]
    np.testing.assert_allclose(scores, expected)


@pytest.mark.parametrize(("benign", "malignant"), [(1, 2), (1, 0), ("well", "relapsed")])
def test_named_scorers_score_the_malignant_class(benign, malignant):
    X, y = labelled(120)
    scoring = ["recall", "precision", "f1", "average_precision", "roc_auc", ev.recall_scorer()]
    folds = list(KFold(3).split(X))
    expected = [
        cross_val_score(ev.ThresholdRule("slope"), X, y, scoring=name, cv=folds).mean() for name in scoring[:-1]
    ]
    rule = ev.ThresholdRule("slope", pos_label=None if malignant == 2 else malignant)
    summary = ev.compare({"rule": rule}, X, np.where(y, malignant, benign), scoring=scoring, cv=folds).summary
    np.testing.assert_allclose(summary["score"], [*expected, expected[0]])


def test_polars_frames_are_read_by_name():
    X, y = risk_cohort(150)
    frame, outcome = pl.from_pandas(X), pl.DataFrame({"duration": y["duration"], "event": y["event"]})
    scores = (
        ev.compare({"Cox": ev.CauseSpecificModel()}, *data, cv=2, n_repeats=1).scores["score"]
        for data in ((X, y), (frame, outcome))
    )
    np.testing.assert_allclose(*scores)
    model = ev.CauseSpecificModel().fit(frame, y)
    np.testing.assert_allclose(model.predict(frame.select(frame.columns[::-1])), model.predict(X))


def test_models_that_answer_different_questions_are_not_compared():
    X, y = sg.datasets.load_pbcseq()
    model = sg.DynamicRiskModel(730)
    with pytest.raises(ValueError, match="disagree on horizon"):
        ev.compare({"a": model, "b": ev.LastValueRiskModel(365)}, X, y)
    with pytest.raises(ValueError, match="cannot be compared"):
        ev.compare({"a": model, "b": ev.CauseSpecificModel()}, X, y)
    with pytest.raises(TypeError, match="time_dependent_auc_scorer"):
        ev.compare({"a": model}, X, y, scoring=ev.concordance_scorer())
