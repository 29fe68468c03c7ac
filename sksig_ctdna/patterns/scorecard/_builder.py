"""From a significant search to a card with its groups."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...cohort import Covariate
from .._cells import Cells
from ..significance import Findings, Listed, Tests
from ._bands import to_points
from ._card import Scorecard
from ._groups import cut_into_groups
from ._selection import select_terms


@dataclass(frozen=True)
class CardBuilder:
    """What a card is made from, and the limits on its groups."""

    features: tuple[Covariate, ...]
    cells: Cells
    most_groups: int
    min_size: int
    horizon: float

    def build(self, tests: Tests, findings: Findings, strongest: Sequence[Listed]) -> Scorecard:
        """Select terms, round them to points and cut the total. The card is empty if the search gives no grounds."""
        if not len(self.cells.owners) or not tests.support_a_card(findings):
            return Scorecard(self.features)
        mined = None if tests.family.max_conditions == 1 else [found.conditions for found in strongest[:1]]
        selection = select_terms(self.cells, tests.sample, mined, tests.alpha, self.min_size)
        card, most_groups = (
            to_points(selection.model, self.cells, self.features),
            min(self.most_groups, selection.n_levels),
        )
        return cut_into_groups(card, selection.model, most_groups, self.min_size, self.horizon)
