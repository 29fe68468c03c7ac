"""A locked model against the outcomes of another cohort."""

from ._sections import validated_sections as validated_sections
