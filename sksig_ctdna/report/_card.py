"""A scorecard and its groups, for readers."""

import pandas as pd

from .._core.words import interval, percent
from ..patterns import PatternRiskGrouper
from ._document import Table

_LEVY_AREA = (
    "The Lévy area of time and a marker lies between the marker's path and the straight line that joins its ends. "
    "It is higher after a late rise. That of two markers is positive if the first tends to rise before the second."
)


def card_blocks(grouper: PatternRiskGrouper, within: str) -> list[str | Table]:
    """Return the card, what its terms mean, and the table of its groups. `within` names the event and the horizon."""
    card, groups = grouper.scorecard(), grouper.groups_
    names = card["variable"].astype(str) + card["interaction"].map({True: " (interaction)", False: ""})
    points = pd.DataFrame(
        {"Variable": names.mask(names.duplicated(), ""), "Band": card["band"], "Points": card["points"]}
    )
    ratios = groups[["hazard_ratio", "hazard_ratio_lower", "hazard_ratio_upper"]].to_numpy()
    outcomes = {
        "Group": groups.index,
        "Points": groups["points"],
        "Patients": groups["patients"],
        "Events": groups["events"],
        "Competing events": groups["competing"],
        "Incidence": [interval(row, percent) for row in groups[["incidence", "lower", "upper"]].to_numpy()],
        "Subdistribution hazard ratio": ["1 (reference)", *map(interval, ratios[1:])],
    }
    source = "patients held out of the search"
    if grouper.result_.outcomes.optimistic:
        source = "the patients who defined them, so that the differences are optimistic"
    return [
        Table(
            "The scorecard. Add up a patient's points, and read their group from the next table.", points, n_labels=2
        ),
        *([_LEVY_AREA] if names.str.contains("Levy area").any() else []),
        Table(f"The groups, in {source}. Incidence is that of {within}. Intervals are 95%.", pd.DataFrame(outcomes)),
    ]
