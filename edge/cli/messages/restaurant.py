"""The menu, sales, devices and models."""

TEMPLATES: dict[str, str] = {}
