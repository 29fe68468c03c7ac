import numpy as np
import pandas as pd
import pytest
import sklearn
from cohorts import labelled, risk_cohort
from sklearn.model_selection import KFold, cross_validate

import sksig_ctdna as sg
from sksig_ctdna import evaluation as ev


def test_folds_share_out_each_event():
    y = sg.to_outcome([0] * 50 + [1] * 25 + [2] * 3, range(78))
    folds = list(ev.EventStratifiedKFold(5, n_repeats=2, random_state=0).split(y, y))
    assert all(np.bincount(y["event"][test])[:2].tolist() == [10, 5] for _, test in folds)
    assert all(sorted([*train, *test]) == list(range(78)) for train, test in folds)
    assert sorted(np.concatenate([test for _, test in folds[:5]])) == list(range(78))
    assert folds[0][1].tolist() != folds[5][1].tolist()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("by_index", [False, True])
def test_groups_stay_together_and_events_are_still_shared_out(by_index):
    y, ids = sg.to_outcome([0] * 60 + [1] * 30 + [2] * 2, range(92)), np.repeat([f"p{n}" for n in range(46)], 2)
    X, groups = (pd.Series(0, ids), None) if by_index else (y, ids)
    folds = list(ev.EventStratifiedKFold(5, n_repeats=2, random_state=0).split(X, y, groups))
    assert not any(set(ids[train]) & set(ids[test]) for train, test in folds)
    assert all(np.sum(y["event"][test] == 1) == 6 for _, test in folds)
    assert folds[0][1].tolist() != folds[5][1].tolist()


def test_groups_arrive_under_metadata_routing():
    (X, y), sites = risk_cohort(120), np.arange(120) % 4
    with sklearn.config_context(enable_metadata_routing=True):
        options = {"cv": ev.EventStratifiedKFold(4), "params": {"groups": sites}, "return_indices": True}
        tests = cross_validate(ev.CauseSpecificModel(), X, y, **options)["indices"]["test"]
    assert [len(set(sites[test])) for test in tests] == [1] * 4


def test_compare_never_tests_on_a_patient_that_it_trained_on():
    class Remembers(ev.ThresholdRule):
        def fit(self, X, y):
            super().fit(X, y).seen_ = X.index
            return self

    def share_seen(estimator, X, y):
        return X.index.isin(estimator.seen_).mean()

    X, y = labelled(60)
    X, y = pd.concat([X, X]), np.r_[y, y]
    assert not ev.compare({"rule": Remembers()}, X, y, scoring=share_seen).scores["score"].any()
    with pytest.raises(ValueError, match="both the training and the test"):
        ev.compare({"rule": Remembers()}, X, y, cv=KFold(3))
