"""The grouper, whose card referred to its features by their place."""

from typing import Any

Data = dict[str, Any]


def grouper_state(settings: Data, learned: Data) -> Data:
    """Return its state. Fields that format 2 does not have are ignored when that is read."""
    result = learned["risk_groups"]
    card, outcomes = result["card"], result["outcomes"]
    names = [feature["name"] for feature in card["features"]]
    kept = "event_of_interest columns strata horizon through_competing_events search descriptions significant"
    return {name: result[name] for name in kept.split()} | {
        "features": card["features"],
        "items": [_item(item, names) for item in card["items"]],
        "cuts": card["cuts"],
        "names_single_values": False,
        "groups": outcomes,
        "curves": [{name.lstrip("_"): part for name, part in curve.items()} for curve in outcomes["curves"]],
        "gray_statistics": outcomes["statistics"],
        "optimistic": outcomes["optimistic"],
    }


def _item(item: Data, names: list[Any]) -> Data:
    if item["type"] == "Variable":
        return item | {"feature": names[item["feature"]]}
    return item | {"conditions": [[names[c["feature"]], c["relation"], c["value"]] for c in item["conditions"]]}
