"""A fitted grouper, written up as a prognostic index."""

from textwrap import fill

import numpy as np
import pandas as pd

from .._core.words import UNKNOWN, interval, number
from ._fitting import SearchRecord
from ._result import RiskGroups
from .scorecard import Rule

_WIDTH = 100
_CORRECTIONS = {
    "permutation": "{:,} permutations of the whole search",
    "bonferroni": "Bonferroni over the whole family",
    "holm": "Holm over the whole family",
    "bh": "Benjamini-Hochberg over the whole family",
    "by": "Benjamini-Yekutieli over the whole family",
    "split": "tests on held-out patients",
    "preselected_bonferroni": "Bonferroni over the pre-selected only, which does NOT hold alpha",
}


class Summary(str):
    """Plain text that shows as such at a prompt, too."""

    def __repr__(self) -> str:
        return str(self)


def summarise(result: RiskGroups, groups: pd.DataFrame) -> Summary:
    """Return the card, the groups, and how far the figures can be trusted."""
    parts = [f"Risk groups for event {result.event_of_interest}\n{_search(result.search)}"]
    if result.card.cuts:
        parts += [_card(result), *_notes(result), _groups(result, groups), _trust(result)]
    elif result.search.pvalue is None:
        parts += ["Nothing separates the patients significantly, so they form one group.", _groups(result, groups)]
    else:
        note = (
            "Something is significant, but it gives no groups: it lies only in which values are missing, or no total "
            "of points splits off enough patients. They form one group; see significant_."
        )
        parts += [fill(note, _WIDTH), _groups(result, groups)]
    return Summary("\n\n".join(parts))


def _search(search: SearchRecord) -> str:
    size = "any number of" if search.max_conditions is None else f"up to {search.max_conditions}"
    bounds = "every value a bound" if search.n_bins is None else f"up to {search.n_bins} bins a feature"
    found = "" if search.pvalue is None else f"; p = {search.pvalue:.2g}"
    if search.correction == "permutation" and search.pvalue == 1 / (search.n_permutations + 1):
        found += ", the least that they can show"
    return (
        f"Searched {search.n_descriptions:,} descriptions ({size} conditions, {bounds}): "
        f"{search.n_significant:,} significant.\n"
        f"Correction: {_CORRECTIONS[search.correction].format(search.n_permutations)}; alpha = {search.alpha:g}{found}."
    )


def _card(result: RiskGroups) -> str:
    card, lines = result.card, ["Points"]
    for item in card.items:
        name = card.name(item)
        kind = "  (interaction)" if len(item.uses) > 1 else ""
        lines += [f"{band.points:6}  {band.rule}{kind}" for band in card.bands(item)]
        lines += [
            f"{item.missing_points:6}  {f'unknown whether {name}' if isinstance(item, Rule) else f'{name} missing'}",
            "",
        ]
    return "\n".join(lines[:-1])


def _notes(result: RiskGroups) -> list[str]:
    card, notes = result.card, []
    for place in result.through_competing_events:
        lowest = min(card.bands(card.items[place]), key=lambda band: band.points)
        notes.append(
            f"Patients with {lowest.rule} score low because they have a competing event first. There is no evidence "
            f"that their hazard of event {result.event_of_interest} is lower, so this is no sign of a good prognosis."
        )
    if not result.search.n_significant and result.search.correction == "split":
        notes.append("The groups differ in the held-out patients, though no single description is significant there.")
    elif not result.search.n_significant:
        notes.append("No single description is significant. The groups rest on the test of all the features together.")
    return [fill(note, _WIDTH, break_on_hyphens=False) for note in notes]


def _groups(result: RiskGroups, groups: pd.DataFrame) -> str:
    table = groups[["points", "patients", "events", "competing"]].reset_index().rename(columns=str.title)
    incidence, ratios = ["incidence", "lower", "upper"], ["hazard_ratio", "hazard_ratio_lower", "hazard_ratio_upper"]
    table[f"Incidence at {number(result.horizon, 4)} (95% CI)"] = [
        interval(row, _percent) for row in groups[incidence].to_numpy()
    ]
    if len(groups) > 1:
        table["Subdistribution HR"] = ["1", *(interval(row) for row in groups[ratios].to_numpy()[1:])]
    return str(table.to_string(index=False))


def _percent(share: float) -> str:
    return UNKNOWN if np.isnan(share) else f"{share:.1%}"


def _trust(result: RiskGroups) -> str:
    if result.outcomes.optimistic:
        return (
            "These figures come from the patients who defined the groups, so the differences are optimistic.\n"
            "For honest ones, use evaluation.validate, holdout, or group_table on a new cohort."
        )
    pvalue = result.outcomes.tests()["pvalue"].iloc[0]
    outcome = "does not exist for them" if np.isnan(pvalue) else f"gives p = {pvalue:.2g}"
    return f"The groups' figures come from {result.outcomes.patients.sum():,} held-out patients. Gray's test {outcome}."
