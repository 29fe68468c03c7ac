import json
from pathlib import Path

import naive
import numpy as np
import pandas as pd
import polars as pl
import pytest
from cohorts import outcome, tied_outcome
from scipy import stats

import sksig_ctdna as sg
from sksig_ctdna.stats._gray_residuals import gray_residuals

CMPRSK = json.loads((Path(__file__).parent / "data" / "edge_cases.json").read_text())


@pytest.mark.parametrize("case", CMPRSK, ids=lambda case: case["name"])
def test_gray_against_cmprsk(case):
    y, options = (
        sg.to_outcome(case["event"], case["time"], censored=0),
        {"event_of_interest": case["cause"], "rho": case["rho"]},
    )
    if case["statistic"] is None:
        with pytest.raises(sg.stats.UndefinedTestError, match=r"nobody has|never at risk|no variance|two groups"):
            sg.stats.gray_test(y, case["group"], strata=case["strata"] or None, **options)
    else:
        result = sg.stats.gray_test(y, case["group"], strata=case["strata"] or None, **options)
        assert (result.statistic, result.df) == (pytest.approx(case["statistic"], rel=1e-8, abs=1e-12), case["df"])
        assert result.pvalue == pytest.approx(stats.chi2.sf(case["statistic"], case["df"]), rel=1e-5)


@pytest.mark.parametrize("seed", range(20))
def test_gray_against_the_slow_twin(seed):
    rng = np.random.default_rng(seed)
    y, group, strata = tied_outcome(rng, 90), rng.integers(2 + seed % 3, size=90), rng.integers(1 + seed % 2, size=90)
    rho = rng.choice([0, 1, 2])
    result = sg.stats.gray_test(y, group, strata=strata, rho=rho)
    assert result.statistic == pytest.approx(naive.gray_statistic(y, group, strata, rho), rel=1e-9)


def test_gray_refuses_a_missing_group():
    with pytest.raises(ValueError, match=r"'group' has .* for patient 2"):
        sg.stats.gray_test(sg.to_outcome([1, 1, 1], [1, 2, 3]), ["a", "b", None])


def test_residuals_add_up_to_grays_statistic():
    rng, y = np.random.default_rng(0), outcome(np.full(800, 0.05), competing=0.15)
    residuals, variances = gray_residuals(y["event"], y["duration"], np.zeros(800))
    sets = rng.random((200, 800)) < rng.uniform(0.2, 0.8, (200, 1))
    fast = (sets @ residuals) ** 2 / (sets @ variances * (1 - sets @ variances / variances.sum()))
    np.testing.assert_allclose(
        np.sqrt(fast), [sg.stats.gray_test(y, members).statistic ** 0.5 for members in sets], atol=0.1
    )


@pytest.mark.parametrize(
    "form", [np.asarray, pd.Series, pl.Series, lambda g: np.where(g, b"yes", b"no"), lambda g: np.where(g, "a ", "b")]
)
def test_a_grouping_in_any_form(form):
    y, group = tied_outcome(np.random.default_rng(0), 60), np.arange(60) % 3 == 0
    expected = naive.gray_statistic(y, group.astype(int), np.zeros(60), 0)
    assert sg.stats.gray_test(y, form(group)).statistic == pytest.approx(expected)
