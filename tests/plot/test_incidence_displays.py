import io

import numpy as np
import pytest
from cohorts import risk_cohort
from groupers import published
from matplotlib import rc_context

import sksig_ctdna as sg


def drawn_text(display):
    with rc_context({"svg.fonttype": "none"}):
        display.figure_.savefig(svg := io.StringIO(), format="svg")
    return svg.getvalue().replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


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


def test_with_holdout_the_figure_shows_the_patients_of_the_table():
    X, y = risk_cohort(1000)
    grouper = sg.PatternRiskGrouper(holdout=0.4, random_state=0).fit(X, y)
    for data in ((), (X, y)):
        display = sg.plot.CumulativeIncidenceDisplay.from_estimator(
            grouper, *data, time_unit="years", event_name="relapse"
        )
        drawn = [(curve.at_risk(0), curve.evaluate(grouper.horizon_)) for curve in display.curves.values()]
        np.testing.assert_allclose(drawn, grouper.groups_[["patients", "incidence"]])
        assert display.pvalue == grouper.tests_["pvalue"].iloc[0]
        for text in ("400 held-out patients", "Gray's test: p < 0.001", "Time (years)", "incidence of relapse"):
            assert text in drawn_text(display)


def test_grays_p_is_shown_only_where_it_is_valid():
    (X, y), (new, new_y) = risk_cohort(), risk_cohort(seed=1)
    grouper, displays = sg.PatternRiskGrouper(random_state=0).fit(X, y), sg.plot.CumulativeIncidenceDisplay
    for data, options in (((), {}), ((X, y), {"new_patients": True}), ((X[:500], y[:500]), {})):
        text = drawn_text(displays.from_estimator(grouper, *data, **options))
        assert "Optimistic" in text
        assert "Gray" not in text
    expected = sg.stats.gray_test(new_y, grouper.predict(new)).pvalue
    assert displays.from_estimator(grouper, new, new_y, new_patients=True).pvalue == pytest.approx(
        expected, rel=1e-9, abs=0
    )
    assert displays.from_groups(y, X["sex"]).pvalue == sg.stats.gray_test(y, X["sex"]).pvalue
    assert displays.from_groups(y, X["sex"], test=False).pvalue is None


def test_the_preselection_curve_shows_its_cutoff():
    grouper = published(preselection="difference", cutoff=0.3).fit(*risk_cohort(200))
    passing = np.sum(grouper.preselection_["difference"].values >= 0.3)
    assert f"cut-off 0.3: {passing:,} of {grouper.n_descriptions_:,} pass" in drawn_text(
        sg.plot.PreselectionDisplay.from_estimator(grouper)
    )
