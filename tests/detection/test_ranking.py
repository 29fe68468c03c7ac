import numpy as np
import pytest

from sksig_ctdna.detection._ranking import Ranking


def pvalues(references, scores):
    return np.exp(Ranking.of(np.array(references, float)).log_p(np.array(scores, float)))


def test_ranks_worked_by_hand():
    # Below all, tied with two, halfway from those to the next, and at the last two references.
    np.testing.assert_allclose(pvalues([1, 1, 3, 5], [0.5, 1, 2, 3, 5]), np.array([5, 5, 2.5, 2, 1]) / 5, rtol=1e-6)


def test_without_references_the_model_decides():
    np.testing.assert_allclose(pvalues([], [0, 3]), np.exp([0, -3]))


def test_past_references_that_are_all_alike_the_heavier_tail_decides():
    # At 6 that is the null distribution's, and at 20 the Pareto tail of 9.9 excesses with the least scale.
    expected = [1, 0.01, np.exp(-6), 0.01 * (1 + np.log(21)) ** -8.9]
    np.testing.assert_allclose(pvalues(np.zeros(99), [0, 1, 6, 20]), expected, rtol=1e-6)


@pytest.mark.parametrize("n", [1, 5, 30, 300])
def test_p_values_never_rise_with_the_score(n):
    references = np.sort(np.random.default_rng(n).exponential(3, n).round())
    assert (np.diff(pvalues(references, np.linspace(0, 100, 1001))) <= 1e-12).all()


@pytest.mark.parametrize("alpha", [0.05, 0.002])
@pytest.mark.parametrize("tail", ["exponential", "Pareto"])
def test_alpha_holds_within_the_ranks_and_past_them(tail, alpha):
    rng = np.random.default_rng(0)
    scores = rng.exponential(2, (1500, 1100)) if tail == "exponential" else rng.pareto(2, (1500, 1100))
    rejected = np.mean([pvalues(np.sort(row[:100]), row[100:]) <= alpha for row in scores])
    assert 0.4 * alpha <= rejected <= (1.05 if alpha > 0.01 else 1.25) * alpha
