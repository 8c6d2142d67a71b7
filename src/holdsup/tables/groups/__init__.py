"""Measurements by group: from a row for each animal, a column or a row for each group, or summaries."""

from holdsup.tables.groups.measured import MAX_GROUPS, Groups, Measured
from holdsup.tables.groups.reading import ALIASES, LAYOUTS, STAGE, read_groups

__all__ = ["ALIASES", "LAYOUTS", "MAX_GROUPS", "STAGE", "Groups", "Measured", "read_groups"]
