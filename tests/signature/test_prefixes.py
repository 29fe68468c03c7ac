import itertools

import naive
import numpy as np
import pytest
from cohorts import draw_table, trajectories

from sksig_ctdna.signature import prefix_signatures

WORDS = [word for length in (1, 2, 3) for word in itertools.product(range(3), repeat=length)]


@pytest.mark.parametrize("half_life", [np.inf, 200])
def test_each_prefix_has_the_signature_of_the_path_so_far(half_life):
    table = draw_table(21, draws=(1, 6), depth_sd=0.3)
    expected = []
    for _, patient in table.groupby("id"):
        for stop in range(1, len(patient) + 1):
            path = patient[["day", "count", "depth"]].to_numpy(float)[:stop]
            if np.isfinite(half_life):
                path[:, 0] = half_life / np.log(2) * 2 ** ((path[:, 0] - path[-1, 0]) / half_life)
            expected.append(naive.flatten(naive.signature(path, 3)))
    draws = trajectories(table, ["count", "depth"]).array.draws
    np.testing.assert_allclose(prefix_signatures(draws, WORDS, half_life), expected, rtol=1e-9, atol=1e-5)
