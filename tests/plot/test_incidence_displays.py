import io

import numpy as np
from cohorts import risk_cohort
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


def test_the_preselection_curve_shows_its_cutoff():
    grouper = sg.PatternRiskGrouper(preselection="difference", cutoff=0.3, n_permutations=19).fit(*risk_cohort(200))
    passing = np.sum(grouper.preselection_["difference"].values >= 0.3)
    assert f"cut-off 0.3: {passing:,} of {grouper.n_descriptions_:,} pass" in drawn_text(
        sg.plot.PreselectionDisplay.from_estimator(grouper)
    )
