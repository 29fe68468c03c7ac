"""A scorecard and its groups, for readers."""

import pandas as pd

from .._core.words import interval, percent
from ..patterns import PatternRiskGrouper
from ._document import Table

#: By a phrase in a variable's name, what it means.
_MEANINGS = {
    " detected": "“Detected” is for the last draw.",
    "baseline ": "The baseline is the last level up to time zero.",
    " fold change": "The fold change is the last level divided by the last one up to time zero.",
    "Levy area": "The Lévy area of time and a marker lies between the marker's path and the straight line that joins "
    "its ends. It is higher after a late rise. That of two markers is positive if the first tends to rise before the "
    "second.",
}


def card_blocks(grouper: PatternRiskGrouper) -> list[str | Table]:
    """Return the card, with the points of each group and what its terms mean."""
    card = grouper.scorecard()
    names = card["variable"].astype(str) + card["interaction"].map({True: " (interaction)", False: ""})
    bands = [_band(*row) for row in card[["variable", "band"]].astype(str).to_numpy()]
    points = {"Variable": names.mask(names.duplicated(), ""), "Band": bands, "Points": card["points"]}
    totals = "; ".join(f"group {group}, {total}" for group, total in grouper.groups_["points"].items())
    meanings = [meaning for phrase, meaning in _MEANINGS.items() if names.str.contains(phrase).any()]
    caption = " ".join([f"The scorecard. Add up a patient's points to find their group: {totals}.", *meanings])
    return [Table(caption, pd.DataFrame(points), n_labels=2)]


def _band(variable: str, band: str) -> str:
    """Write a band as it is printed on a form."""
    is_level = variable.startswith(("last ", "baseline "))
    return "0 (not detected)" if is_level and band == f"{variable} = 0" else band.replace("<=", "≤")


def optimism(grouper: PatternRiskGrouper) -> str:
    """Say whose outcomes are in `groups_`."""
    if grouper.holdout is None:
        return "The same patients defined the groups, so the differences are optimistic."
    return "They were held out of the search."


def groups_table(groups: pd.DataFrame, caption: str, within: str) -> Table:
    """Return a grouper's table of groups. `within` names the event and the horizon."""
    ratios = groups[["hazard_ratio", "hazard_ratio_lower", "hazard_ratio_upper"]].to_numpy()
    cells = {
        "Group": groups.index,
        "Points": groups["points"],
        "Patients": groups["patients"],
        "Events": groups["events"],
        "Competing events": groups["competing"],
        "Incidence": [interval(row, percent) for row in groups[["incidence", "lower", "upper"]].to_numpy()],
        "Subdistribution hazard ratio": ["1 (reference)", *map(interval, ratios[1:])],
    }
    return Table(f"{caption} Incidence is that of {within}. Intervals are 95%.", pd.DataFrame(cells))
