"""The fleet."""

TEMPLATES: dict[str, str] = {}
