import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline

import sksig_ctdna as sg

X, y = sg.datasets.load_pbcseq()
MODEL = sg.DynamicRiskModel(730, event_of_interest=2).fit(X[100:], y[100:])
VALIDATION = sg.evaluation.validate(MODEL, X[:100], y[:100], cv="prefit")


@pytest.mark.parametrize(
    ("display", "expected"),
    [
        (sg.plot.TimeDependentAUCDisplay, VALIDATION.auc["auc"]),
        (sg.plot.BrierScoreDisplay, VALIDATION.brier["brier"]),
        (sg.plot.CalibrationDisplay, VALIDATION.calibration.set_index("predicted")["observed"]),
        (sg.plot.NetBenefitDisplay, VALIDATION.net_benefit["net_benefit"]),
    ],
)
def test_a_validation_display_draws_its_table(display, expected):
    ax = display.from_estimator(MODEL, X[:100], y[:100]).ax_
    (line,) = (line for line in ax.lines if line.get_label() == "model (95% CI)")
    np.testing.assert_allclose(line.get_xydata()[:50], expected.reset_index()[:50])
    assert "days" in ax.get_xlabel()


def test_one_patients_draws_stand_above_their_risk():
    display = sg.plot.DynamicRiskDisplay.from_estimator(
        make_pipeline("passthrough", MODEL), X, y, patient=11, marker="albumin"
    )
    np.testing.assert_allclose(
        display.risk_ax_.lines[0].get_xydata(), MODEL.risk_at_each_draw(X).loc[11, "risk"].reset_index()
    )
    np.testing.assert_allclose(display.levels_ax_.lines[0].get_ydata(), X["labs"][11].to_frame()["albumin"])
    assert display.end == (y["duration"][10], "event")
    display.figure_.canvas.draw()
    assert display.risk_ax_.bbox.y1 < display.levels_ax_.bbox.y0 < display.levels_ax_.bbox.y1 < display.figure_.bbox.y1


def test_zeros_stay_in_view_and_labels_stay_text():
    levels = pd.Series([0, 0.01, 50], [0, 30, 60], name="$x^$")
    risks = pd.DataFrame({"risk": 0.2, "lower": 0.1, "upper": 0.3}, pd.Index(levels.index, name="Time"))
    display = sg.plot.DynamicRiskDisplay(levels, risks, title="$a_$").plot()
    display.figure_.canvas.draw()
    assert display.levels_ax_.get_ylim()[0] <= 0
