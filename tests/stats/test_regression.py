import numpy as np
from sklearn.linear_model import PoissonRegressor

from sksig_ctdna.stats import fit_ridge


def test_ridge_poisson_against_scikit_learn():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 3))
    counts = rng.poisson(np.exp(X @ [2.0, -1.0, 0.0]))

    def likelihood(coefficients):
        mean = np.exp(X @ coefficients)
        return counts @ X @ coefficients - mean.sum(), (counts - mean) @ X, (X.T * mean) @ X

    expected = PoissonRegressor(alpha=5 / 300, fit_intercept=False, tol=1e-12).fit(X, counts).coef_
    np.testing.assert_allclose(fit_ridge(likelihood, np.full(3, 5.0))[0], expected, atol=1e-6)
