"""Risk groups at a landmark, beside those of a Cox model."""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.pipeline import Pipeline, make_pipeline

from ..._core.words import count, interval, listed, percent
from ...dynamic import ReadingsTransformer
from ...evaluation import CauseSpecificModel
from ...patterns import PatternRiskGrouper
from .._card import card_blocks, groups_table, optimism
from .._document import Figure, Section, Table
from .._methods import grouper_methods
from ._performance import NO_MARKER, Performance
from ._study import Study
from ._survival import GroupOutcomes

# The usual rule asks ten events for one variable.
_FEWEST_EVENTS = 10


def scorecard_section(study: Study, title: str) -> Section:
    """Search for a scorecard in what was known at the landmark, and validate the whole search."""
    study.progress(f"{title}: searching at {(when := study.clock.moment(study.landmark_time))}")
    X, y, flow = study.at_landmark(title)
    if (n_events := int(np.sum(y["event"] == study.event_of_interest))) < _FEWEST_EVENTS:
        raise ValueError(
            f"It needs {_FEWEST_EVENTS} patients with {study.event_name} after {when}, and has {n_events}."
        )
    horizon = study.horizon_after_landmark
    model = _pipeline(study, horizon).fit(X, y)
    grouper = model[-1]
    candidates = listed(f"“{name}”" for name in grouper.feature_names_in_)
    methods = f"Risk groups were sought at {when}. The candidates were {candidates}. {grouper_methods(grouper)}"
    files = {"summary.txt": grouper.summary(), "rules.csv": grouper.descriptions_, "groups.csv": grouper.groups_}
    if grouper.n_groups_ == 1:
        finding = (
            f"What was known at {when} did not separate the {len(X):,} patients ({count(n_events, 'event')}) into "
            "groups beyond chance, so there is no scorecard."
        )
        return Section(title, [finding], flow, methods=methods, files=files)

    study.progress(f"{title}: repeating the search in {study.folds} folds, beside its baselines")
    cox = partial(CauseSpecificModel, event_of_interest=study.event_of_interest)
    in_groups = f"Cox in {grouper.n_groups} groups"
    models = {"scorecard": clone(model), in_groups: cox(n_groups=grouper.n_groups), "Cox": cox()}
    performance = Performance.cross_validated(study, models, X, y, horizon)

    within = f"{study.event_name} within {study.clock.span(horizon)} of {when}"
    variables = grouper.scorecard()["variable"].unique()
    findings = [
        f"At {when}, points for {listed(f'“{name}”' for name in variables)} put {len(X):,} patients in "
        f"{grouper.n_groups_} groups.",
        *performance.findings(
            f"For {within}, with the search repeated in each fold, the",
            {in_groups: f"a Cox model cut into {grouper.n_groups} groups", "Cox": "that model uncut"},
        ),
    ]
    groups = pd.Series(model.predict(X), name="Group").map("Group {}".format).astype("category")
    blocks: list[str | Table | Figure] = [
        f"The card is locked in scorecard.json. It is for the draws up to {when}, in patients still event-free then.",
        *card_blocks(grouper),
        groups_table(grouper.groups_, f"The groups. {optimism(grouper)}", within),
        GroupOutcomes(study, groups, y, horizon).incidence(
            "incidence", test=False, note="Optimistic: these patients defined the groups"
        ),
    ]
    if (held_out := performance.own.group_table(grouper.n_groups_)) is not None:
        blocks.append(_held_out_table(held_out, performance.own.n_folds, within))
        files["held_out_groups.csv"] = held_out
    else:
        findings.append(f"No fold gave a card with {grouper.n_groups_} groups, so this one is unstable.")
    blocks.append(performance.table(f"Cross-validated prediction of {within}"))
    methods += (
        f" Incidence is the Aalen-Johansen estimate (Aalen and Johansen, 1978). {performance.methods} The other "
        "baselines were ridge cause-specific Cox models of any covariates and of summaries of the same draws, whole "
        "and cut at quantiles of risk."
    )
    files |= {
        "scorecard.csv": grouper.scorecard(),
        "scorecard_validation.csv": performance.summaries,
        "risk_comparison.csv": performance.gains[NO_MARKER].summary,
        "scorecard.json": study.locked(model, landmark=study.landmark_time),
    }
    return Section(title, findings, flow, blocks, methods, files, ["performance", "model"])


def _pipeline(study: Study, horizon: float) -> Pipeline:
    readings = ReadingsTransformer(dict(study.detected_above)), study.series.name
    features = make_column_transformer(readings, remainder="passthrough", verbose_feature_names_out=False)
    grouper = PatternRiskGrouper(event_of_interest=study.event_of_interest, horizon=horizon, random_state=study.seed)
    return make_pipeline(features, grouper).set_output(transform="pandas")


def _held_out_table(groups: pd.DataFrame, n_folds: int, within: str) -> Table:
    cells = {
        "Group": groups.index,
        "Patients": groups["patients"],
        "Events by then": groups["events"],
        "Incidence": [interval(row, percent) for row in groups[["incidence", "lower", "upper"]].to_numpy()],
    }
    caption = (
        f"The groups of held-out patients, which are the figures to quote: the incidence of {within} (95% CI). Each "
        f"patient was grouped by a card made without them. As on the final card, there were {len(groups)} groups in "
        f"{groups.attrs['n_folds']} of the {n_folds} folds, and only those count."
    )
    return Table(caption, pd.DataFrame(cells))
