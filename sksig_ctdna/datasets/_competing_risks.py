"""A cohort with planted risk groups."""

from typing import Any

import numpy as np
import pandas as pd

from .._core.parameters import check_flags, check_integer, check_positive, make_rng
from .._core.types import Seed
from ..cohort import to_outcome

# Per year, in the low-risk group.
_RELAPSE_RATE = 0.015
_DEATH_RATE = 0.012


def make_competing_risks(
    n_patients: int = 1060,
    *,
    hazard_ratios: tuple[float, float] = (2.5, 7.0),
    return_groups: bool = False,
    random_state: Seed = None,
) -> tuple[Any, ...]:
    """Simulate children with leukaemia, in risk groups shaped like those that Korepanova and Kuznetsov report.

    There are three warning signs: ``age >= 6``, ``wbc > 100`` and ``cns`` involvement. Children with none are at low
    risk of relapse. Those aged 6 or more with either of the other two are at high risk, and the rest at medium risk.
    The other six features are noise. Event 1 is relapse and event 2 is death in remission; times are in years.

    Parameters
    ----------
    n_patients : int
    hazard_ratios : pair of float
        Of relapse in the medium and high groups, against the low. (1, 1) gives pure noise.
    return_groups : bool
        Also return each patient's true group: 0, 1 or 2.
    random_state : int, RandomState, Generator or None

    Returns
    -------
    X : DataFrame
        Four numeric and five nominal features.
    y : outcome
    groups : array, if `return_groups`

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> X, y = sg.datasets.make_competing_risks(random_state=0)
    >>> X.shape
    (1060, 9)
    """
    n, rng = check_integer("n_patients", n_patients, 1), make_rng(random_state)
    check_flags(return_groups=return_groups)
    if np.shape(hazard_ratios) != (2,):
        raise ValueError(f"hazard_ratios must be two numbers, for the medium and high groups; got {hazard_ratios!r}.")
    ratios = np.array([1, *(check_positive("hazard_ratios", ratio) for ratio in hazard_ratios)])
    X = pd.DataFrame(
        {
            "age": np.minimum(1 + rng.gamma(1.3, 3.4, n), 17.9).round(1),
            "wbc": (0.5 + rng.lognormal(3.4, 1.2, n)).round(1),
            "liver_cm": rng.poisson(3, n),
            "spleen_cm": rng.poisson(2.5, n),
            "sex": rng.choice(["f", "m"], n),
            "cns": rng.random(n) < 0.1,
            "mediastinal_mass": rng.random(n) < 0.15,
            "lineage": rng.choice(["common", "pre-B", "T"], n, p=[0.6, 0.25, 0.15]),
            "region": rng.choice(["north", "south", "east"], n),
        }
    )
    groups = (X["age"] >= 6).to_numpy(int) + ((X["wbc"] > 100) | X["cns"]).to_numpy(int)
    relapse, death = rng.exponential(1 / (_RELAPSE_RATE * ratios[groups])), rng.exponential(1 / _DEATH_RATE, n)
    times = np.column_stack([rng.uniform(3, 10, n), relapse, death])
    y = to_outcome(times.argmin(axis=1), times.min(axis=1), censored=0)
    return (X, y, groups) if return_groups else (X, y)
