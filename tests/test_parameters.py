"""Every parameter is checked, and input past a limit is refused quickly."""

import subprocess
import sys

import numpy as np
import pytest
from cohorts import labelled, risk_cohort
from sklearn.base import clone

import sksig_ctdna as sg

ESTIMATORS = [
    sg.SignatureTransformer(log=True),
    sg.SkellamNullDetector(),
    sg.PatternRiskGrouper(n_permutations=19),
    sg.evaluation.ThresholdRule(),
    sg.evaluation.CauseSpecificModel(),
]


def data_for(estimator):
    return risk_cohort(60) if hasattr(estimator, "event_of_interest") else labelled(60)


@pytest.mark.parametrize("value", [np.nan, -(2**20), "nonsense"])
@pytest.mark.parametrize(
    ("estimator", "name"), [(e, name) for e in ESTIMATORS for name in e.get_params()], ids=lambda x: str(x)[:18]
)
def test_every_parameter_is_checked(estimator, name, value):
    broken = clone(estimator).set_params(**{name: value})
    with pytest.raises((ValueError, TypeError), match=name):
        broken.fit(*data_for(estimator))
    assert not [attribute for attribute in vars(broken) if attribute.endswith("_")]


PAST_THE_LIMITS = """
import resource
import numpy as np, pytest, sksig_ctdna as sg

rng = np.random.default_rng(0)
table, y = rng.normal(size=(1060, 9)), sg.to_outcome(rng.integers(0, 3, 1060), rng.random(1060))
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 2**30, used + 2**30))
for match, call in [
    ("depth=14", lambda: sg.SignatureTransformer(14).fit(np.ones((2, 9, 3)))),
    ("depth must be", lambda: sg.LogSignatureTransformer(10**9).fit([[1, 2]])),
    ("Lower depth", lambda: sg.SignatureTransformer(12).fit_transform(np.ones((100_000, 2)))),
    ("Lower max_conditions", lambda: sg.PatternRiskGrouper(n_bins=None).fit(table, y)),
    ("Lower max_conditions", lambda: sg.PatternRiskGrouper(n_bins=None, max_conditions=None).fit(table, y)),
    ("Lower n_bins", lambda: sg.patterns.count_closed_descriptions(rng.normal(size=(50_000, 1)))),
    ("limit=", lambda: sg.patterns.count_closed_descriptions(table, limit=100_000)),
    ("n_patients", lambda: sg.datasets.make_ctdna(10**10)),
    ("limit of 50 groups", lambda: sg.stats.gray_test(y, np.arange(1060))),
]:
    with pytest.raises(ValueError, match=match):
        call()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="caps the address space, which only Linux enforces")
def test_input_past_the_limits_is_refused_under_a_cap_on_memory_and_time():
    subprocess.run([sys.executable, "-c", PAST_THE_LIMITS], check=True, timeout=240)
