import numpy as np
import pytest

import sksig_ctdna as sg


@pytest.mark.parametrize(
    ("event", "median"),
    [([1, 1, 1, 1], 2.5), ([1, 1, 0, 1], 4), ([1, 1, 0, 0], 4), ([1, 0, 1, 0], 3), ([1, 0, 0, 0], np.nan)],
)
def test_a_median_is_the_middle_of_a_stretch_at_one_half(event, median):
    assert sg.stats.kaplan_meier(sg.to_outcome(event, [1, 2, 3, 6], censored=0)).median == pytest.approx(
        median, nan_ok=True
    )


def test_after_follow_up_the_curve_is_unknown_unless_it_has_reached_zero():
    open_ended, closed = (sg.stats.kaplan_meier(sg.to_outcome([1, 0, last], [1, 2, 3])) for last in (0, 2))
    np.testing.assert_allclose(open_ended.evaluate([0, 3, 4]), [1, 2 / 3, np.nan])
    np.testing.assert_allclose(closed.evaluate([0, 3, 4]), [1, 0, 0])
    assert open_ended.censored_times.tolist() == [2, 3]


def test_the_logrank_test_counts_only_groups_that_meet():
    y = sg.to_outcome([0, 1, 1, 1, 1], [1, 2, 3, 4, 5], censored=0)
    three, two = sg.stats.logrank_test(y, list("abcbc")), sg.stats.logrank_test(y[1:], list("bcbc"))
    assert (three.df, three.statistic) == (1, pytest.approx(two.statistic))
    with pytest.raises(sg.stats.UndefinedTestError, match="at no event are two groups at risk"):
        sg.stats.logrank_test(y, list("abbbb"))
