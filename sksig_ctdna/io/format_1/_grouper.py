"""The grouper."""

from typing import Any


def grouper_state(settings: dict[str, Any], learned: dict[str, Any]) -> dict[str, Any]:
    """Return its state."""
    raise NotImplementedError
