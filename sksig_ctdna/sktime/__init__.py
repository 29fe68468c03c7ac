"""Panel containers and adapters for sktime."""

from ._adapters import SktimeDetector, SktimeTransformer
from ._panels import to_panel

__all__ = ["SktimeDetector", "SktimeTransformer", "to_panel"]
