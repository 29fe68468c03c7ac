"""The tables that a detector returns: calls with their reasons, and alarms."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from .._core.types import Array, Bools, Floats
from ..cohort import Cohort, Draws
from ._level import LevelTest
from ._looks import least_p, runs
from ._model import CalibratedTest, DetectionModel, margin
from ._rise import RiseTest

_CALLS = np.array(["untestable", "not flagged", "malignant"], dtype=object)


def by_coefficient(model: DetectionModel, draws: Draws, measure: Callable[[RiseTest, Draws], Floats]) -> Floats:
    """Return patients × coefficients."""
    table = np.empty((len(draws), len(model.coefficients)))
    for part in model.tests:
        if isinstance(part.test, RiseTest):
            table[:, part.columns] = measure(part.test, draws.select(part.markers))
    return table


def call_table(model: DetectionModel, cohort: Cohort, alpha: float) -> pd.DataFrame:
    """Return the full result of one test of each patient."""
    draws = cohort.draws
    columns: dict[str, Any] = {"n_draws": draws.lengths}
    values, raw = by_coefficient(model, draws, RiseTest.values), np.exp(by_coefficient(model, draws, RiseTest.log_p))
    for prefix, table in (("S", values), ("p", raw)):
        columns |= {f"{prefix}({name})": column for name, column in zip(model.coefficients, table.T, strict=True)}
    log_p = model.log_p(draws)
    adjusted = model.combine(log_p)
    flagged = margin(adjusted, alpha) > 0
    testable = flagged | (margin(model.combine(model.log_p(draws, best_case=True)), alpha) > 0)
    reasons = np.where(testable, "", _why_untestable(model)).astype(object)
    reasons[flagged] = _reasons(model, draws.take(np.flatnonzero(flagged)), log_p[flagged], monitored=False)
    columns |= {"p_adjusted": np.exp(adjusted), "call": _CALLS[testable + flagged.astype(int)], "reason": reasons}
    columns |= _detectable(model, draws, alpha) | {"beyond_plan": model.beyond_plan(draws)}
    return pd.DataFrame(columns, index=cohort.index)


def _detectable(model: DetectionModel, draws: Draws, alpha: float) -> dict[str, Floats]:
    """Return, for each marker, the least last level that either of its tests would be likely to flag."""
    needed = [
        (part, part.calibration.final.score_needed(alpha * share))
        for part, share in zip(model.tests, model.shares[0], strict=True)
    ]
    limits = {part.markers: part.test.limit(score) for part, score in needed if isinstance(part.test, LevelTest)}
    columns: dict[str, Floats] = {}
    for part, score in needed:
        if isinstance(part.test, RiseTest) and len(part.markers) == 1:
            usual, detectable = part.test.detectable_levels(
                draws.select(part.markers), score, limits.get(part.markers, np.inf), model.detectable_power
            )
            marker = "" if len(draws.markers) == 1 else f"({draws.markers[part.markers[0]]})"
            with np.errstate(divide="ignore", invalid="ignore"):
                fold = np.where(usual == 0, np.inf, detectable / usual)
            columns |= {f"detectable_level{marker}": detectable, f"detectable_rise{marker}": fold}
    return columns


def alarm_table(cohort: Cohort, raised: Bools, possible: Bools) -> pd.DataFrame:
    """Return each patient's first alarm, given the rows that raised one and those that could have."""
    draws = cohort.draws
    rows = np.flatnonzero(raised)[::-1]
    first = np.full(len(draws), -1)
    np.put(first, draws.owners[rows], rows)
    columns = {
        "n_draws": draws.lengths,
        "alarm_time": draws.shown(np.append(draws.times, np.nan)[first]),
        "alarm_draw": pd.arrays.IntegerArray(first - draws.offsets[:-1] + 1, first < 0),
        "testable": draws.sum_by_patient(raised | possible) > 0,
    }
    return pd.DataFrame(columns, index=cohort.index)


def monitoring_table(model: DetectionModel, cohort: Cohort, alpha: float) -> pd.DataFrame:
    """Return each patient's first alarm, with its reason."""
    draws = cohort.draws
    log_p, least = (model.log_p(draws, monitored=True, best_case=best_case) for best_case in (False, True))
    adjusted = model.combine(log_p, monitored=True)
    table = alarm_table(cohort, margin(adjusted, alpha) > 0, margin(model.combine(least, monitored=True), alpha) > 0)
    alarmed = table["alarm_draw"].notna().to_numpy()
    starts = draws.offsets[:-1][alarmed]
    stops = starts + table["alarm_draw"][alarmed].to_numpy(np.int64)
    reasons = np.where(table["testable"], "", _why_untestable(model)).astype(object)
    reasons[alarmed] = _reasons(model, runs(draws, starts, stops), log_p[stops - 1], monitored=True)
    return table.assign(reason=reasons, p_adjusted=least_p(draws, adjusted), beyond_plan=model.beyond_plan(draws))


def _why_untestable(model: DetectionModel) -> str:
    can_extrapolate = any(part.calibration.final.tail_shape for part in model.tests)
    return "too few draws" if can_extrapolate else "too few reference patients"


def _reasons(model: DetectionModel, draws: Draws, log_p: Floats, monitored: bool) -> Array:
    """Name the test with the strongest evidence for its share of alpha."""
    strongest = np.argmin(np.fmin(log_p, np.inf) - np.log(model.shares[int(monitored)]), axis=1)
    reasons = np.empty(len(draws), object)
    for place, part in enumerate(model.tests):
        if len(patients := np.flatnonzero(strongest == place)):
            reasons[patients] = _describe(part, draws.take(patients).select(part.markers), model.rebound_fall)
    return reasons


def _describe(part: CalibratedTest, draws: Draws, rebound_fall: float) -> Array | str:
    markers = " and ".join(draws.markers)
    if not isinstance(part.test, RiseTest):
        return f"high level of {markers}"
    levels, starts = draws.levels[:, 0], draws.offsets[:-1]
    rebounds = np.fmin.reduceat(levels, starts) < rebound_fall * levels[starts]
    return np.array([f"rise in {markers}", f"rebound in {markers}"], object).take(rebounds.astype(int))
