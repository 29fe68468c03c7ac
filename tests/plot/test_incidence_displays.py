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


def numbers_at_risk(display):
    display.figure_.canvas.draw()
    return [(text.xy[0], int(text.get_text())) for text in display.ax_.texts if text.get_text().isdigit()]


def test_incidence_curves_and_numbers_at_risk():
    X, y = risk_cohort()
    grouper = sg.PatternRiskGrouper(n_permutations=99, random_state=0).fit(X, y)
    display, top = sg.plot.CumulativeIncidenceDisplay.from_estimator(grouper, X, y), y[grouper.predict(X) == 2]
    times, heights = display.ax_.lines[-1].get_data()
    np.testing.assert_allclose(heights, sg.stats.cumulative_incidence(top).evaluate(times))
    ticks = [tick for tick in display.ax_.get_xticks() if tick <= y["duration"].max()]
    assert numbers_at_risk(display)[-len(ticks) :] == [(tick, np.sum(top["duration"] >= tick)) for tick in ticks]


@pytest.mark.parametrize("kind", ["KaplanMeierDisplay", "CumulativeIncidenceDisplay"])
def test_numbers_at_risk_follow_the_axis(kind):
    X, y = risk_cohort()
    display = getattr(sg.plot, kind).from_groups(y, X["sex"], times=[0, 2])
    for ticks in ([0, 2], [0, 0.5, 1, 1.5, 3], [1]):
        if ticks != [0, 2]:
            display.ax_.set(xticks=ticks, xlim=(0, 3))
        groups = [y[X["sex"] == sex] for sex in display.curves]
        assert numbers_at_risk(display) == [(t, np.sum(group["duration"] >= t)) for group in groups for t in ticks]


def test_kaplan_meier_curves_and_their_test_are_for_any_event():
    X, y = risk_cohort()
    display = sg.plot.KaplanMeierDisplay.from_groups(y, X["sex"])
    any_event = sg.to_outcome(y["event"] > 0, y["duration"])
    times, heights = display.ax_.lines[0].get_data()
    np.testing.assert_allclose(heights, sg.stats.kaplan_meier(y[X["sex"] == min(X["sex"])]).evaluate(times))
    assert display.pvalue == sg.stats.logrank_test(any_event, X["sex"]).pvalue
    everyone = sg.plot.KaplanMeierDisplay.from_groups(sg.to_outcome([1, 1, 1], [2, 5, 9]))
    assert everyone.pvalue is None
    assert "all, median 5" in drawn_text(everyone)


def test_a_forest_plot_shows_ratios_and_the_interaction():
    X, y = sg.datasets.load_pbcseq()
    table = sg.stats.cox(y, X[["age", "sex"]], event_of_interest=2)
    assert all(part in drawn_text(sg.plot.HazardRatioDisplay.from_table(table)) for part in ("reference", "1.62 (1.05"))
    effects = sg.stats.treatment_effects(y, X["trt"], X["sex"], event_of_interest=2)
    assert drawn_text(sg.plot.HazardRatioDisplay.from_table(effects)).count("interaction p = 0.61") == 1


def test_with_holdout_the_figure_shows_the_patients_of_the_table():
    X, y = risk_cohort(1000)
    grouper = sg.PatternRiskGrouper(holdout=0.4, random_state=0).fit(X, y)
    display = sg.plot.CumulativeIncidenceDisplay.from_estimator(grouper, time_unit="years", event_name="relapse")
    drawn = [(curve.at_risk(0), curve.evaluate(grouper.horizon_)) for curve in display.curves.values()]
    np.testing.assert_allclose(drawn, grouper.groups_[["patients", "incidence"]])
    assert display.pvalue == grouper.tests_["pvalue"].iloc[0]
    for text in ("400 held-out patients", "Gray's test: p < 0.001", "Time (years)", "incidence of relapse"):
        assert text in drawn_text(display)
    everyone = sg.plot.CumulativeIncidenceDisplay.from_estimator(grouper, X, y)
    assert (sum(curve.at_risk(0) for curve in everyone.curves.values()), everyone.pvalue) == (1000, None)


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
