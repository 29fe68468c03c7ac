"""The steps of a detector's fit: reference series, nulls, calibration, and the share of alpha for the level."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .._core.types import Bools, Floats, Ints
from ..cohort import Draws
from ._calibration import Calibration
from ._coefficients import grouped, parse_coefficients
from ._level import LevelTest
from ._model import CalibratedTest, DetectionModel
from ._references import reference_series
from ._rise import RiseTest
from .nulls import NullSettings, are_counts, learn_null

# With this many patients, the false-alarm rate at alpha = 5% has a standard error of 0.35%.
_MOST_PATIENTS = 4000
# P-values by simulation cost far more than those by formula.
_MOST_SIMULATED = 400
# Neither kind of evidence is ever switched off. Of equally good shares the first is taken, so the even one leads.
_LEVEL_SHARES = 0.5, 0.95, 0.05
# Shares are judged by the mean sensitivity over false-alarm rates up to this: the partial area under the ROC curve.
_LOW_FALSE_ALARMS = 0.1


class Settings(NamedTuple):
    """The detector's parameters, checked."""

    coefficients: Sequence[str]
    null: NullSettings
    windows: tuple[int, ...]
    correction: str
    tests_level: bool


def fit_model(settings: Settings, draws: Draws, benign: Bools | None) -> DetectionModel:
    """Learn from a cohort, of which the benign patients may be known."""
    names, by_markers = parse_coefficients(settings.coefficients, draws.markers)
    rng = np.random.default_rng(settings.null.seed)
    simulated = settings.null.name == "permutation" or not all(
        group.linear for words in by_markers.values() for _, group in grouped(list(words.values()))
    )

    def sample(patients: Ints) -> Draws:
        most = _MOST_SIMULATED if simulated else _MOST_PATIENTS
        return draws.take(patients if len(patients) <= most else np.sort(rng.choice(patients, most, replace=False)))

    candidates = sample(np.arange(len(draws)) if benign is None else np.flatnonzero(benign))
    tests = [
        _rise(settings, markers, words, draws, candidates, benign is not None) for markers, words in by_markers.items()
    ]
    markers = sorted({marker for used in by_markers for marker in used}) if settings.tests_level else []
    levels = [test for marker in markers if (test := _level(marker, draws, candidates))]
    model = DetectionModel(tuple(names), (*tests, *levels), settings.correction, benign is not None, (0.0, 0.0))
    if not levels or benign is None:
        return model
    malignant = sample(np.flatnonzero(~benign))
    return replace(model, level_shares=(_best_share(model, malignant, False), _best_share(model, malignant, True)))


def _rise(
    settings: Settings,
    markers: tuple[int, ...],
    words: dict[int, str],
    everyone: Draws,
    candidates: Draws,
    benign: bool,
) -> CalibratedTest:
    references = reference_series(candidates.select(markers), benign)
    groups = [group for _, group in grouped(list(words.values()))]
    null = learn_null(settings.null, groups, everyone.select(markers), references)
    published = settings.null.name == "skellam"
    if published or (settings.null.dispersion is not None and not benign):  # the user vouches for the model
        references = references.take(np.arange(0))
    windows = () if published or len(markers) > 1 else settings.windows
    test = RiseTest(tuple(words.values()), null, windows, settings.correction)
    return CalibratedTest(markers, test, Calibration.of(test.score, references), tuple(words))


def _level(marker: int, everyone: Draws, benign: Draws) -> CalibratedTest | None:
    benign = benign.select([marker])
    if len(benign := benign.take(np.flatnonzero(benign.lengths))) < 2:  # one patient shows nothing of how levels differ
        return None
    test = LevelTest.of(benign, everyone.has_exposure and are_counts(everyone.select([marker])))
    return CalibratedTest((marker,), test, Calibration.of(test.score, benign, lookback=2))


def _best_share(model: DetectionModel, malignant: Draws, monitored: bool) -> float:
    if not len(malignant):
        return _LEVEL_SHARES[0]
    log_p = model.log_p(malignant, monitored)

    def partial_area(share: float) -> float:
        p: Floats = np.exp(replace(model, level_shares=(share, share)).combine(log_p, monitored))
        p = np.minimum.reduceat(p, malignant.offsets[:-1]) if monitored else p
        return round(float(np.maximum(1 - p / _LOW_FALSE_ALARMS, 0).mean()), 9)

    return max(_LEVEL_SHARES, key=partial_area)
