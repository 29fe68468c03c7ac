"""A fitted grouper, written up as a prognostic index."""

from typing import Any

import numpy as np
import pandas as pd

from ._settings import PRINTED

_CORRECTIONS = {
    "permutation": "permutation over the whole search",
    "bonferroni": "Bonferroni over the whole family",
    "holm": "Holm over the whole family",
    "bh": "Benjamini-Hochberg over the whole family",
    "by": "Benjamini-Yekutieli over the whole family",
    "split": "tests on held-out patients",
    PRINTED: "Bonferroni over the pre-selected only, which does NOT hold alpha",
}


class Summary(str):
    """Plain text that shows as such at a prompt, too."""

    def __repr__(self) -> str:
        return str(self)


def summarise(grouper: Any) -> Summary:
    """Return the rules, the groups, and how far the figures can be trusted."""
    settings, groups = grouper._settings, grouper.groups_
    size = "any number of" if grouper.max_conditions_ is None else f"up to {grouper.max_conditions_}"
    bounds = "every value a bound" if grouper.n_bins_ is None else f"up to {grouper.n_bins_} bins a feature"
    lines = [
        f"Risk groups for event {grouper._event_of_interest}",
        f"Searched {grouper.n_descriptions_:,} descriptions ({size} conditions, {bounds}).",
        f"Correction: {_CORRECTIONS[settings.correction]}; alpha = {settings.alpha:g}.",
        "",
    ]
    if grouper.n_groups_ == 1:
        lines += ["No rule separates the patients significantly, so they form one group.", ""]
    else:
        lines += [*_rules(grouper.descriptions_), "A missing value or an unseen category meets no condition.", ""]
    columns = {
        "Group": groups.index,
        **{name.title(): groups[name] for name in ("points", "patients", "events", "competing")},
    }
    columns[f"Incidence at {grouper.horizon_:g} (95% CI)"] = [_incidence(row) for row in groups.itertuples()]
    lines += _aligned(columns)
    if grouper.n_groups_ > 1:
        lines += ["", _trust(grouper.tests_, groups["patients"].sum())]
    return Summary("\n".join(lines))


def _rules(rules: pd.DataFrame) -> list[str]:
    p_values = ["-" if np.isnan(p) else f"{p:.2g}" for p in rules["p_adjusted"]]
    points = [f"{points:+d}" for points in rules["points"]]
    return _aligned({"Points": points, "Patients": rules["patients"], "Adjusted p": p_values, "Rule": rules["rule"]})


def _incidence(group: Any) -> str:
    if np.isnan(group.incidence):
        return "no patients"
    interval = "no interval" if np.isnan(group.lower) else f"{group.lower:.1%} to {group.upper:.1%}"
    return f"{group.incidence:.1%} ({interval})"


def _trust(tests: pd.DataFrame, n_patients: int) -> str:
    if "pvalue" not in tests:
        return (
            "These figures come from the patients who defined the groups, so the differences are optimistic.\n"
            "Set holdout, or use a new cohort, for honest intervals and a valid Gray's test."
        )
    pvalue = tests["pvalue"].iloc[0]
    result = "does not exist for them" if np.isnan(pvalue) else f"gives p = {pvalue:.2g}"
    return f"The groups' figures come from {n_patients:,} held-out patients. Gray's test {result}."


def _aligned(columns: dict[str, Any]) -> list[str]:
    """Lay out a table, with its last column flush left and the others flush right."""
    *numbers, text = [[title, *map(str, cells)] for title, cells in columns.items()]
    padded = [[cell.rjust(max(map(len, column))) for cell in column] for column in numbers]
    return ["  ".join(row) for row in zip(*padded, text, strict=True)]
