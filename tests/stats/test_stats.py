import json
from pathlib import Path

import naive
import numpy as np
import pytest
from cohorts import outcome, tied_outcome
from scipy import stats
from sklearn.exceptions import UndefinedMetricWarning
from sksurv.nonparametric import cumulative_incidence_competing_risks

import sksig_ctdna as sg
from sksig_ctdna.stats._corrections import adjust, smallest_adjusted
from sksig_ctdna.stats._gray_residuals import gray_residuals

CMPRSK = json.loads((Path(__file__).parent / "data" / "edge_cases.json").read_text())


@pytest.mark.parametrize("case", CMPRSK, ids=lambda case: case["name"])
def test_gray_against_cmprsk(case):
    y, options = sg.to_outcome(case["event"], case["time"]), {"event_of_interest": case["cause"], "rho": case["rho"]}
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


def test_incidence_worked_by_hand():
    # An event at time 0, then a tie of all three kinds among the five who are left.
    curve = sg.stats.cumulative_incidence(sg.to_outcome([2, 1, 1, 0, 1, 0], [2, 5, 0, 2, 2, 7]))
    np.testing.assert_allclose(curve.evaluate([-1, 0, 2, 5, 99]), [0, 1 / 6, 1 / 3, 7 / 12, 7 / 12])
    assert curve.variance(0) == pytest.approx(1 / 36)
    assert curve.at_risk([0, 1, 2, 7, 8]).tolist() == [6, 5, 5, 1, 0]
    spread = np.exp(stats.norm.ppf(0.975) / np.log(6))
    np.testing.assert_allclose(curve.confidence_interval(0), [(1 / 6) ** spread, (1 / 6) ** (1 / spread)])


@pytest.mark.parametrize("seed", range(10))
def test_incidence_against_the_slow_twin_and_scikit_survival(seed):
    y = tied_outcome(np.random.default_rng(seed), 50)
    curve = sg.stats.cumulative_incidence(y)
    times, estimates = cumulative_incidence_competing_risks(y["event"], y["duration"])
    np.testing.assert_allclose(curve.evaluate(times), estimates[1])
    np.testing.assert_allclose(curve.variance(times), [naive.incidence(y, time)[1] for time in times], atol=1e-14)


@pytest.mark.parametrize(
    ("event", "expected"),
    [([0, 0, 0, 0], 0), ([2, 2, 0, 2], 0), ([1, 1, 1, 1], 1), ([1, 2, 2, 1], 0.5), ([1], 1)],
    ids=["everybody censored", "cause absent", "a single cause", "nobody censored", "one patient"],
)
def test_incidence_at_the_extremes(event, expected):
    assert sg.stats.cumulative_incidence(sg.to_outcome(event, range(len(event)))).evaluate(9) == pytest.approx(expected)


def test_intervals_cover_the_true_incidence():
    truth = 0.1 / 0.15 * (1 - np.exp(-0.15 * 4))
    curves = (sg.stats.cumulative_incidence(outcome(np.full(150, 0.1), seed=seed)) for seed in range(600))
    assert 0.925 < np.mean([low <= truth <= high for low, high in (c.confidence_interval(4) for c in curves)]) < 0.975


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_concordance_against_the_slow_twin(seed, weighted):
    rng = np.random.default_rng(seed)
    y, risk = tied_outcome(rng, 50), rng.integers(8, size=50)
    result = sg.stats.concordance(y, risk, horizon=11, weighted=weighted)
    assert result == pytest.approx(naive.concordance(y, risk, 11, weighted))


def test_concordance_without_the_cause_is_not_made_up():
    with pytest.warns(UndefinedMetricWarning):
        assert np.isnan(sg.stats.concordance(sg.to_outcome([0, 2], [1, 2]), [1, 2]))


def test_residuals_add_up_to_grays_statistic():
    rng, y = np.random.default_rng(0), outcome(np.full(800, 0.05), competing=0.15)
    residuals, variances = gray_residuals(y["event"], y["duration"], np.zeros(800))
    sets = rng.random((200, 800)) < rng.uniform(0.2, 0.8, (200, 1))
    fast = (sets @ residuals) ** 2 / (sets @ variances * (1 - sets @ variances / variances.sum()))
    np.testing.assert_allclose(
        np.sqrt(fast), [sg.stats.gray_test(y, members).statistic ** 0.5 for members in sets], atol=0.1
    )


def test_corrections_against_scipy_and_by_hand():
    p = np.array([0.04, 0.01, 0.3, 0.012])
    expected = {method: stats.false_discovery_control(p, method=method) for method in ("bh", "by")}
    for method, adjusted in (
        expected | {"holm": [0.08, 0.04, 0.3, 0.04], "bonferroni": [0.16, 0.04, 1, 0.048]}
    ).items():
        np.testing.assert_allclose(np.exp(adjust(np.log(p), method)), adjusted)
        assert np.exp(smallest_adjusted(np.log([p]), method)) == pytest.approx(min(adjusted))
