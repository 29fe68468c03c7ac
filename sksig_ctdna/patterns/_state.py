"""What a locked grouper stores. The keys are part of the file format."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..cohort import Covariate
from ..stats import CumulativeIncidence
from ._fitting import SearchRecord
from ._outcomes import GroupOutcomes, comparisons
from ._result import RiskGroups
from ._tables import RuleRow
from .scorecard import Rule, Scorecard, Variable
from .search import Condition

State = dict[str, Any]

#: The stored fields of the flat records, with their types.
_SEARCH = {
    "n_patients": int,
    "n_descriptions": int,
    "n_significant": int,
    "n_bins": int,
    "max_conditions": int,
    "correction": str,
    "alpha": float,
    "n_permutations": int,
    "pvalue": float,
}
_ROW = {
    "rule": str,
    "risk": str,
    "points": int,
    "patients": int,
    "events": int,
    "gray_statistic": float,
    "p_adjusted": float,
}
_BY_GROUP = {"patients": int, "events": int, "competing": int, "log_hazard_ratios": float, "standard_errors": float}


def to_state(result: RiskGroups) -> State:
    """Return the card with its features by name, the groups' outcomes, and the account of the search."""
    card, outcomes = result.card, result.outcomes
    return {
        "event_of_interest": result.event_of_interest,
        "columns": result.columns,
        "strata": result.strata,
        "features": [card.features[place].as_state() for place in card.uses],
        "items": [_item_state(item, card.features) for item in card.items],
        "cuts": card.cuts,
        "names_single_values": card.names_single_values,
        "horizon": result.horizon,
        "groups": _fields(outcomes, _BY_GROUP),
        "curves": [curve and curve.as_state() for curve in outcomes.curves],
        "gray_statistics": outcomes.statistics,
        "optimistic": outcomes.optimistic,
        "through_competing_events": result.through_competing_events,
        "search": _fields(result.search, _SEARCH),
        "descriptions": [_fields(row, _ROW) for row in result.descriptions],
        "significant": [_fields(row, _ROW) for row in result.significant],
    }


def from_state(state: State) -> RiskGroups:
    """Undo `to_state`."""
    features = tuple(map(Covariate.from_state, state["features"]))
    items = tuple(_item(item, features) for item in state["items"])
    card = Scorecard(features, items, tuple(map(int, state["cuts"])), bool(state["names_single_values"]))
    if (np.diff(card.cuts) <= 0).any():
        raise ValueError("the cuts between the groups must rise")
    through_competing_events = tuple(map(int, state["through_competing_events"]))
    if not set(through_competing_events) <= set(range(len(card.items))):
        raise ValueError("through_competing_events names an item that the card lacks")
    return RiskGroups(
        event_of_interest=int(state["event_of_interest"]),
        columns=tuple(map(_label, state["columns"])),
        strata=tuple(map(_label, state["strata"])),
        card=card,
        search=SearchRecord(**_typed(state["search"], _SEARCH)),
        descriptions=tuple(RuleRow(**_typed(row, _ROW)) for row in state["descriptions"]),
        significant=tuple(RuleRow(**_typed(row, _ROW)) for row in state["significant"]),
        through_competing_events=through_competing_events,
        horizon=float(state["horizon"]),
        outcomes=_outcomes(state, len(card.cuts) + 1),
    )


def _item_state(item: Variable | Rule, features: Sequence[Covariate]) -> State:
    points = {"points": item.points, "missing_points": item.missing_points}
    if isinstance(item, Variable):
        return {"feature": features[item.feature].name, "bounds": item.bounds} | points
    conditions = [[features[each.feature].name, each.relation, each.value] for each in item.conditions]
    return {"conditions": conditions, "p_adjusted": item.p_adjusted} | points


def _item(state: State, features: Sequence[Covariate]) -> Variable | Rule:
    places = {feature.name: place for place, feature in enumerate(features)}
    points, missing_points = tuple(map(int, state["points"])), int(state["missing_points"])
    if "conditions" in state:
        conditions = tuple(
            Condition(places[_label(name)], relation, float(value)) for name, relation, value in state["conditions"]
        )
        if not conditions or not {each.relation for each in conditions} <= {"<=", ">", "!=", "is known"}:
            raise ValueError("a rule needs conditions with the relations <=, >, != or 'is known'")
        unmet, met = points
        p_adjusted = None if state["p_adjusted"] is None else float(state["p_adjusted"])
        return Rule(conditions, (unmet, met), missing_points, p_adjusted)
    place, bounds = places[_label(state["feature"])], tuple(map(float, state["bounds"]))
    categories = features[place].categories
    n_bands = len(bounds) + 1 if categories is None else len(categories)
    if len(points) != n_bands or bool(bounds) == bool(categories) or not (np.diff(bounds) > 0).all():
        raise ValueError(f"{state['feature']!r} needs categories or rising bounds, and points for each band")
    return Variable(place, bounds, points, missing_points)


def _outcomes(state: State, n_groups: int) -> GroupOutcomes:
    by_group: State = {name: np.array(state["groups"][name], kind) for name, kind in _BY_GROUP.items()}
    curves = tuple(map(CumulativeIncidence.from_state, state["curves"]))
    statistics = np.array(state["gray_statistics"], float)
    shapes = {(len(curves),), *(column.shape for column in by_group.values())}
    if shapes != {(n_groups,)} or statistics.shape != (len(comparisons(n_groups)),):
        raise ValueError(f"the card has {n_groups} groups, and the outcomes are those of another number")
    return GroupOutcomes(**by_group, curves=curves, statistics=statistics, optimistic=bool(state["optimistic"]))


def _fields(record: Any, names: dict[str, Any]) -> State:
    return {name: getattr(record, name) for name in names}


def _typed(state: State, types: dict[str, Any]) -> State:
    return {name: None if state[name] is None else kind(state[name]) for name, kind in types.items()}


def _label(label: Any) -> Any:
    """Return a column's label, which a file holds as a list if it was a tuple."""
    return tuple(label) if isinstance(label, list) else label
