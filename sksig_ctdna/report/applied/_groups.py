"""Points and risk groups."""

import pandas as pd

from ..._core.words import count, listed
from ...evaluation import final_step
from .._card import card_blocks, groups_table, optimism
from .._document import Section, Table
from .._methods import grouper_methods
from ._application import Application, listing

_LEADING = ["group", "points", "lowest_group", "highest_group"]


def groups_section(application: Application) -> Section:
    """Score each patient by the card."""
    grouper, X = final_step(application.model, application.X)
    groups = grouper.explain(X).set_axis(application.X.index)
    groups = groups[[*_LEADING, *groups.columns.drop(_LEADING)]]
    clock, landmark = application.clock, application.protocol.landmark
    sizes = groups["group"].value_counts().reindex(range(grouper.n_groups_), fill_value=0)
    findings = [
        f"Of {count(len(groups), 'patient')}, the card put "
        f"{listed(f'{n:,} in group {group}' for group, n in sizes.items())}. Group 0 has the lowest risk."
    ]
    if n_doubtful := (groups["lowest_group"] < groups["highest_group"]).sum():
        findings.append(
            f"For {n_doubtful:,} of them a missing value, which got neutral points, could change the group."
        )
    shown, rest = listing(groups.sort_values("points", ascending=False, kind="stable"), "groups.csv")
    cells = {
        "Patient": shown.index,
        "Points": shown["points"],
        "Group": shown["group"],
    }
    if n_doubtful:
        ranges = shown[_LEADING[2:]].to_numpy()
        cells["Possible groups"] = [f"{low} to {high}" if low < high else "" for low, high in ranges]
    event_name = application.event_name or f"event {grouper.event_of_interest}"
    within = f"{event_name} within {clock.span(grouper.horizon_)}"
    if landmark is not None:
        when = clock.moment(landmark)
        findings.append(f"It used the draws up to {when}, and holds for patients who were event-free then.")
        within += f" of {when}"
    patients = Table(f"Each patient's points and group, highest first.{rest}", pd.DataFrame(cells))
    caption = "What happened in the model's own training cohort, and not to these patients."
    blocks = [*card_blocks(grouper), patients, groups_table(grouper.groups_, f"{caption} {optimism(grouper)}", within)]
    methods = f"The card was made in the training cohort as follows. {grouper_methods(grouper)}"
    return Section("Risk groups", findings, blocks=blocks, methods=methods, files={"groups.csv": groups})
