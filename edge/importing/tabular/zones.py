"""TRANSITION."""

from edge.importing.tabular.dates import zone_in

__all__ = ["zone_in"]
