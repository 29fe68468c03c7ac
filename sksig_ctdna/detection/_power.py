"""Power, for planning a study."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from .._core.parameters import check_integer, check_number, check_positive, check_probability, make_rng
from .._core.types import Seed
from ._detector import SkellamNullDetector

MAX_DRAWS = 200
_LARGEST_MEAN = 1e12


def detection_power(
    n_draws: Any = 7,
    *,
    spacing: Any = 90,
    level: Any = 100,
    cv: Any = 0,
    between_cv: Any = 0,
    growth_rate: Any = 0.004,
    tumour_share: Any = 0.05,
    detector: SkellamNullDetector | None = None,
    n_patients: int = 4000,
    random_state: Seed = 0,
) -> pd.DataFrame:
    """Simulate the sensitivity of one test at the last draw, for every combination of the settings.

    A patient's mean count is ``level * (1 + tumour_share * exp(growth_rate * t))``. Each setting is a number or a
    list of them.

    Parameters
    ----------
    n_draws : int or list
        From 2 to 200.
    spacing : float or list
        The time between draws.
    level : float or list
        The mean benign count in a draw.
    cv : float or list
        The biological noise, as a coefficient of variation. 0 gives Poisson counts.
    between_cv : float or list
        How much `level` differs between patients, as a coefficient of variation. At 0 every benign patient has the
        same level, which flatters the test of the level. If it is unknown, pass a detector with ``basepoint=False``.
    growth_rate : float or list
        Per unit of time.
    tumour_share : float or list
        What the tumour sheds at the first draw, relative to `level`.
    detector : SkellamNullDetector, optional
        Sets alpha, the coefficients and the rest. It is fitted on `n_patients` simulated benign patients.
    n_patients : int
    random_state : int, RandomState, Generator or None

    Returns
    -------
    DataFrame
        A row per combination: the settings, ``sensitivity`` and its ``standard_error``.

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> sg.detection_power([4, 8], between_cv=1)["sensitivity"].round(1).tolist()
    [0.1, 0.7]
    """
    check_integer("n_patients", n_patients, 100)
    settings: dict[str, list[Any]] = {
        "n_draws": [check_integer("n_draws", value, 2, MAX_DRAWS) for value in np.ravel(n_draws)],
        "spacing": [check_positive("spacing", value) for value in np.ravel(spacing)],
        "level": [check_positive("level", value) for value in np.ravel(level)],
        "cv": [check_number("cv", value, 0, 10) for value in np.ravel(cv)],
        "between_cv": [check_number("between_cv", value, 0, 10) for value in np.ravel(between_cv)],
        "growth_rate": [check_number("growth_rate", value) for value in np.ravel(growth_rate)],
        "tumour_share": [check_positive("tumour_share", value) for value in np.ravel(tumour_share)],
    }
    detector = SkellamNullDetector() if detector is None else clone(detector).set_params(pos_label=None)
    seed = int(make_rng(random_state).integers(2**32))
    rows = list(product(*settings.values()))
    table = pd.DataFrame(rows, columns=list(settings))
    table["sensitivity"] = power = np.array([_sensitivity(detector, n_patients, seed, *row) for row in rows])
    table["standard_error"] = np.sqrt(power * (1 - power) / n_patients)
    return table


def draws_needed(sensitivity: float = 0.8, *, max_draws: int = 30, **settings: Any) -> int:
    """Return the fewest draws that reach a sensitivity.

    Parameters
    ----------
    sensitivity : float
    max_draws : int
        If this many are not enough, a ValueError says what they reach.
    **settings
        As for `detection_power`. Where one is a list, the target must be met for all its values.

    Returns
    -------
    int

    Examples
    --------
    >>> import sksig_ctdna as sg
    >>> sg.draws_needed(0.8, spacing=180, between_cv=1)
    5
    """
    check_probability("sensitivity", sensitivity)
    for n_draws in range(2, check_integer("max_draws", max_draws, 2, MAX_DRAWS) + 1):
        if (reached := detection_power(n_draws, **settings)["sensitivity"].min()) >= sensitivity:
            return n_draws
    raise ValueError(f"max_draws={max_draws} gives a sensitivity of {reached:.2f}, short of {sensitivity:g}.")


def _sensitivity(detector: SkellamNullDetector, n_patients: int, seed: int, n_draws: int, *settings: float) -> float:
    spacing, level, cv, between_cv, growth_rate, tumour_share = settings
    rng, shape = np.random.default_rng(seed), (2, n_patients, n_draws)
    tumour = np.exp(np.minimum(np.log(level * tumour_share) + growth_rate * spacing * np.arange(n_draws), 50))
    spread = np.sqrt(np.log1p(between_cv**2))
    baselines = rng.lognormal(-(spread**2) / 2, spread, (2, n_patients, 1))
    means = np.minimum(baselines * (level + np.array([0, 1])[:, None, None] * tumour), _LARGEST_MEAN)
    benign, malignant = rng.poisson(means * (rng.gamma(cv**-2, cv**2, shape) if cv else 1), shape)
    return float(detector.fit(benign, np.zeros(n_patients, int)).predict(malignant).mean())
