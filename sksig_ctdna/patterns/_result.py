"""All that a fitted grouper knows."""

from dataclasses import dataclass
from typing import Any, Self

from ._competing import act_through_competing_events
from ._fitting import Fit, SearchRecord
from ._outcomes import GroupOutcomes
from ._settings import Settings
from ._tables import RuleRow, listed_rows, scoring_rows
from .scorecard import Scorecard


@dataclass(frozen=True, eq=False)
class RiskGroups:
    """Plain data, of a size that does not grow with the cohort."""

    event_of_interest: int
    #: The labels of X's columns in order, and those that are strata.
    columns: tuple[Any, ...]
    strata: tuple[Any, ...]
    card: Scorecard
    search: SearchRecord
    descriptions: tuple[RuleRow, ...]
    significant: tuple[RuleRow, ...]
    #: The items of the card that lower the incidence only by way of competing events.
    through_competing_events: tuple[int, ...]
    horizon: float
    outcomes: GroupOutcomes

    @classmethod
    def of(cls, fit: Fit, settings: Settings, event: int, columns: list[Any], strata: list[Any]) -> Self:
        """Describe what a search found."""
        card, searched, groups = fit.card, fit.searched, fit.card.groups(fit.reported.values)
        return cls(
            event_of_interest=int(event),
            columns=tuple(columns),
            strata=tuple(strata),
            card=card,
            search=fit.record,
            descriptions=scoring_rows(card, searched),
            significant=listed_rows(fit.strongest, card.features, searched),
            through_competing_events=tuple(act_through_competing_events(card.points(searched.values), searched)),
            horizon=fit.horizon,
            outcomes=GroupOutcomes.of(
                groups, len(card.cuts) + 1, fit.reported, [fit.horizon], settings.holdout is None
            ),
        )
