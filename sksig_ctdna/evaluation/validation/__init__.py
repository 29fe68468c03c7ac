"""Validation of risk models on held-out patients."""

from ._tables import Validation
from ._validate import validate

__all__ = ["Validation", "validate"]
