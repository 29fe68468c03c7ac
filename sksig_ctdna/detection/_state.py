"""A fitted detector as plain data, and back. The keys are part of the locked format."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._core.parameters import check_choice, check_integer, check_number, check_positive, check_probability
from ..stats import CORRECTIONS
from ._calibration import Calibration, Spending
from ._coefficients import parse_coefficients
from ._level import LevelTest, LogNormal
from ._looks import Looks
from ._model import CalibratedTest, DetectionModel
from ._ranking import Ranking
from ._rise import RiseTest
from .nulls import null_from_state, null_state

State = dict[str, Any]


def model_state(model: DetectionModel, markers: Sequence[str]) -> State:
    """Return all that the answers depend on, with markers and coefficients by name."""
    tests = [
        {
            "markers": [markers[marker] for marker in part.markers],
            "share_in_test": shares[0],
            "share_in_monitor": shares[1],
            **(
                {"rise": _rise_state(part.test, [model.coefficients[column] for column in part.columns])}
                if isinstance(part.test, RiseTest)
                else {"level": _level_state(part.test)}
            ),
            "calibration": _calibration_state(part.calibration),
        }
        for part, shares in zip(model.tests, model.shares.T, strict=True)
    ]
    return {
        "coefficients": model.coefficients,
        "correction": model.correction,
        "labelled": model.labelled,
        "rebound_fall": model.rebound_fall,
        "detectable_power": model.detectable_power,
        "tests": tests,
    }


def model_from_state(state: State, markers: Sequence[str]) -> DetectionModel:
    """Undo `model_state`, and refuse parts that do not fit together."""
    check_choice("correction", state["correction"], CORRECTIONS)
    names, tests = tuple(map(str, state["coefficients"])), []
    for part in state["tests"]:
        used, calibration = tuple(map(markers.index, part["markers"])), _calibration(part["calibration"])
        if not used:
            raise ValueError("one of its tests has no marker")
        if "rise" in part:
            columns = tuple(names.index(term["name"]) for term in part["rise"]["coefficients"])
            tests.append(
                CalibratedTest(used, _rise(part["rise"], len(used), state["correction"]), calibration, columns)
            )
        else:
            check_integer("the number of markers in a test of the level", len(used), 1, 1)
            tests.append(CalibratedTest(used, _level(part["level"]), calibration))
    if not names or sorted(column for test in tests for column in test.columns) != list(range(len(names))):
        raise ValueError("each coefficient must belong to exactly one test")
    uses = "share_in_test", "share_in_monitor"
    shares = np.array([[check_positive(use, part[use]) for part in state["tests"]] for use in uses])
    if not np.allclose(shares.sum(axis=1), 1):
        raise ValueError("the shares of alpha must add up to 1")
    return DetectionModel(
        names,
        tuple(tests),
        state["correction"],
        bool(state["labelled"]),
        shares,
        check_probability("rebound_fall", state["rebound_fall"]),
        check_probability("detectable_power", state["detectable_power"]),
    )


def _rise_state(test: RiseTest, names: list[str]) -> State:
    return {
        "coefficients": [{"name": name, "word": word} for name, word in zip(names, test.words, strict=True)],
        "null": null_state(test.null),
        "windows": test.windows,
        "longest_reference": test.longest_reference,
    }


def _rise(state: State, n_markers: int, correction: str) -> RiseTest:
    words, longest = tuple(term["word"] for term in state["coefficients"]), state["longest_reference"]
    if list(parse_coefficients(words, [""] * n_markers)[1]) != [tuple(range(n_markers))]:
        raise ValueError("the words of a test must read all its markers")
    return RiseTest(
        words,
        null_from_state(state["null"], words, n_markers),
        tuple(check_integer("each of windows", size, 2) for size in state["windows"]),
        correction,
        None if longest is None else check_integer("longest_reference", longest, 1),
    )


def _level_state(test: LevelTest) -> State:
    def benign(levels: LogNormal) -> State:
        return {"floor": levels.floor, "mean": levels.mean, "variance": levels.variance}

    return {
        "count_quantile": test.count_quantile,
        "first_draws": benign(test.first_draws),
        "later_draws": benign(test.later_draws),
    }


def _level(state: State) -> LevelTest:
    def benign(levels: State) -> LogNormal:
        floor = None if levels["floor"] is None else check_positive("floor", levels["floor"])
        return LogNormal(floor, check_number("mean", levels["mean"]), check_positive("variance", levels["variance"]))

    quantile = state["count_quantile"]
    quantile = None if quantile is None else check_probability("count_quantile", quantile)
    return LevelTest(quantile, benign(state["first_draws"]), benign(state["later_draws"]))


def _calibration_state(calibration: Calibration) -> State:
    looks, spending = calibration.looks, calibration.spending
    return {
        "final": _ranking_state(calibration.final),
        "peaks": _ranking_state(calibration.peaks),
        "start": looks.start,
        "reads_baseline": looks.reads_baseline,
        "lookback": looks.lookback,
        "n_looks": spending.n_looks,
        "span": spending.span,
        "pace": spending.pace,
        "inflation": spending.inflation,
        "later_inflation": spending.later_inflation,
    }


def _calibration(state: State) -> Calibration:
    looks = Looks(float(state["start"]), bool(state["reads_baseline"]), check_integer("lookback", state["lookback"], 1))
    spending = Spending(
        None if state["n_looks"] is None else check_integer("n_looks", state["n_looks"], 1),
        check_integer("span", state["span"], 1),
        *(check_positive(name, state[name]) for name in ("pace", "inflation", "later_inflation")),
    )
    return Calibration(_ranking(state["final"]), _ranking(state["peaks"]), looks, spending)


def _ranking_state(ranking: Ranking) -> State:
    return {
        "scores": ranking.scores,
        "null_tail_start": ranking.null_tail_start,
        "tail_shape": ranking.tail_shape,
        "tail_scale": ranking.tail_scale,
    }


def _ranking(state: State) -> Ranking:
    scores, shape = np.array(state["scores"], np.float64), float(state["tail_shape"])
    if scores.ndim != 1 or not (scores[:-1] <= scores[1:]).all() or not shape >= 0:
        raise ValueError("the scores of the reference series must be a sorted list, with a tail that falls")
    return Ranking(scores, float(state["null_tail_start"]), shape, check_positive("tail_scale", state["tail_scale"]))
