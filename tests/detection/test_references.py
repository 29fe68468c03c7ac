"""Each step in choosing the reference series and the scale of the level, on a cohort that goes wrong without it."""

import numpy as np
import pandas as pd
import pytest

import sksig_ctdna as sg

DRAWS = np.arange(6)


def steady(rng, n):
    return 50 * rng.lognormal(0, 0.25, (n, 6))


def monitored(detector, X):
    return detector.monitor(X)["alarm_time"].notna().mean()


@pytest.mark.parametrize(
    ("fall", "share"), [(0.5, 1), (0.8, 1), (0.6, 0.3)], ids=["all fall fast", "all fall slowly", "some fall"]
)
def test_benign_patients_who_fall_do_not_set_the_threshold_for_steady_ones(fall, share):
    rng, responds = np.random.default_rng(0), np.arange(4000)[:, None] < 4000 * share
    benign = steady(rng, 4000) * np.where(responds, fall**DRAWS, 1)
    detector = sg.SkellamNullDetector(basepoint=False).fit(benign, np.zeros(4000))
    assert monitored(detector, steady(rng, 5000)) <= 0.055


def test_a_level_that_creeps_up_in_benign_patients_is_no_alarm():
    rng, creep = np.random.default_rng(0), 1.06**DRAWS
    detector = sg.SkellamNullDetector(basepoint=False).fit(steady(rng, 2000) * creep, np.zeros(2000))
    assert detector.predict(steady(rng, 2000) * creep).mean() <= 0.065


def test_early_responders_do_not_hide_rises():
    rng, responds = np.random.default_rng(0), np.arange(400)[:, None] < 160
    detector = sg.SkellamNullDetector().fit(steady(rng, 400) * np.where(responds, [30, 5, 1, 1, 1, 1], 1))
    assert detector.predict(steady(rng, 400) * [1, 1, 1, 1, 2, 4]).mean() >= 0.9


@pytest.mark.parametrize("malignant", [[30, 1, 1, 1, 1, 4], [90, 1, 1, 1, 1, 1]], ids=["a late rise", "a high start"])
def test_first_draws_before_a_response_do_not_set_the_threshold_of_the_level(malignant):
    def cohort(rng, shapes):
        return pd.DataFrame(steady(rng, len(shapes)) * shapes, columns=7 + 90 * DRAWS)

    rng, y = np.random.default_rng(0), np.arange(400) < 100
    detector = sg.SkellamNullDetector(coefficients=["21"], windows=())
    detector.fit(cohort(rng, np.where(y[:, None], malignant, [30, 1, 1, 1, 1, 1])), y)
    assert monitored(detector, cohort(rng, [malignant] * 200)) >= 0.9


def test_a_call_needs_one_test_that_is_significant_by_itself():
    # A stated dispersion far above the truth makes every p-value large. Ranks alone would still flag 5%.
    rng = np.random.default_rng(0)
    detector = sg.SkellamNullDetector(dispersion=0.5, basepoint=False).fit(rng.poisson(200, (500, 6)), np.zeros(500))
    assert not detector.predict(rng.poisson(200, (500, 6))).any()


def test_p_values_allow_for_noise_that_was_learned_from_few_patients():
    rng = np.random.default_rng(0)
    fits = (sg.SkellamNullDetector().fit(steady(rng, 2), np.zeros(2)) for _ in range(60))
    assert np.mean([detector.pvalues(steady(rng, 100))["12"] <= 0.01 for detector in fits]) <= 0.01
