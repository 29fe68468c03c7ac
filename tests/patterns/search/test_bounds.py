import numpy as np
import pytest

from sksig_ctdna.patterns.search._bounds import round_bounds, roundest_between


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (3, 4, 3),
        (0.000117, 0.000124, 0.00012),
        (-0.3, 0.2, 0),
        (97.2, 131, 100),
        (-2.51, -2.5, -2.51),
        (61, 68, 65),
        (0.1, 0.11, 0.1),
        (1, 1 + 2e-16, 1),
        (1e-300, 3e-300, 2e-300),
    ],
)
def test_the_roundest_number(low, high, expected):
    assert roundest_between(low, high) == expected


@pytest.mark.parametrize("n_bins", [4, 10, 16])
def test_bounds_are_round_and_near_the_quantiles(n_bins):
    values = np.random.default_rng(0).lognormal(3, 1, 2000)
    bounds = round_bounds(values, n_bins)
    np.testing.assert_allclose((values <= bounds[:, None]).mean(axis=1), np.arange(1, n_bins) / n_bins, atol=0.049)
    assert (bounds == bounds.round()).all()


def test_no_bound_parts_values_that_differ_by_rounding():
    values = np.r_[np.linspace(0, 0.29, 49), 0.3, 0.1 + 0.2, np.linspace(0.31, 0.6, 49)]
    for n_bins in (2, None):
        assert 0.3 not in round_bounds(values, n_bins)


@pytest.mark.parametrize("n_bins", [10, 16, None])
def test_rounding_error_in_the_values_does_not_show_in_the_bounds(n_bins):
    for seed in range(20):
        first, second, third = np.random.default_rng(seed).integers(-10, 10, (3, 300)) / 20
        values = first + second - third
        bounds = round_bounds(values, n_bins)
        np.testing.assert_array_equal(bounds, bounds.round(3))
        np.testing.assert_array_equal(values <= bounds[:, None], values.round(3) <= bounds[:, None])
