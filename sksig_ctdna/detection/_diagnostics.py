"""Checks of a detector against benign patients who took no part in its calibration."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import KFold

from .._core.parameters import check_integer
from .._core.types import Floats
from ..cohort import as_trajectories
from ._detector import SkellamNullDetector
from ._results import by_coefficient
from ._rise import RiseTest

_FOLDS = 5
# If more than this share of their scores equal a reference's, the patients are taken to be those of `fit`. Half or
# more of those match, and new patients hardly ever do.
_SHARE_MATCHING = 0.1
# Enough draws from the null for a smooth histogram, and few enough to bound the memory.
_NULL_ROWS = 350_000


def held_out(
    detector: SkellamNullDetector, X: Any, cv: int | str = "auto"
) -> Iterator[tuple[SkellamNullDetector, pd.Series]]:
    """Yield the benign patients of X in parts, each with a detector that was not calibrated on that part.

    With ``cv="prefit"`` that is the detector itself, and with a number of folds a clone fitted to the other folds.
    ``"auto"`` takes five folds if the detector's reference scores show that it has seen these patients.
    """
    series = as_trajectories(X)
    if cv == "prefit" or (cv == "auto" and not _has_seen(detector, X)):
        yield detector, series
        return
    n_splits = check_integer("cv", min(_FOLDS, len(series)) if cv == "auto" else cv, 2, len(series))
    for train, test in KFold(n_splits, shuffle=True, random_state=0).split(series):
        labels = np.zeros(len(train), int) if detector.model_.labelled else None
        yield clone(detector).set_params(pos_label=None).fit(series.iloc[train], labels), series.iloc[test]


def observed_and_null(detector: SkellamNullDetector, X: Any, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Return the patients' coefficients, and coefficients drawn from the null for the same patients, many times."""
    draws = detector._cohort(X).draws
    repeated = draws.take(np.tile(np.arange(len(draws)), -(-_NULL_ROWS // _FOLDS // len(draws.times))))
    null = by_coefficient(detector.model_, repeated, lambda test, part: test.null_values(part, rng))
    return by_coefficient(detector.model_, draws, RiseTest.values), null


def _has_seen(detector: SkellamNullDetector, X: Any) -> bool:
    draws = detector._cohort(X).draws
    for part in (part for part in detector.model_.tests if isinstance(part.test, RiseTest)):
        scores = part.test.score(draws.select(part.markers))
        scores = np.unique(scores[scores > 0])
        if np.isin(scores, part.calibration.final.scores).sum() > _SHARE_MATCHING * len(scores):
            return True
    return False
