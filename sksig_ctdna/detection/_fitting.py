"""The steps of a detector's fit: reference series, nulls, calibration, and the shares of alpha."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .._core.types import Bools, Floats, Ints
from ..cohort import Draws
from ._calibration import Calibration
from ._coefficients import grouped, parse_coefficients
from ._level import LevelTest
from ._looks import least_p
from ._model import CalibratedTest, DetectionModel
from ._references import reference_series
from ._rise import RiseTest
from .nulls import NullSettings, are_counts, learn_null

# A larger cohort is sampled. With this many patients, the false-alarm rate at alpha = 5% has a standard error of 0.35%.
_MOST_PATIENTS = 4000
# P-values by simulation cost far more than those by formula.
_MOST_SIMULATED = 400
# The share of alpha for a test that finds far more than the others. They keep the rest, so none is switched off.
_MAIN_SHARE = 0.95
# Shares are judged by the mean sensitivity over false-alarm rates up to this: the partial area under the ROC curve.
_LOW_FALSE_ALARMS = 0.1


class Settings(NamedTuple):
    """The detector's parameters, checked."""

    coefficients: Sequence[str]
    null: NullSettings
    windows: tuple[int, ...]
    correction: str
    tests_level: bool
    n_looks: int | None


def fit_model(settings: Settings, draws: Draws, benign: Bools | None) -> DetectionModel:
    """Learn from a cohort, of which the benign patients may be known."""
    names, by_markers = parse_coefficients(settings.coefficients, draws.markers)
    rng = np.random.default_rng(settings.null.simulation.seed)
    simulated = settings.null.name == "permutation" or not all(
        group.linear for words in by_markers.values() for _, group in grouped(list(words.values()))
    )

    def sample(patients: Ints) -> Draws:
        most = _MOST_SIMULATED if simulated else _MOST_PATIENTS
        return draws.take(patients if len(patients) <= most else np.sort(rng.choice(patients, most, replace=False)))

    candidates = sample(np.arange(len(draws)) if benign is None else np.flatnonzero(benign))
    malignant = sample(np.arange(0) if benign is None else np.flatnonzero(~benign))
    tests = [
        _rise(settings, markers, words, draws, candidates, benign is not None) for markers, words in by_markers.items()
    ]
    markers = sorted({marker for used in by_markers for marker in used}) if settings.tests_level else []
    tests += [test for marker in markers if (test := _level(settings, marker, draws, candidates, malignant))]
    even = np.full((2, len(tests)), 1 / len(tests))
    model = DetectionModel(tuple(names), tuple(tests), settings.correction, benign is not None, even)
    if not len(malignant) or len(tests) == 1 or settings.null.name == "skellam":
        return model
    return replace(model, shares=np.array([_best_shares(model, malignant, monitored) for monitored in (False, True)]))


def _rise(
    settings: Settings,
    markers: tuple[int, ...],
    words: dict[int, str],
    everyone: Draws,
    candidates: Draws,
    benign: bool,
) -> CalibratedTest:
    references = reference_series(own := candidates.select(markers), benign)
    groups = [group for _, group in grouped(list(words.values()))]
    null = learn_null(settings.null, groups, everyone.select(markers), references)
    published = settings.null.name == "skellam"
    if published or (settings.null.dispersion is not None and not benign):  # the user has stated the noise
        references = references.take(np.arange(0))
    windows = () if published or len(markers) > 1 else settings.windows
    longest = int(own.lengths.max()) if len(references) else None
    test = RiseTest(tuple(words.values()), null, windows, settings.correction, longest)
    calibration = Calibration.of(test.score, references, everyone.select(markers), settings.n_looks)
    return CalibratedTest(markers, test, calibration, tuple(words))


def _level(settings: Settings, marker: int, everyone: Draws, benign: Draws, malignant: Draws) -> CalibratedTest | None:
    """Return the test of a marker's level that finds most malignant patients."""
    everyone, benign = everyone.select([marker]), benign.select([marker])
    if len(benign := benign.take(np.flatnonzero(benign.lengths))) < 2:  # one patient shows nothing of how levels differ
        return None
    tests = [
        CalibratedTest((marker,), test, Calibration.of(test.score, benign, everyone, settings.n_looks, lookback=2))
        for test in LevelTest.candidates(benign, everyone.has_exposure and are_counts(everyone))
    ]

    def found(test: CalibratedTest) -> float:
        return _partial_area(least_p(malignant, test.log_p(malignant, monitored=True, best_case=False)))

    return max(tests, key=found) if len(malignant) and len(tests) > 1 else tests[0]


def _best_shares(model: DetectionModel, malignant: Draws, monitored: bool) -> Floats:
    """Choose between even shares and most of alpha for any one test."""
    log_p, n_tests = model.log_p(malignant, monitored), len(model.tests)

    def found(shares: Floats) -> float:
        adjusted = replace(model, shares=shares[None]).combine(log_p)
        return _partial_area(least_p(malignant, adjusted) if monitored else np.exp(adjusted))

    uneven = max(np.where(np.eye(n_tests), _MAIN_SHARE, (1 - _MAIN_SHARE) / (n_tests - 1)), key=found)
    # Among many markers, one's references are quiet by chance, and favouring it would raise the false alarms. So it
    # must win by about the largest of that many sampling errors.
    least_gain = np.sqrt(np.log(n_tests / 2) / max(len(model.tests[-1].calibration.final.scores), 1))
    best: Floats = uneven if found(uneven) > found(model.shares[0]) + least_gain else model.shares[0]
    return best


def _partial_area(p: Floats) -> float:
    """Return the mean sensitivity over the low false-alarm rates, given the p-values of malignant patients."""
    return round(float(np.maximum(1 - p / _LOW_FALSE_ALARMS, 0).mean()), 9)
