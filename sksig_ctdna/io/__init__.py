"""Locked models: plain JSON that a laboratory can apply months later."""

from ._description import describe
from ._file import load, save

__all__ = ["describe", "load", "save"]
