"""Moved to cohort."""

from ..cohort import split_table as split_table
