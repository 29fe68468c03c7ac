"""From significant findings to a card of points, and from its total to groups."""

from ._builder import CardBuilder as CardBuilder
from ._card import (
    Rule as Rule,
    Scorecard as Scorecard,
    ScoringSet as ScoringSet,
    Variable as Variable,
    rule_met as rule_met,
)
