"""Locked models: plain JSON that a laboratory can apply months later."""

from ._description import all_steps as all_steps, describe
from ._file import bind as bind, load, read as read, read_notes, save, write as write

__all__ = ["describe", "load", "read_notes", "save"]
