"""The detector, and the transformer that holds one."""

from typing import Any


def detector_state(settings: dict[str, Any], learned: dict[str, Any]) -> dict[str, Any]:
    """Return its state."""
    raise NotImplementedError


def evidence_state(settings: dict[str, Any], learned: dict[str, Any]) -> dict[str, Any]:
    """Return its state."""
    raise NotImplementedError
