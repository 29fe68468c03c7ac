"""What a locked model says of new patients."""

from ._application import Application as Application
from ._section import applied_section as applied_section
