"""scikit-learn's checks on the models of risk. The checks pass numbers as y, for which an outcome stands in."""

import numpy as np
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

import sksig_ctdna as sg
from sksig_ctdna import evaluation as ev


class GivenAnOutcome:
    def fit(self, X, y):
        return super().fit(X, self._outcome(y))

    def score(self, X, y):
        return super().score(X, self._outcome(y))

    def _outcome(self, y):
        if y is None:
            return None
        target = np.ravel(np.asarray(y))
        return sg.to_outcome(np.ones(len(target)), 10 + (np.arange(len(target)) % 4 == 3))


class Dynamic(GivenAnOutcome, sg.DynamicRiskModel): ...


class LastValue(GivenAnOutcome, ev.LastValueRiskModel): ...


class CauseSpecific(GivenAnOutcome, ev.CauseSpecificModel): ...


def inherent_failures(estimator):
    reason = "One patient is refused for having too few events, and the check wants the word 'sample'."
    return {"check_fit2d_1sample": reason} if isinstance(estimator, sg.DynamicRiskModel) else {}


@pytest.mark.filterwarnings("ignore::UserWarning")
@parametrize_with_checks([Dynamic(10), LastValue(10), CauseSpecific()], expected_failed_checks=inherent_failures)
def test_common_checks(estimator, check):
    check(estimator)
