"""The models of risk after each draw."""

from typing import Any


def risk_state(settings: dict[str, Any], learned: dict[str, Any]) -> dict[str, Any]:
    """Return its state."""
    raise NotImplementedError
