"""validate's measures against R's riskRegression (see data/reference.R), and against sums written out in full."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import logit
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression

import sksig_ctdna as sg
from sksig_ctdna import evaluation as ev
from sksig_ctdna.dynamic import Landmarks, Ranking

CASES = json.loads((Path(__file__).parent / "data" / "reference.json").read_text())["cases"]
JUST_AFTER = 1 + 1e-7


class GivenRisk(BaseEstimator):
    """X is the risk at the last time, and it is reached at an even pace."""

    def predict_cumulative_incidence(self, X, times):
        return np.outer(X, times / max(times))


def pbcseq_at(case):
    visits, patients = sg.datasets.load_pbcseq(as_tables=True)
    bili = visits[visits["day"] <= case["at"]].groupby("id")["bili"].last().to_numpy()
    duration = np.ceil(patients["futime"].to_numpy() / case["rounding"]) * case["rounding"]
    return bili / (bili + 8), np.array([0, 2, 1])[patients["status"]], duration


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_against_risk_regression(case):
    risk, event, duration = pbcseq_at(case)
    at_risk = duration > case["at"]
    y = sg.to_outcome(event[at_risk], duration[at_risk] - case["at"])
    # riskRegression takes the outcome of a patient who is censored at the horizon as unknown. Just after it, so do we.
    result = ev.validate(GivenRisk(), risk[at_risk], y, horizon=case["times"][-1] * JUST_AFTER, cv="prefit")
    np.testing.assert_allclose(result.auc["auc"], case["auc"], rtol=1e-9)
    np.testing.assert_allclose(result.brier["brier"], case["brier"], rtol=1e-9)
    np.testing.assert_allclose(result.brier["without_model"], case["without_model"], rtol=1e-9)
    expected = [case["skill"][-1], case["observed"], case["observed"] / case["expected"]]
    np.testing.assert_allclose(
        result.summary["estimate"][["Brier skill", "observed risk", "observed / expected"]], expected
    )
    for name, table in (("auc", result.auc), ("brier", result.brier)):
        on_logit_scale = (logit(table["upper"]) - logit(table["lower"])) / (2 * stats.t.ppf(0.975, 99))
        # A jackknife over 100 blocks is within about 7% of the influence function's standard error.
        np.testing.assert_allclose(on_logit_scale * table[name] * (1 - table[name]), case[f"{name}_se"], rtol=0.2)


def test_a_draw_during_follow_up_is_scored_as_a_cohort_that_starts_there():
    case = CASES["landmark"]
    risk, event, duration = pbcseq_at(case)
    patient = np.flatnonzero(duration > case["at"])
    rows = Landmarks.of(patient, np.full(len(patient), case["at"]), event, duration, case["times"][-1] * JUST_AFTER)
    assert Ranking.of(risk[patient]).auc(rows.is_case, rows.weights()) == pytest.approx(case["auc"][-1])
    assert np.mean(rows.weights() * (rows.is_case - risk[patient]) ** 2) == pytest.approx(case["brier"][-1])


def test_slope_curve_and_net_benefit_against_sums_written_out():
    risk, event, duration = pbcseq_at(CASES["tied"])
    result = ev.validate(
        GivenRisk(), risk, sg.to_outcome(event, duration), horizon=2000, cv="prefit", thresholds=[0.2, 0.5]
    )

    def uncensored(last):
        times = np.unique(duration[duration <= last])
        return np.prod(
            [
                1 - np.sum((duration == t) & (event == 0)) / np.sum((duration > t) | (duration == t) & (event == 0))
                for t in times
            ]
        )

    weights = np.array(
        [
            1 / uncensored(t - 1) if e and t <= 2000 else (t >= 2000) / uncensored(1999)
            for e, t in zip(event, duration, strict=True)
        ]
    )
    case = (event == 1) & (duration <= 2000)
    slope = LogisticRegression(C=1e12, tol=1e-10).fit(logit(risk)[:, None], case, sample_weight=weights).coef_.item()
    assert result.summary.loc["calibration slope", "estimate"] == pytest.approx(slope, rel=1e-5)
    for threshold, row in result.net_benefit.iterrows():
        gains = weights * np.where(case, 1, -threshold / (1 - threshold))
        assert [row["net_benefit"], row["treat_all"]] == pytest.approx(
            [np.mean(gains * (risk >= threshold)), gains.mean()]
        )
    top = np.argsort(risk)[-result.calibration["patients"].iloc[-1] :]
    expected = [risk[top].mean(), np.average(case[top], weights=weights[top])]
    assert result.calibration.iloc[-1][["predicted", "observed"]].tolist() == pytest.approx(expected)


def test_a_patient_listed_many_times_adds_no_certainty():
    risk, event, duration = pbcseq_at(CASES["baseline"])
    X, y, rows = pd.Series(risk), sg.to_outcome(event, duration), np.tile(np.arange(len(risk)), 4)
    once, repeated = (ev.validate(GivenRisk(), X.iloc[r], y[r], horizon=2000, cv="prefit") for r in (slice(None), rows))
    pd.testing.assert_frame_equal(repeated.summary, once.summary)


def test_risks_of_different_folds_are_not_compared():
    risk, fold, is_case = (
        np.array([0.1, 0.2, 0.2, 0.7, 0.8]),
        np.array([0, 0, 0, 1, 1]),
        np.array([0, 1, 0, 0, 1], bool),
    )
    assert Ranking.of(risk, fold).auc(is_case, np.ones(5)) == pytest.approx(2.5 / 3)
