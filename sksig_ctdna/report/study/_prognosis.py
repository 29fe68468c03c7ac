"""Does a positive test predict the event? Status at the landmark, and the marker as it changes."""

import warnings
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from ... import stats
from ..._core.types import Array
from ..._core.words import listed, pvalue
from ...cohort import to_series
from .._document import Figure, Flow, Section, Table
from ._hazard_ratios import ADJUSTED, ALONE, FINE_GRAY, SCHEDULE, ratio_cells, ratio_finding
from ._status import Status
from ._study import Study
from ._survival import GroupOutcomes, events_compete

_CHANGING, _N_DRAWS = "Time-varying", "draws in the window"


def prognosis_section(study: Study, title: str) -> Section:
    """Compare positive and negative patients from the landmark. A marker with no status is taken by its level."""
    study.progress(f"{title}: curves and hazard ratios")
    status, when = Status(study), study.clock.moment(study.landmark_time)
    X, y, flow = study.at_landmark(title)
    marker = _status_or_level(status, X)
    known = marker.notna().to_numpy()
    flow = Flow(title, flow.n_patients, {**flow.left_out, f"with no result {status.window_words}": int(np.sum(~known))})
    if not known.any():
        raise ValueError(f"No patient who was followed beyond {when} has a result {status.window_words}.")
    marker, y = marker[known], y[known]
    covariates = _with_treatment(study).loc[marker.index]
    groups = marker if status.exists else pd.Series("all", marker.index, "category", "Patients")
    outcomes = GroupOutcomes(study, groups, y, study.horizon_after_landmark)

    described = covariates.assign(**{_N_DRAWS: status.n_draws})
    baseline = stats.baseline_table(described, marker if status.exists else None)
    blocks: list[str | Table | Figure] = [
        _baseline_cells(baseline, when),
        outcomes.table(),
        outcomes.kaplan_meier("kaplan_meier"),
    ]
    if events_compete(y, study.event_of_interest):
        blocks.append(outcomes.incidence("status_incidence"))
    findings = [_count(status, marker, when), outcomes.finding()]

    ratios = _landmark_models(study, y, marker, covariates, status)
    subject = "a positive test" if status.exists else f"a doubling of {study.marker}"
    findings += ratio_finding(ratios, subject, list(covariates), f"From {when}")
    if ratios:
        blocks.append(ratio_cells(ratios, f"Hazard ratios for {study.event_name} from {when}"))
    with suppress(stats.UndefinedTestError):
        changing = {_CHANGING: _time_varying(study, status)}
        findings += ratio_finding(
            changing, f"{subject} at the latest draw", list(covariates), "Over the whole follow-up"
        )
        blocks.append(ratio_cells(changing, f"Hazard ratios for {study.event_name}, with the marker as last measured"))
        ratios |= changing

    files = {"baseline_table.csv": baseline, "survival.csv": outcomes.numbers}
    files |= {"hazard_ratios.csv": pd.concat(ratios, names=["model", "term"])} if ratios else {}
    covers = ["prognosis", *(["adjusted"] if ADJUSTED in ratios else [])]
    return Section(title, findings, flow, blocks, _methods(study, status, ratios), files, covers)


def _status_or_level(status: Status, X: pd.DataFrame) -> pd.Series:
    """Return the status of the patients at risk or, if the marker has none, log2 of its last level."""
    study = status.study
    if status.exists:
        return status.at_landmark.loc[X.index].rename(status.meaning)
    draws = X[study.series.name].array.draws.select([0]).without_empty_rows()
    last = np.append(draws.levels[:, 0], np.nan)[draws.offsets[1:] - 1]
    in_window = status.n_draws.loc[X.index] > 0
    return np.log2(pd.Series(last, X.index, name=f"{study.marker}, per doubling").where(in_window & (last > 0)))


def _with_treatment(study: Study) -> pd.DataFrame:
    arm = study.treatment
    return study.covariates if arm is None else study.covariates.assign(**{str(arm.name): arm})


def _count(status: Status, marker: pd.Series, when: str) -> str:
    patients = f"{len(marker):,} patients who were event-free at {when}"
    if not status.exists:
        return (
            f"{status.study.marker} is never zero and has no limit (--detected-above), so the {patients} were compared "
            "by their last level."
        )
    return f"Of {patients}, {np.sum(marker == 'positive'):,} were positive: {status.meaning} {status.window_words}."


def _landmark_models(
    study: Study, y: Array, marker: pd.Series, covariates: pd.DataFrame, status: Status
) -> dict[str, pd.DataFrame]:
    """Return each table of hazard ratios that exists, with the marker in its first rows."""
    X = pd.concat([marker, covariates], axis=1)
    cox, fine_gray = (
        partial(fit, y, event_of_interest=study.event_of_interest) for fit in (stats.cox, stats.fine_gray)
    )
    n_draws = status.n_draws.loc[X.index].rename(_N_DRAWS)
    fits = {ALONE: partial(cox, X, univariable=True)}
    if covariates.shape[1]:
        fits[ADJUSTED] = partial(cox, X)
    if events_compete(y, study.event_of_interest):
        fits[FINE_GRAY] = partial(fine_gray, X)
    if status.exists and n_draws.nunique() > 1:
        fits[SCHEDULE] = partial(cox, X.join(n_draws))
    tables = {}
    for name, fit in fits.items():
        with suppress(stats.UndefinedTestError):
            tables[name] = fit()
    return tables


def _time_varying(study: Study, status: Status) -> pd.DataFrame:
    draws, cause = study.draws.select([0]).without_empty_rows(), study.event_of_interest
    if status.exists:
        draws, term, name = draws.with_levels(draws.is_positive(study.limit) * 1.0), "detected", status.meaning
    else:  # the natural logarithm of this is log2 of the level
        draws, term, name = (
            draws.with_levels(draws.levels ** (1 / np.log(2))),
            "log level",
            f"{study.marker}, per doubling",
        )
    X = pd.concat(
        [to_series(replace(draws, units=()), study.X.index, study.series.name), _with_treatment(study)], axis=1
    )
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # the table counts who is left out
        table = stats.time_varying_cox(study.y, X, term=term, event_of_interest=cause)
    return table.rename(index={table.index[0]: name}).replace({"variable": {table["variable"].iloc[0]: name}})


def _baseline_cells(baseline: pd.DataFrame, when: str) -> Table:
    cells = baseline.drop(columns=["pvalue", "test"], errors="ignore").reset_index()
    cells["variable"] = cells["variable"].mask(cells["variable"].duplicated(), "")
    if "pvalue" in baseline:
        cells["p"] = ["" if np.isnan(p) else pvalue(p) for p in baseline["pvalue"]]
    cells = cells.rename(columns={"variable": "Characteristic", "level": ""})
    return Table(f"The patients at {when}, as number (%) or median (quartiles).", cells, n_labels=2)


def _methods(study: Study, status: Status, ratios: dict[str, pd.DataFrame]) -> str:
    when, adjusted = study.clock.moment(study.landmark_time), list(_with_treatment(study))
    sentences = {
        f"The landmark was {when}{study.landmark_rule}. Patients who were event-free then were followed from it.": True,
        f"A patient was positive with {status.meaning} in any draw {status.window_words}.": status.exists,
        "Characteristics were compared by the Kruskal-Wallis, chi-squared or Fisher's exact test.": status.exists,
        "Survival free of any event is the Kaplan-Meier estimate, with the log-rank test. Incidence is the "
        "Aalen-Johansen estimate (Aalen and Johansen, 1978).": True,
        "Cause-specific hazard ratios came from Cox models (Cox, 1972) with Efron's method for ties, in the patients "
        "with no missing value.": ratios,
        "Proportional hazards were checked by a score test (Grambsch and Therneau, 1994).": ratios,
        f"Multivariable models also held {listed(adjusted or ' ')}.": adjusted,
        "As events competed, incidence was compared by Gray's test (Gray, 1988) and by subdistribution hazard ratios "
        "(Fine and Gray, 1999).": FINE_GRAY in ratios,
        "More draws give more chances to be positive, so one model also held their number.": SCHEDULE in ratios,
        "In the time-varying model, patients entered at their first draw after time zero, and each result held until "
        "the next.": _CHANGING in ratios,
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)
