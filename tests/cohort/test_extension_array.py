"""pandas' own test suite for extension arrays, on the column of trajectories."""

import re

import numpy as np
import pandas as pd
import pytest
from cohorts import trajectories
from pandas.tests.extension import base
from pandas.tests.extension.conftest import *  # noqa: F403

pytest.importorskip("pandas", "3.1", reason="Older versions keep the suite's fixtures among their own tests.")

LENGTH = 10  # what the suite expects of `data`
PATIENTS = trajectories(pd.DataFrame({"id": np.arange(2 * LENGTH) // 2, "day": range(2 * LENGTH), "count": 7})).array


def cells(*places):
    return PATIENTS.take(places, allow_fill=True)


@pytest.fixture
def dtype():
    return PATIENTS.dtype


@pytest.fixture
def data():
    return PATIENTS.copy()


@pytest.fixture
def data_missing():
    return cells(-1, 0)


@pytest.fixture
def data_for_sorting():
    return cells(1, 2, 0)


@pytest.fixture
def data_missing_for_sorting():
    return cells(1, -1, 0)


@pytest.fixture
def data_for_grouping():
    return cells(1, 1, -1, -1, 0, 0, 1, 2)


CANNOT_APPLY = {
    r"test_compare_\w+\[[gl][te]\]": "The order of trajectories is only for grouping, and makes no sensible mask.",
    r"test_plot_on_y_axis": "A trajectory is not a number.",
    r"test_readonly_propagates_to_numpy_array_method": "pandas takes the copy from to_numpy() for a view.",
}


class TestTrajectoryArray(base.ExtensionTests):
    @pytest.fixture(autouse=True)
    def explain(self, request):
        for pattern, reason in CANNOT_APPLY.items():
            if re.match(pattern, request.node.name):
                request.applymarker(pytest.mark.xfail(reason=reason))
