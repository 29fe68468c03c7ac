"""Does the treatment help, and does that depend on the marker?"""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import numpy as np
import pandas as pd

from ... import stats
from ..._core.types import Array
from ..._core.words import UNKNOWN, interval, listed, p_equals, pvalue
from ...cohort import Covariate
from ...plot import HazardRatioDisplay
from .._document import Figure, Flow, Section, Table
from ._hazard_ratios import ratio_text
from ._status import Status
from ._study import Study

_EVERYONE, _BASELINE = "Patients", "Status at baseline"
_MOST_LEVELS = 6


def treatment_section(study: Study, title: str) -> Section | None:
    """Estimate the effect of treatment in everyone, by the marker's status, and by each covariate with few values."""
    if (arm := study.treatment) is None:
        return None
    status, tables = Status(study), {}
    for name, groups, y in _subgroups(study, status):
        known = (groups.notna() & arm.loc[groups.index].notna()).to_numpy()
        if name == _EVERYONE or groups[known].nunique() > 1:
            with suppress(stats.UndefinedTestError):
                arms = arm.loc[groups.index][known]
                tables[name] = stats.treatment_effects(
                    y[known], arms, groups[known], event_of_interest=study.event_of_interest
                )
    if _EVERYONE not in tables:
        raise ValueError(f"No patient with a known arm had {study.event_name}.")
    effects = pd.concat(tables, names=["subgroup", "group"])
    control, treated = arm.cat.categories
    comparison = f"{arm.name} {treated} against {control}"
    findings = [f"For {comparison}, the hazard ratio of {study.event_name} was {_ratio(effects.iloc[0])}."]
    for name in [name for name in tables if name in (_BASELINE, _later(study))]:
        by_group = listed(f"{_ratio(row)} in {group} patients" for group, row in tables[name].iterrows())
        findings.append(
            f"By {name.lower()}, it was {by_group}: {_verdict(tables[name]['interaction_pvalue'].iloc[0])}."
        )
    if _later(study) in tables:
        findings.append(
            "Treatment can change a status after time zero, so ratios within it are not effects of treatment."
        )

    caption = f"Hazard ratios of {study.event_name} for {comparison}, with 95% confidence intervals."
    draw = partial(HazardRatioDisplay.from_table, effects, label=f"Hazard ratio, {comparison}")
    blocks: list[Table | Figure] = [
        Table(caption, _cells(effects, f"{arm.name} {control}", f"{arm.name} {treated}"), n_labels=2),
        Figure("treatment_forest", caption, draw),
    ]
    methods = (
        "Treatment effects came from a Cox model (Cox, 1972) of the arm within each subgroup, from time zero or, for a "
        "later status, from the landmark. Interactions were tested by the likelihood ratio, with no adjustment for the "
        "number of subgroups. The ratios are causal only if the arms were randomised."
    )
    flow = Flow(title, len(arm), {"with no arm": int(arm.isna().sum())})
    return Section(title, findings, flow, blocks, methods, {"treatment_effects.csv": effects})


def _later(study: Study) -> str:
    return f"Status at {study.clock.moment(study.landmark_time)}"


def _subgroups(study: Study, status: Status) -> Iterator[tuple[str, pd.Series, Array]]:
    """Yield each way of grouping the patients, with the outcome from the time at which it is known."""
    yield _EVERYONE, pd.Series("all", study.X.index), study.y
    if status.exists:
        yield _BASELINE, status.at_baseline, study.y
    if status.exists and study.landmark_time > 0:
        X, y, _ = study.at_landmark("")
        yield _later(study), status.at_landmark.loc[X.index], y
    for name, column in study.covariates.drop(columns=getattr(study.treatment, "name", None), errors="ignore").items():
        covariate, values = Covariate.learn(column)
        groups = pd.Series(values, column.index)
        if groups.nunique() <= _MOST_LEVELS:
            labels = dict(enumerate(covariate.categories)) if covariate.categories else "{:g}".format
            yield str(name), groups.astype("category").cat.rename_categories(labels), study.y


def _ratio(row: pd.Series) -> str:
    ratio = row[["hazard_ratio", "lower", "upper"]].to_numpy(float)
    return "not estimable" if np.isnan(ratio[0]) else interval(ratio, name="95% CI")


def _verdict(p: float) -> str:
    if np.isnan(p):
        return "the two cannot be compared"
    return f"{'a' if p < 0.05 else 'no clear'} difference (interaction {p_equals(p)})"


def _cells(effects: pd.DataFrame, control: str, treated: str) -> pd.DataFrame:
    subgroup, group = (effects.index.get_level_values(level) for level in (0, 1))
    cells = {"Subgroup": subgroup.where(~subgroup.duplicated(), ""), "": group}
    for arm, prefix in ((treated, "treated"), (control, "control")):
        counts = effects[[f"{prefix}_events", f"{prefix}_patients"]].to_numpy()
        cells[f"Events / patients, {arm}"] = [f"{events:,}/{patients:,}" for events, patients in counts]
    cells["Hazard ratio"] = effects.apply(ratio_text, axis=1).to_numpy()
    interactions = effects["interaction_pvalue"].mask(subgroup.duplicated()).map(pvalue)
    return pd.DataFrame(cells | {"Interaction p": interactions.replace(UNKNOWN, "").to_numpy()})
