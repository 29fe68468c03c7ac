"""The cohort, and the checks of its data."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ..._core.words import count, interval, listed, number, percent, with_units
from ...cohort import is_after
from ...stats import baseline_table, median_follow_up
from .._document import Flow, Section, Table
from ._study import Study


def data_section(study: Study, title: str, flow: Flow, preparation: str = "") -> Section:
    """Describe the patients and their draws. `preparation` says how the files became them."""
    draws, event, n = study.draws, study.y["event"], len(study.X)
    n_events, n_censored = int(np.sum(event == study.event_of_interest)), int(np.sum(event == 0))
    n_competing, markers = n - n_events - n_censored, with_units(draws.markers, draws.units)
    competing = f"{n_competing:,} in a competing event, " if n_competing else ""
    findings = [
        f"{count(n, 'patient')} had {count(len(draws.times), 'draw')} of {listed(markers)}.",
        f"Follow-up ended in {study.event_name} for {n_events:,} of them, {competing}and with no event for "
        f"{n_censored:,}.",
    ]
    if not np.isnan(follow_up := median_follow_up(study.y)):
        findings.append(f"The median follow-up was {study.clock.span(follow_up)}, by the reverse Kaplan-Meier method.")
    if draws.time_unit is None:
        findings.append("The unit of time was not declared, so times are in the files' own.")
    outcomes = {study.event_name: n_events, "competing event": n_competing, "censored": n_censored}
    rows = [
        *((f"Outcome: {name}", _share(patients, n)) for name, patients in outcomes.items()),
        (f"Time to event or censoring, in {study.clock.units}", _quartiles(study.clock.times(study.y["duration"]))),
        ("Draws per patient", _quartiles(draws.lengths)),
        *_covariate_rows(study.covariates),
    ]
    cohort = pd.DataFrame(rows, columns=["Characteristic", f"All {count(n, 'patient')}"])
    checks = pd.DataFrame(_checks(study), columns=["Check", "Result"])
    tables = [Table("The cohort, as number (%) or median (quartiles).", cohort), Table("Checks of the draws.", checks)]
    return Section(
        title, findings, flow, tables, preparation, {"cohort.csv": cohort, "data_checks.csv": checks}, ["cohort"]
    )


def _covariate_rows(covariates: pd.DataFrame) -> Iterator[tuple[str, str]]:
    if covariates.shape[1]:
        for (name, level), cell in baseline_table(covariates)["all"].iloc[1:].items():
            yield f"{name}: {level}", cell


def _checks(study: Study) -> Iterator[tuple[str, str]]:
    draws, n = study.draws, len(study.draws.times)
    end, had_event = study.y["duration"][draws.owners], study.y["event"][draws.owners] > 0
    yield "Patients with a single draw", _share(np.sum(draws.lengths == 1), len(draws))
    yield "Draws at or before time zero, which are baseline", _share(np.sum(draws.times <= 0), n)
    yield "Draws at or after an event, which no model used", _share(np.sum(had_event & ~is_after(end, draws.times)), n)
    yield (
        "Draws after the last contact, which no model used",
        _share(np.sum(~had_event & is_after(draws.times, end)), n),
    )
    gaps = np.diff(draws.times, prepend=0)[draws.ranks > 0]
    yield f"Time between draws, in {study.clock.units}: median (quartiles)", _quartiles(study.clock.times(gaps))
    for marker, levels in zip(with_units(draws.markers, draws.units), draws.levels.T, strict=True):
        yield f"{marker}: not measured", _share(np.isnan(levels).sum(), n)
        yield f"{marker}: zero", _share(np.sum(levels == 0), n)
        yield f"{marker}: median (range) of the rest", _quartiles(levels[np.abs(levels) > 0], ends=(0, 100))


def _share(part: Any, whole: int) -> str:
    return f"{part:,} ({percent(part / whole)})"


def _quartiles(values: Any, ends: tuple[int, int] = (25, 75)) -> str:
    return interval(np.percentile(values, [50, *ends]) if len(values) else [np.nan] * 3, number)
