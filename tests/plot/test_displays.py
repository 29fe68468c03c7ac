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
        incidence := sg.plot.CumulativeIncidenceDisplay.from_groups(y, patients["sex"].replace("f", ODD)),
    ]
    assert all(ODD in drawn_text(display) for display in displays)
    assert len(incidence.ax_.get_legend().texts) == 2
    assert "<b>$" not in estimator_html_repr(sg.PatternRiskGrouper(strata=ODD)) + estimator_html_repr(
        sg.SignatureTransformer().fit(X)
    )
