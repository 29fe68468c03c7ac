"""How a cohort differs from the one that a locked model was made in."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..._core.words import UNKNOWN, count, decimal, interval, listed, number, percent
from ...cohort import TrainingData, to_cohort, trajectory_columns
from ...io import all_steps, describe
from .._clock import Clock
from .._document import Section, Table
from ..applied import Application
from ..study import Study

_COLUMNS = ["Characteristic", "The model's cohort", "This cohort"]
# A difference is named if it is at least Cohen's "small", and two standard errors from none.
_SMALL, _STANDARD_ERRORS = 0.2, 2


def differences_section(application: Application, study: Study, methods: str) -> Section:
    """Set this cohort beside what the model's file says of its own."""
    own, new = application.protocol.cohort, study.summary
    n_events = int(study.is_case.sum())
    findings = [
        f"Follow-up ended in {study.event_name} for {n_events:,} of this cohort's {count(len(study.X), 'patient')}."
    ]
    sizes = ["Patients", f"{describe(application.model)['n_patients'] or 0:,}", f"{len(study.X):,}"]
    if own:
        cells, finding = _by_summaries(own, new, study.clock)
        caption = (
            "The two cohorts, as a percentage or as median (quartiles). The standardised difference is that of the "
            "means over their pooled standard deviation, for levels on the log scale."
        )
    else:
        cells = pd.DataFrame([sizes, *_by_ranges(application, study)], columns=_COLUMNS)
        finding = "The model's file did not come from this version's study, so it says little of its own cohort."
        caption = "The two cohorts, as median (5th to 95th percentile) of what the model reads."
    blocks, files = [Table(caption, cells)], {"cohort.csv": cells}
    return Section("Cohort", [*findings, finding], application.flow, blocks, methods, files, ["cohort", "differences"])


def _by_summaries(own: Mapping[str, Any], new: Mapping[str, Any], clock: Clock) -> tuple[pd.DataFrame, str]:
    before, after = ({row["name"]: row for row in summary["rows"]} for summary in (own, new))
    rows, clear = [["Patients", f"{own['patients']:,}", f"{new['patients']:,}", ""]], []
    for name in before | after:
        old, now = before.get(name), after.get(name)
        difference = _standardised(old, now) if old and now else np.nan
        label = f"{name}, in {clock.units}" if (before | after)[name]["kind"] == "time" else name
        rows.append([label, _cell(old, clock), _cell(now, clock), decimal(difference)])
        if old and now and abs(difference) >= max(_SMALL, _STANDARD_ERRORS * np.sqrt(1 / old["n"] + 1 / now["n"])):
            clear.append(f"“{label}” ({_cell(now, clock).split(' (')[0]} against {_cell(old, clock).split(' (')[0]})")
    differences = listed(clear or ["nothing clear that the file records"])
    finding = f"It differs from the model's own {own['patients']:,} in {differences}."
    if all(_is_same(row, after[name]) for name, row in before.items() if name in after):
        finding = (
            "It seems to be the cohort that the model was fitted to. If so, the figures below are optimistic, and no "
            "validation."
        )
    return pd.DataFrame(rows, columns=[*_COLUMNS, "Standardised difference"]), finding


def _is_same(old: Mapping[str, Any], now: Mapping[str, Any]) -> bool:
    return all(np.isclose(old[name], now[name]) for name in ("n", "mean", "sd"))


def _standardised(old: Mapping[str, Any], now: Mapping[str, Any]) -> float:
    spread = np.sqrt((old["sd"] ** 2 + now["sd"] ** 2) / 2)
    return float((now["mean"] - old["mean"]) / spread) if spread else np.nan


def _cell(row: Mapping[str, Any] | None, clock: Clock) -> str:
    if row is None:
        return UNKNOWN
    if row["kind"] == "share":
        return percent(row["mean"])
    return interval(row["quartiles"], clock.length if row["kind"] == "time" else number)


def _by_ranges(application: Application, study: Study) -> Iterator[list[str]]:
    """Yield the ranges that any model keeps of its markers and covariates, beside those of this cohort."""
    steps = list(all_steps(application.model))
    for label in trajectory_columns(study.X):
        cohort = application.protocol.apply(to_cohort(study.X[label]), may_be_empty=True)
        new = TrainingData.of(replace(cohort, draws=cohort.draws.take(np.flatnonzero(cohort.draws.lengths))))
        own = next(step.training_data_ for step in steps if getattr(step, "markers_", None) == new.markers)
        for marker, *ranges in zip(own.markers, own.level_ranges, new.level_ranges, strict=True):
            yield [f"{marker}, where above zero", *(_range(each, number) for each in ranges)]
        spacings = (_range(each.spacing_range, study.clock.length) for each in (own, new))
        yield [f"Time between draws, in {study.clock.units}", *spacings]
    for covariate in getattr(steps[-1], "covariates_", ()):
        if covariate.usual_range and covariate.name in study.X:
            low, high = covariate.usual_range
            values = study.X[covariate.name].dropna().to_numpy(float)
            both = (low, covariate.median or np.nan, high), np.percentile(values, [5, 50, 95])
            yield [str(covariate.name), *(_range(each, number) for each in both)]


def _range(percentiles: Any, write: Any) -> str:
    return UNKNOWN if percentiles is None else interval(np.take(percentiles, [1, 0, 2]), write)
