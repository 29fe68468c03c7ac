"""Validation of risk models on held-out patients."""

from ._gains import compare_validations
from ._tables import Validation
from ._validate import validate

__all__ = ["Validation", "compare_validations", "validate"]
