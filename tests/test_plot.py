import io

import numpy as np
import pytest
from cohorts import draw_table, labelled, one_patient, risk_cohort, trajectories
from matplotlib import rc_context
from sklearn.utils import estimator_html_repr

import sksig_ctdna as sg

ODD = r"_<b>$\oops$ & 5%"


def drawn_text(display):
    with rc_context({"svg.fonttype": "none"}):
        display.figure_.savefig(svg := io.StringIO(), format="svg")
    return svg.getvalue().replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def test_alarms_are_marked_where_they_were_raised():
    X = np.array([[10, 11, 80, 90], [0, 0, 0, 0]])
    display = sg.plot.TrajectoryDisplay.from_estimator(sg.SkellamNullDetector(dispersion=0).fit(X), X)
    assert [line.get_xydata().tolist() for line in display.ax_.lines if line.get_marker() == "^"] == [[[2, 80]]]
    assert "malignant at last draw (1)" in drawn_text(display)


@pytest.mark.parametrize("options", [{}, {"log": True, "scale_time": False}, {"basepoint": True}], ids=str)
def test_the_shaded_area_is_the_levy_area(options):
    X = one_patient([0, 10, 40, 50], [5, 30, 2, 20])
    display = sg.plot.LevyAreaDisplay.from_estimator(sg.LevyAreaTransformer(**options).fit(X), X, patient=0)

    def area(shading):
        return sum(abs(np.trapezoid(*path.vertices.T[::-1])) for path in shading.get_paths())

    positive, negative = map(area, display.ax_.collections)
    assert positive - negative == pytest.approx(display.area)


@pytest.mark.parametrize("null", ["conditional", "conformal", "pooled", "permutation", "skellam"])
def test_the_null_fit_shows_which_laws_fit(null):
    X, y = labelled(2000, malignant=0, cv=0.3, level=(100, 200))
    display = sg.plot.NullFitDisplay.from_estimator(sg.SkellamNullDetector(null=null).fit(X, y), X, coefficient="12")
    assert (abs(display.observed.std() / display.null.std() - 1) < 0.12) == (null != "skellam")


def test_incidence_curves_and_numbers_at_risk():
    X, y = risk_cohort()
    grouper = sg.PatternRiskGrouper(n_permutations=99, random_state=0).fit(X, y)
    display, top = sg.plot.CumulativeIncidenceDisplay.from_estimator(grouper, X, y), y[grouper.predict(X) == 2]
    times, heights = display.ax_.lines[-1].get_data()
    np.testing.assert_allclose(heights, sg.stats.cumulative_incidence(top).evaluate(times))
    ticks = display.ax_.get_xticks()
    assert [int(text.get_text()) for text in display.ax_.texts[-len(ticks) :]] == [
        np.sum(top["duration"] >= t) for t in ticks
    ]


def test_the_preselection_curve_shows_its_cutoff():
    grouper = sg.PatternRiskGrouper(preselection="difference", cutoff=0.3, n_permutations=19).fit(*risk_cohort(200))
    passing = np.sum(grouper.preselection_["difference"].values >= 0.3)
    assert f"cut-off 0.3: {passing:,} of {grouper.n_descriptions_:,} pass" in drawn_text(
        sg.plot.PreselectionDisplay.from_estimator(grouper)
    )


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
