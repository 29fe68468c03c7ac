import numpy as np
import pandas as pd
import pytest
from cohorts import outcome, risk_cohort

import sksig_ctdna as sg

X, y = risk_cohort(400)

X["marker"] = (X["marker"] * 1e4).round(1)

PATIENT_VARIANTS = {
    "nullable": X.convert_dtypes(),
    "Arrow": X.convert_dtypes(dtype_backend="pyarrow"),
    "narrow": X.astype({"age": "uint8", "marker": "float32"}),
    "categorical": X.astype(dict.fromkeys(["sex", "site", "smoker"], "category")),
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


def test_declared_categories_of_numbers_are_nominal():
    site = np.arange(1500) % 10
    fitted = sg.PatternRiskGrouper(random_state=0).fit(
        pd.DataFrame({"site": pd.Categorical(site)}), outcome(np.where(site == 5, 0.3, 0.03))
    )
    assert fitted.descriptions_["rule"].iloc[-1] == "site = 5"
