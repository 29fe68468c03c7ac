"""From significant findings to a card of points, and from its total to groups."""

from ._bands import to_points as to_points
from ._card import (
    Rule as Rule,
    Scorecard as Scorecard,
    ScoringSet as ScoringSet,
    Variable as Variable,
    rule_met as rule_met,
)
from ._groups import cut_into_groups as cut_into_groups
from ._selection import select_terms as select_terms
