import numpy as np
import pandas as pd
import pytest
from cohorts import risk_cohort

import sksig_ctdna as sg

X, y = risk_cohort(400)

X["marker"] = (X["marker"] * 1e4).round(1)

PATIENT_VARIANTS = {
    "nullable": X.convert_dtypes(),
    "Arrow": X.convert_dtypes(dtype_backend="pyarrow"),
    "narrow": X.astype({"age": "uint8", "marker": "float32"}),
    "categorical": X.astype("category"),
    "objects": X.astype(object),
    "text": X.astype(str),
    "padded text": X.assign(sex=X["sex"] + np.where(X.index % 2, " ", "")),
    "shuffled rows": X.sample(frac=1, random_state=0),
}


@pytest.mark.parametrize("name", PATIENT_VARIANTS)
def test_patients(name):
    table, grouper = PATIENT_VARIANTS[name], sg.PatternRiskGrouper(n_permutations=99, random_state=0)
    before, expected, groups = table.copy(), grouper.fit(X, y).summary(), grouper.predict(X)
    assert grouper.n_groups_ == 3
    np.testing.assert_array_equal(grouper.predict(table.iloc[:, ::-1]), groups[table.index])
    assert grouper.fit(table, y[table.index]).summary() == expected
    pd.testing.assert_frame_equal(table, before)
