"""Importing and exporting."""

TEMPLATES: dict[str, str] = {}
