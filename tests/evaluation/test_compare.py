import numpy as np
import pandas as pd
import pytest
from cohorts import labelled
from scipy import stats
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import GroupKFold, KFold, cross_val_score

import sksig_ctdna as sg
from sksig_ctdna import evaluation as ev


def test_folds_share_out_each_event():
    y = sg.to_outcome([0] * 50 + [1] * 25 + [2] * 3, range(78))
    folds = list(ev.EventStratifiedKFold(5, n_repeats=2, random_state=0).split(y, y))
    assert all(np.bincount(y["event"][test])[:2].tolist() == [10, 5] for _, test in folds)
    assert all(sorted([*train, *test]) == list(range(78)) for train, test in folds)
    assert sorted(np.concatenate([test for _, test in folds[:5]])) == list(range(78))
    assert folds[0][1].tolist() != folds[5][1].tolist()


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
