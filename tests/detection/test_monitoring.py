import numpy as np
import pandas as pd
import pytest
from cohorts import draw_table, labelled, mean_rates, one_patient, trajectories

import sksig_ctdna as sg

NULLS = ["skellam", "conditional", "conformal", "pooled", "permutation"]


@pytest.mark.parametrize("null", NULLS[1:])
def test_monitoring_holds_alpha_over_a_long_follow_up(null):
    def rates(old, new):
        detector = sg.SkellamNullDetector(null=null, n_simulations=99).fit(*labelled(500, cv=0.2, seed=old))
        X, y = labelled(400, malignant=0.1, draws=(16, 16), cv=0.2, rise=30, seed=new)
        alarmed = detector.monitor(X)["alarm_time"].notna()
        return alarmed[y == 0].mean(), alarmed[y == 1].mean()

    false_alarms, found = mean_rates(rates, 60)
    assert false_alarms <= 0.05
    if null != "permutation":  # whose p-values are too coarse for a share of alpha
        assert found >= 0.9


def test_a_monitored_marker_may_skip_visits():
    table = draw_table(200, draws=(8, 8), rise=np.arange(200) % 2 * 9 + 1).assign(other=50)
    table["count"] = table["count"].where(table.index % 2 == 1)
    both, alone = (
        sg.SkellamNullDetector(coefficients=[word]).fit(X).monitor(X)
        for word, X in (("13", trajectories(table, ["other", "count"])), ("12", trajectories(table)))
    )
    assert alone["alarm_time"].count() > 90
    pd.testing.assert_series_equal(both["alarm_time"], alone["alarm_time"])


@pytest.mark.parametrize("values", ["count", "concentration"])
def test_later_draws_never_change_an_alarm(values):
    detector = sg.SkellamNullDetector().fit(*labelled(500, values=values, cv=0.2))
    table = draw_table(300, draws=(9, 9), cv=0.2, rise=40, seed=1)
    whole, early = (detector.monitor(trajectories(t, values)) for t in (table, table.groupby("id").head(7)))
    assert 20 < early["alarm_time"].count() < whole["alarm_time"].count()
    pd.testing.assert_series_equal(early["alarm_time"], whole["alarm_time"].where(whole["alarm_draw"].fillna(9) <= 7))


def test_the_alarm_time_is_a_date_if_the_draws_have_dates():
    X = one_patient(pd.to_datetime(["2024-01-01", "2024-03-01", "2024-05-05", "2024-09-01"]), [10, 9, 90, 5])
    alarm = sg.SkellamNullDetector(dispersion=0).fit(X).monitor(X).iloc[0]
    assert (alarm["alarm_time"], alarm["alarm_draw"]) == (pd.Timestamp("2024-05-05"), 3)
