"""Locked models: plain JSON that a laboratory can apply months later."""

from ._columns import first_step as first_step
from ._description import describe
from ._file import bind as bind, load, read as read, read_notes, save, write as write

__all__ = ["describe", "load", "read_notes", "save"]
