import io

import numpy as np
import pytest
from cohorts import draw_table, one_patient, risk_cohort, trajectories
from matplotlib import rc_context
from sklearn.utils import estimator_html_repr

import sksig_ctdna as sg

ODD = r"_<b>$\oops$ & 5%"


def drawn_text(display):
    with rc_context({"svg.fonttype": "none"}):
        display.figure_.savefig(svg := io.StringIO(), format="svg")
    return svg.getvalue().replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


@pytest.mark.parametrize("options", [{}, {"log": True, "scale_time": False}, {"basepoint": True}], ids=str)
def test_the_shaded_area_is_the_levy_area(options):
    X = one_patient([0, 10, 40, 50], [5, 30, 2, 20])
    display = sg.plot.LevyAreaDisplay.from_estimator(sg.LevyAreaTransformer(**options).fit(X), X, patient=0)

    def area(shading):
        return sum(abs(np.trapezoid(*path.vertices.T[::-1])) for path in shading.get_paths())

    positive, negative = map(area, display.ax_.collections)
    assert positive - negative == pytest.approx(display.area)


def test_axes_have_their_units():
    table = draw_table(40)
    X = sg.to_trajectories(
        table, patient=table.columns[0], time="day", values="count", unit="hGE/mL", time_unit="weeks"
    )
    lines = sg.plot.TrajectoryDisplay.from_estimator(sg.SkellamNullDetector().fit(X), X).ax_
    area = sg.plot.LevyAreaDisplay.from_estimator(sg.LevyAreaTransformer(scale_time=False).fit(X), X, patient=3).ax_
    assert (lines.get_xlabel(), area.get_xlabel()) == ("Time (days)", "Time since first draw (days)")
    assert lines.get_ylabel() == area.get_ylabel() == "count (hGE/mL)"


def test_users_labels_stay_text():
    table, (patients, y) = draw_table(40).rename(columns={"count": ODD}), risk_cohort(40)
    X, labels = trajectories(table, ODD), np.arange(40) % 2
    both = trajectories(table, [ODD, "depth"])
    comparison = sg.evaluation.compare({"a": sg.evaluation.ThresholdRule(), ODD: sg.SkellamNullDetector()}, X, labels)
    displays = [
        sg.plot.TrajectoryDisplay.from_estimator(sg.SkellamNullDetector().fit(X), X),
        sg.plot.LevyAreaDisplay.from_estimator(sg.LevyAreaTransformer().fit(X), X, patient=3),
        sg.plot.NullFitDisplay.from_estimator(sg.SkellamNullDetector().fit(both), both),
        sg.plot.ComparisonDisplay.from_comparison(comparison),
        sg.plot.SwimmerDisplay.from_alarms(X, sg.to_outcome(labels, np.full(40, 2000)), event_name=ODD),
        incidence := sg.plot.CumulativeIncidenceDisplay.from_groups(y, patients["sex"].replace("f", ODD)),
    ]
    assert all(ODD in drawn_text(display) for display in displays)
    assert len(incidence.ax_.get_legend().texts) == 2
    assert "<b>$" not in estimator_html_repr(sg.PatternRiskGrouper(strata=ODD)) + estimator_html_repr(
        sg.SignatureTransformer().fit(X)
    )
