"""Points and risk groups."""

import pandas as pd

from ..._core.words import count, listed, moment, span
from ...evaluation import final_step
from ...io import describe
from .._card import card_blocks
from .._document import Section, Table
from .._methods import grouper_methods
from ._application import Application, listing

_LEADING = ["group", "points", "lowest_group", "highest_group"]


def groups_section(application: Application) -> Section:
    """Score each patient by the card."""
    grouper, X = final_step(application.model, application.X)
    groups = grouper.explain(X).set_axis(application.X.index)
    groups = groups[[*_LEADING, *groups.columns.drop(_LEADING)]]
    unit = describe(application.model)["time_unit"]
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
    within = f"{event_name} within {span(grouper.horizon_, unit)}"
    if application.landmark is not None:
        when = moment(application.landmark, unit)
        findings.append(f"It used the draws up to {when}, and holds for patients who were event-free then.")
        within += f" of {when}"
    patients = Table(f"Each patient's points and group, highest first.{rest}", pd.DataFrame(cells))
    blocks = [*card_blocks(grouper, within), patients]
    methods = f"The card was made in the training cohort as follows. {grouper_methods(grouper)}"
    return Section("Risk groups", findings, blocks=blocks, methods=methods, files={"groups.csv": groups})
