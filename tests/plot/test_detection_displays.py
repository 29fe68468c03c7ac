import io

import numpy as np
import pytest
from cohorts import labelled
from matplotlib import rc_context

import sksig_ctdna as sg


def drawn_text(display):
    with rc_context({"svg.fonttype": "none"}):
        display.figure_.savefig(svg := io.StringIO(), format="svg")
    return svg.getvalue().replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def test_alarms_are_marked_where_they_were_raised():
    X = np.array([[10, 11, 80, 90], [0, 0, 0, 0]])
    display = sg.plot.TrajectoryDisplay.from_estimator(sg.SkellamNullDetector(dispersion=0).fit(X), X)
    assert [line.get_xydata().tolist() for line in display.ax_.lines if line.get_marker() == "^"] == [[[2, 80]]]
    assert "malignant at last draw (1)" in drawn_text(display)


@pytest.mark.parametrize("null", ["conditional", "conformal", "pooled", "permutation", "skellam"])
def test_the_null_fit_shows_which_nulls_fit(null):
    X, y = labelled(2000, malignant=0, cv=0.3, level=(100, 200))
    display = sg.plot.NullFitDisplay.from_estimator(sg.SkellamNullDetector(null=null).fit(X, y), X, coefficient="12")
    assert (abs(display.observed.std() / display.null.std() - 1) < 0.12) == (null != "skellam")


def test_checks_use_patients_outside_the_calibration():
    X, y = labelled(40, malignant=0, values="concentration", cv=0.3)
    detector = sg.SkellamNullDetector(null="conformal").fit(X, y)
    seen, unseen = (sg.plot.NullFitDisplay.from_estimator(detector, X, cv=cv) for cv in ("prefit", "auto"))
    assert not np.allclose(np.sort(seen.observed), np.sort(unseen.observed))
    seen, unseen = (sg.plot.FalseAlarmDisplay.from_estimator(detector, X, cv=cv).pvalues for cv in ("prefit", "auto"))
    assert unseen.min() < 1 / 41 <= seen.min() * (1 + 1e-6)


def test_new_patients_are_checked_against_the_detector_as_it_stands():
    detector = sg.SkellamNullDetector(null="conformal").fit(*labelled(500, malignant=0, cv=0.1))
    noisier, _ = labelled(500, malignant=0, cv=0.5, seed=1)
    display = sg.plot.NullFitDisplay.from_estimator(detector, noisier)
    assert display.observed.std() > 2 * display.null.std()
    assert np.mean(sg.plot.FalseAlarmDisplay.from_estimator(detector, noisier).pvalues <= 0.05) > 0.2
