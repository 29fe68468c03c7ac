"""Locked models: plain JSON that a laboratory can apply months later."""

from ._description import describe
from ._file import load, read_notes, save

__all__ = ["describe", "load", "read_notes", "save"]
